#include "rewrite/front/foreign.h"

#include "os/file.h"
#include "protocol/rewriting.h"
#include "rewrite/front/cursors.h"
#include "rewrite/front/parse.h"

bool note_undeclared(struct unit *unit)
{
    const size_t before = unit->undeclared.count;
    LIST_EACH (const struct diagnostic, error, unit->errors) {
        const struct token *token = &unit->tokens.at[error->token];
        bool is_wanted = (starts_with(error->message, "use of undeclared identifier") ||
                          starts_with(error->message, "use of unknown builtin")) &&
                         token->kind == TOKEN_WORD && token_is(token + 1, "(");
        LIST_EACH (const char, name, unit->undeclared)
            is_wanted &= !token_is(token, name);
        if (is_wanted)
            list_add(&unit->undeclared, token_string(token));
    }
    return unit->undeclared.count > before;
}

/* Clang drops a call of an undeclared name, but keeps the arguments of one that fits no overload.
 * It gives that call no type if the overloads have different results. GNU C's `typeof` looks like
 * such a name too. */
struct span foreign_header(const struct unit *unit)
{
    struct text text = text_new("struct " OURS "none { int none; };\n");
    LIST_EACH (const char, name, unit->undeclared)
        text_format(&text,
                    word_in(name, "typeof")
                        ? "#define %s __%s__\n"
                        : "int __attribute__((overloadable)) %s(struct " OURS "none);\n"
                          "void __attribute__((overloadable)) %s(struct " OURS "none, int);\n",
                    name, name);
    LIST_EACH (const struct answer, answer, unit->dialect.answers) {
        const char *name = answer->declarator;
        if (!answer->type)
            continue;
        if (strchr(name, '('))
            text_format(&text, "%s __attribute__((overloadable)) %s;\n", answer->type, name);
        else if (answer->value)
            text_format(&text, "#define %s ((%s)%s)\n", name, answer->type, answer->value);
        else
            text_format(&text, "%s " OURS "%s(void);\n#define %s " OURS "%s()\n", answer->type,
                        name, name, name);
    }
    return arena_keep(&text);
}

bool is_foreign(CXCursor declaration)
{
    CXFile file;
    clang_getFileLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
    return file && strcmp(os_file_name(keep_string(clang_getFileName(file))), FOREIGN_HEADER) == 0;
}

struct search {
    struct program *program;
    struct unit *unit;     /* of the function that is being read */
    struct list functions; /* that are reached */
    struct map seen;       /* those, and the declarators that each unit has asked about */
    struct map unknown;    /* the tokens of the names that Clang has no fitting declaration of */
};

static bool is_new(struct search *search, const void *owner, const char *name)
{
    void **slot = slot_named(&search->seen, arena_format("%p %s", owner, name));
    const bool was_empty = !*slot;
    *slot = search;
    return was_empty;
}

static void ask(struct search *search, const char *declarator, const char *expression)
{
    if (is_new(search, search->unit, declarator))
        list_add(&search->unit->questions,
                 arena_format(QUESTION_MARK "%s" QUESTION_MARK "%s", declarator, expression));
}

/* Without the conversions that the overload which Clang chose has asked for. */
static CXCursor as_written(CXCursor cursor)
{
    while (cursor.kind == CXCursor_UnexposedExpr) {
        const struct list children = children_of(cursor);
        const CXCursor *child = children.count == 1 ? children.items[0] : NULL;
        if (!child ||
            !clang_equalRanges(clang_getCursorExtent(*child), clang_getCursorExtent(cursor)))
            break;
        cursor = *child;
    }
    return cursor;
}

/* In words that need none of the program's declarations. NULL where there are none, as for a value
 * that itself waits for an answer. */
static const char *spelling_of(const struct type *type)
{
    type = type->plain;
    if (type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER)
        return type->name;
    if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
        return is_arithmetic(type) ? type->name : NULL;
    struct type *element = COPY_OF(*type->element);
    element->name =
        is_arithmetic(element) || element->kind == TYPE_ATOMIC ? element->plain->name : "void";
    return spell(pointer_to(element), "");
}

/* Some built-ins take only constants, and only some of those. */
static long long value_for(CXCursor argument)
{
    CXEvalResult result =
        type_at(argument)->kind == TYPE_INTEGER ? clang_Cursor_Evaluate(argument) : NULL;
    if (!result)
        return 0;
    const long long value =
        clang_EvalResult_getKind(result) == CXEval_Int ? clang_EvalResult_getAsLongLong(result) : 0;
    clang_EvalResult_dispose(result);
    return value;
}

static void ask_about_call(struct search *search, const char *name, CXCursor call)
{
    const struct list children = children_of(call);
    const char *types = "", *values = "";
    for (size_t i = 1; i < children.count; i++) {
        const CXCursor argument = as_written(*(CXCursor *)children.items[i]);
        const char *type = spelling_of(type_at(argument)), *comma = i > 1 ? ", " : "";
        if (!type)
            return;
        const enum type_kind kind = type_at(argument)->kind;
        const char *parameter = arena_format(QUESTION_PARAMETER "%zu", i);
        types = arena_format("%s%s%s %s", types, comma, type, parameter);
        values = kind == TYPE_IMAGE || kind == TYPE_SAMPLER
                     ? arena_format("%s%s%s", values, comma, parameter)
                     : arena_format("%s%s(%s)%lld", values, comma, type, value_for(argument));
    }
    ask(search, arena_format("%s(%s)", name, *types ? types : "void"),
        arena_format("%s(%s)", name, values));
}

static bool is_unknown(const struct search *search, const struct token *token)
{
    return map_has(&search->unknown, arena_format("%p", (const void *)token));
}

/* The token of the name, if a cursor is all of `name(...)`; else NULL. Clang gives a call that it
 * has refused no kind of its own. */
static const struct token *called_at(const struct unit *unit, CXCursor cursor)
{
    const CXSourceRange range = clang_getCursorExtent(cursor);
    const int first = unit_token(unit, clang_getRangeStart(range));
    unsigned end;
    clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);
    if (first < 0 || !end || !token_is(&unit->tokens.at[first + 1], "(") ||
        token_at(unit->tokens, unit->text + end - 1) != closing_bracket(unit->tokens, first + 1) ||
        !clang_equalCursors(as_written(cursor), cursor))
        return NULL;
    return &unit->tokens.at[first];
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct search *search = data;
    const CXCursor declaration = clang_getCursorReferenced(cursor);
    (void)parent;
    if (cursor.kind == CXCursor_DeclRefExpr && declaration.kind == CXCursor_FunctionDecl) {
        struct function *function = function_at(search->program, search->unit, declaration);
        if (function && is_new(search, function, ""))
            list_add(&search->functions, function);
    } else if (cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_UnexposedExpr) {
        const struct token *name = called_at(search->unit, cursor);
        if (name && (is_unknown(search, name) || is_foreign(declaration)))
            ask_about_call(search, token_string(name), cursor);
    }
    return CXChildVisit_Recurse;
}

static void find_unknown_names(struct search *search, const struct unit *unit)
{
    LIST_EACH (const struct diagnostic, error, unit->errors)
        if (starts_with(error->message, "use of undeclared identifier") ||
            starts_with(error->message, "no matching function") ||
            starts_with(error->message, "call to "))
            *slot_named(&search->unknown,
                        arena_format("%p", (void *)&unit->tokens.at[error->token])) = search;
    LIST_EACH (const struct answer, answer, unit->dialect.answers)
        is_new(search, unit, answer->declarator);
}

/* Those in `within`, or at file scope if that is NULL. */
static void ask_about_constants(struct search *search, const struct declaration *within)
{
    LIST_EACH (const struct diagnostic, error, search->unit->errors) {
        const struct token *token = &search->unit->tokens.at[error->token];
        if (is_unknown(search, token) && token->kind == TOKEN_WORD && !token_is(token + 1, "(") &&
            definition_around(search->unit, error->token) == within)
            ask(search, token_string(token), token_string(token));
    }
}

bool find_questions(struct program *program, struct list entries)
{
    struct search search = {.program = program};
    bool has_any = false;
    LIST_EACH (struct unit, unit, program->units) {
        find_unknown_names(&search, search.unit = unit);
        ask_about_constants(&search, NULL);
    }
    LIST_EACH (const struct function, entry, entries)
        list_add(&search.functions, entry);
    LIST_EACH (const struct function, function, search.functions) {
        search.unit = function->definition->unit;
        ask_about_constants(&search, function->definition);
        clang_visitChildren(cursor_of(function->definition), visit, &search);
    }
    LIST_EACH (const struct unit, unit, program->units)
        has_any |= unit->questions.count != 0;
    return has_any;
}
