#include "rewrite/front/unit.h"

#include "protocol/rewriting.h"

#include <string.h>
#include <xxhash.h>

const char *keep_string(CXString string)
{
    const char *bytes = clang_getCString(string);
    const char *kept = arena_format("%s", bytes ? bytes : "");
    clang_disposeString(string);
    return kept;
}

/* A tag for the struct or union whose brace is at `open`, so that the twin can name its type. It
 * is the same in every unit with that declaration. An anonymous member must have none. */
static const char *tag_for(struct tokens tokens, int open, struct map *taken)
{
    const int close = closing_bracket(tokens, open), next = after_attributes(tokens, close + 1);
    if (token_is(&tokens.at[next], ";"))
        return "";
    XXH64_hash_t hash = 0;
    for (int i = open; i <= next; i++)
        if (tokens.at[i].kind != TOKEN_DIRECTIVE)
            hash = XXH64(tokens.at[i].bytes, tokens.at[i].length, hash);
    while (map_get(taken, &hash, sizeof hash))
        hash++;
    *map_slot(taken, &hash, sizeof hash) = taken;
    return arena_format(" " OURS "%llx", (unsigned long long)hash);
}

static struct span with_tags(struct span source)
{
    const struct tokens tokens = tokenize(source);
    struct text text = {0};
    struct map taken = {0};
    const char *copied = source.bytes;
    for (int i = 0; i < tokens.count; i++)
        if (tokens.at[i].depth > BRACKET_LIMIT)
            give_up("its brackets nest deeper than the limit of %d", BRACKET_LIMIT);
    for (int i = 0; i < tokens.count; i++) {
        if (!token_in(&tokens.at[i], "struct union"))
            continue;
        const int open = after_attributes(tokens, i + 1);
        if (!token_is(&tokens.at[open], "{"))
            continue;
        text_add_bytes(&text, copied, (size_t)(tokens.at[open].bytes - copied));
        text_add(&text, tag_for(tokens, open, &taken));
        copied = tokens.at[open].bytes;
        i = open;
    }
    text_add_bytes(&text, copied, (size_t)(source.bytes + source.length - copied));
    return arena_keep(&text);
}

/* The preprocessor leaves the macro in `#pragma unroll COUNT`, and by now it is not defined. */
static bool is_unexpanded_hint(const struct token *directive)
{
    const struct tokens words = directive_tokens(directive);
    if (words.count < 3 || !token_is(&words.at[1], "unroll"))
        return false;
    for (int i = 2; i < words.count; i++)
        if (words.at[i].kind == TOKEN_WORD)
            return true;
    return false;
}

static void take_markers(struct unit *unit)
{
    const struct tokens tokens = tokenize((struct span){unit->text, unit->length});
    const int last_line = tokens.at[tokens.count].line;
    struct marker next = {.line = 1, .file = MAIN_FILE}, marker;
    unit->lines = arena_array((size_t)last_line + 1, sizeof *unit->lines);
    for (int i = 0, line = 1; i <= tokens.count; i++) {
        const struct token *token = &tokens.at[i];
        for (; line <= token->line; next.line++)
            unit->lines[line++] = next;
        const bool is_marker = read_marker(token, &marker);
        if (is_marker)
            next = (struct marker){marker.line, marker.file ? marker.file : next.file, false};
        if (is_marker || (token->kind == TOKEN_DIRECTIVE && is_unexpanded_hint(token)))
            memset((char *)token->bytes, ' ', token->length);
    }
}

struct unit *unit_open(struct span stored)
{
    struct unit *unit = NEW(struct unit);
    const struct span text = with_tags(field_at(stored, UNIT_TEXT));
    unit->stored = stored;
    unit->dialect = dialect_of(field_at(stored, UNIT_MACROS), field_at(stored, UNIT_ORDER));
    unit->text = (char *)text.bytes;
    unit->length = text.length;
    take_markers(unit);
    unit->tokens = tokenize(text);
    return unit;
}

/* Clang's as_type() are macros, in whose arguments libclang misplaces the ends of expressions.
 * For the parse they are functions. */
static struct span parsing_header(const struct dialect *dialect)
{
    static const char *const scalars[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                          "long", "ulong", "float", "half",   "double"};
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    static const char *const sizes[] = {"size_t", "ptrdiff_t", "intptr_t", "uintptr_t"};
    struct list types = {0};
    for (size_t i = 0; i < COUNT_OF(scalars) * COUNT_OF(widths); i++)
        list_add(&types,
                 arena_format("%s%s", scalars[i / COUNT_OF(widths)], widths[i % COUNT_OF(widths)]));
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        list_add(&types, sizes[i]);
    struct text text = {0};
    text_add(&text, "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable\n"
                    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    LIST_EACH (const char, type, types)
        text_format(&text,
                    "#ifdef as_%s\n#undef as_%s\n%s __attribute__((overloadable)) as_%s(...);\n"
                    "#endif\n",
                    type, type, type, type);
    if (dialect->version < 200)
        text_add(&text, "#ifndef NULL\n#define NULL ((void *)0)\n#endif\n");
    return arena_keep(&text);
}

/* Loop hints are hidden from the parse, where they would only add nodes. */
static char *text_to_parse(const struct unit *unit)
{
    char *text = arena_string(unit->text, unit->length);
    for (const struct token *token = unit->tokens.at; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_DIRECTIVE)
            continue;
        const struct tokens words = directive_tokens(token);
        if (words.count < 2 || !token_is(&words.at[1], "pack"))
            memset(text + (token->bytes - unit->text), ' ', token->length);
    }
    return text;
}

void unit_parse(struct unit *unit, bool every_builtin)
{
    const struct span header = parsing_header(&unit->dialect);
    struct CXUnsavedFile files[] = {{"/clsan/unit.cl", text_to_parse(unit), unit->length},
                                    {"/clsan/header.h", header.bytes, header.length}};
    struct list arguments = {0};
    const char *const fixed[] = {"-cl-no-stdinc",
                                 "-ferror-limit=0",
                                 "-fno-spell-checking",
                                 "-fbracket-depth=1024",
                                 ("-isystem" CLSAN_CLANG_HEADERS),
                                 every_builtin ? "-includeopencl-c.h" : "-includeopencl-c-base.h",
                                 "-include/clsan/header.h"};
    dialect_arguments(&unit->dialect, &arguments);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        list_add(&arguments, fixed[i]);
    if (!every_builtin) {
        list_add(&arguments, "-Xclang");
        list_add(&arguments, "-fdeclare-opencl-builtins");
    }
    if (clang_parseTranslationUnit2(clang_createIndex(0, 0), files[0].Filename,
                                    (const char **)arguments.items, (int)arguments.count, files,
                                    COUNT_OF(files), CXTranslationUnit_KeepGoing,
                                    &unit->parsed) != CXError_Success)
        give_up("libclang could not parse its source");
    unit->file = clang_getFile(unit->parsed, files[0].Filename);
    unit->declarations = unit->variables = (struct list){0};
}

int unit_token(const struct unit *unit, CXSourceLocation location)
{
    CXFile file;
    unsigned offset;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    return file == unit->file ? token_at(unit->tokens, unit->text + offset) : -1;
}
