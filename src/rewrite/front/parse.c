#include "rewrite/front/parse.h"

#include "os/file.h"
#include "os/process.h"
#include "rewrite/front/cursors.h"
#include "rewrite/front/foreign.h"
#include "rewrite/source/assembly.h"

/* Clang's as_type() are macros, in whose arguments libclang misplaces the ends of expressions.
 * For the parse they are functions. */
static struct span parsing_header(const struct dialect *dialect)
{
    static const char *const scalars[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                          "long", "ulong", "float", "half",   "double"};
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    struct list types = {0};
    for (size_t i = 0; i < COUNT_OF(scalars) * COUNT_OF(widths); i++)
        list_add(&types,
                 arena_format("%s%s", scalars[i / COUNT_OF(widths)], widths[i % COUNT_OF(widths)]));
    LIST_ADD_ALL(&types, "size_t", "ptrdiff_t", "intptr_t", "uintptr_t");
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
    for (const struct token *token = unit->tokens.at; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_DIRECTIVE && !token_is(directive_word(token, 1), "pack"))
            memset(text + (token->bytes - unit->text), ' ', token->length);
    hide_assembly(unit->tokens, unit->text, text);
    return text;
}

/* A wheel has its own beside the rewriter, since the libclang that it uses comes with none. */
static const char *clang_headers(void)
{
    char path[OS_PATH_BYTES] = "";
    os_own_program(path, sizeof path);
    const char *beside = arena_format("%.*sinclude", (int)(os_file_name(path) - path), path);
    return *path && os_path_is(beside, OS_FOLDER) ? beside : CLSAN_CLANG_HEADERS;
}

/* For a header that exists only in memory. Clang finds one only by an absolute path, which on
 * Windows has a drive. */
static const char *unsaved_path(const char *name)
{
    return arena_format("%s/%s", clang_headers(), name);
}

/* The first of `files` is the main one. */
static CXTranslationUnit translate(struct list arguments, struct CXUnsavedFile *files,
                                   unsigned count)
{
    CXTranslationUnit translation;
    list_add(&arguments, "-cl-no-stdinc");
    if (clang_parseTranslationUnit2(clang_createIndex(0, 0), files->Filename,
                                    (const char **)arguments.items, (int)arguments.count, files,
                                    count, CXTranslationUnit_KeepGoing,
                                    &translation) != CXError_Success)
        give_up("libclang could not parse its source");
    return translation;
}

long long constant_in_clang(const struct dialect *dialect, const char *expression)
{
    const char *text = arena_format("enum { value = %s };", expression);
    struct CXUnsavedFile file = {"/clsan/constant.cl", text, strlen(text)};
    struct list arguments = {0};
    dialect_arguments(dialect, &arguments);
    CXTranslationUnit translation = translate(arguments, &file, 1);
    const CXCursor cursor = clang_getCursor(
        translation,
        clang_getLocationForOffset(translation, clang_getFile(translation, file.Filename),
                                   strlen("enum { ")));
    const long long value =
        cursor.kind == CXCursor_EnumConstantDecl ? clang_getEnumConstantDeclValue(cursor) : 0;
    clang_disposeTranslationUnit(translation);
    return value;
}

void unit_parse(struct unit *unit, bool every_builtin)
{
    struct parse *parse = unit->parse = NEW(struct parse);
    const struct span header = parsing_header(&unit->dialect), foreign = foreign_header(unit);
    struct CXUnsavedFile files[] = {{"/clsan/unit.cl", text_to_parse(unit), unit->length},
                                    {unsaved_path("clsan-parsing.h"), header.bytes, header.length},
                                    {unsaved_path(FOREIGN_HEADER), foreign.bytes, foreign.length}};
    struct list arguments = {0};
    dialect_arguments(&unit->dialect, &arguments);
    LIST_ADD_ALL(&arguments, "-ferror-limit=0", "-fno-spell-checking", "-fbracket-depth=1024",
                 "-isystem", clang_headers());
    if (every_builtin)
        list_add(&arguments, "-includeopencl-c.h");
    else
        LIST_ADD_ALL(&arguments, "-includeopencl-c-base.h", "-Xclang", "-fdeclare-opencl-builtins");
    LIST_ADD_ALL(&arguments, "-include", files[1].Filename);
    if (every_builtin)
        LIST_ADD_ALL(&arguments, "-include", files[2].Filename);
    if (is_asm_keyword(unit->tokens))
        list_add(&arguments, "-Dasm=__asm__");
    parse->translation = translate(arguments, files, COUNT_OF(files));
    parse->file = clang_getFile(parse->translation, files[0].Filename);
    unit->declarations = unit->errors = unit->questions = (struct list){0};
}

int unit_token(const struct unit *unit, CXSourceLocation location)
{
    CXFile file;
    unsigned offset;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    return file == unit->parse->file ? token_at(unit->tokens, unit->text + offset) : -1;
}

struct list unit_diagnostics(const struct unit *unit)
{
    struct list found = {0};
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit->parse->translation);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic given = clang_getDiagnosticInSet(all, i);
        const enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(given);
        struct diagnostic *kept =
            NEW_WITH(struct diagnostic, unit_token(unit, clang_getDiagnosticLocation(given)),
                     keep_string(clang_getDiagnosticSpelling(given)),
                     severity >= CXDiagnostic_Error, severity == CXDiagnostic_Fatal);
        if (severity >= CXDiagnostic_Warning)
            list_add(&found, kept);
    }
    return found;
}

const char *keep_string(CXString string)
{
    const char *bytes = clang_getCString(string);
    const char *kept = arena_format("%s", bytes ? bytes : "");
    clang_disposeString(string);
    return kept;
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData list)
{
    (void)parent;
    list_add(list, COPY_OF(cursor));
    return CXChildVisit_Continue;
}

struct list children_of(CXCursor cursor)
{
    struct list children = {0};
    clang_visitChildren(cursor, collect, &children);
    return children;
}
