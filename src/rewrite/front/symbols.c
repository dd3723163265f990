/* The functions and variables of a program, found by libclang's cursors. */
#include "rewrite/front/cursors.h"

#include <string.h>

/* A function is first looked for in its caller's unit, and then, unless static, in any other. */
static void **function_slot(struct program *program, const struct unit *unit, CXCursor cursor)
{
    /* Only an overload's name has a signature, and that leaves out the address spaces. */
    const char *name = keep_string(clang_getCursorUSR(cursor));
    const char *key = arena_format("%p %s", (const void *)unit, name);
    for (int i = 0; strchr(name, '#') && i < clang_Cursor_getNumArguments(cursor); i++) {
        const struct type *type =
            type_of(clang_getCursorType(clang_Cursor_getArgument(cursor, (unsigned)i)));
        for (; type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY; type = type->element)
            key = arena_format("%s %d", key, type->element->space);
        if (type->kind == TYPE_IMAGE)
            key = arena_format("%s %s %d", key, type->plain->name, type->image_access);
    }
    return slot_named(&program->functions, key);
}

struct function *function_at(struct program *program, struct unit *unit, CXCursor declaration)
{
    struct function *function = *function_slot(program, unit, declaration);
    if (!function && program->units.count > 1)
        function = *function_slot(program, NULL, declaration);
    return function;
}

static int start_of_declaration(struct tokens tokens, int name)
{
    int first = name;
    for (; first > 0; first--) {
        const struct token *before = &tokens.at[first - 1];
        if (before->kind == TOKEN_DIRECTIVE ||
            (before->depth <= tokens.at[name].depth && token_in(before, "; { }")))
            break;
    }
    return first;
}

struct declaration *declaration_at(struct unit *unit, CXCursor cursor)
{
    struct declaration *found = NEW(struct declaration);
    const struct tokens tokens = unit->tokens;
    *found = (struct declaration){.unit = unit, .cursor = NEW(CXCursor)};
    *(CXCursor *)found->cursor = cursor;
    found->name = unit_token(unit, clang_getCursorLocation(cursor));
    found->first = start_of_declaration(tokens, found->name);
    for (found->open = found->name + 1; token_is(&tokens.at[found->open], ")");)
        found->open++;
    found->close = closing_bracket(tokens, found->open);
    for (int i = found->first; i < found->name; i++)
        found->is_kernel |= token_in(&tokens.at[i], "kernel __kernel");
    if (clang_isCursorDefinition(cursor)) {
        for (found->body = found->close; found->body < tokens.count; found->body++)
            if (token_is(&tokens.at[found->body], "{"))
                break;
        found->last = closing_bracket(tokens, found->body);
    }
    return found;
}

static void define(struct program *program, struct declaration *definition)
{
    struct function *function = NEW(struct function);
    function->name = keep_string(clang_getCursorSpelling(cursor_of(definition)));
    function->definition = definition;
    function->result = type_of(clang_getCursorResultType(cursor_of(definition)));
    *function_slot(program, definition->unit, cursor_of(definition)) = function;
    if (clang_getCursorLinkage(cursor_of(definition)) == CXLinkage_External)
        *function_slot(program, NULL, cursor_of(definition)) = function;
}

void index_unit(struct program *program, struct unit *unit)
{
    const struct list all = children_of(clang_getTranslationUnitCursor(unit->parse->translation));
    LIST_EACH (CXCursor, cursor, all) {
        if (unit_token(unit, clang_getCursorLocation(*cursor)) < 0)
            continue;
        if (cursor->kind == CXCursor_VarDecl)
            list_add(&unit->parse->variables, cursor);
        if (cursor->kind != CXCursor_FunctionDecl)
            continue;
        struct declaration *declaration = declaration_at(unit, *cursor);
        list_add(&unit->declarations, declaration);
        if (declaration->body)
            define(program, declaration);
    }
}

/* An `extern` array of no length takes the type of its definition, in whichever unit. */
static const struct type *complete_type(const struct program *program,
                                        const struct variable *variable)
{
    LIST_EACH (const struct unit, unit, program->units) {
        LIST_EACH (const CXCursor, other, unit->parse->variables) {
            const struct type *type = type_of(clang_getCursorType(*other));
            if (type->size &&
                (unit == variable->unit || clang_getCursorLinkage(*other) == CXLinkage_External) &&
                strcmp(keep_string(clang_getCursorSpelling(*other)), variable->name) == 0)
                return type;
        }
    }
    return variable->type;
}

static enum CXChildVisitResult find_addresses(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    if (!clang_isExpression(cursor.kind) ||
        clang_getCanonicalType(clang_getCursorType(cursor)).kind != CXType_Pointer)
        return CXChildVisit_Recurse;
    *(bool *)found = true;
    return CXChildVisit_Break;
}

struct variable *variable_at(struct program *program, struct unit *unit, CXCursor declaration)
{
    const CXCursor first = clang_getCanonicalCursor(declaration);
    void **slot =
        map_slot(&program->variables_by_cursor, (const void *)first.data, sizeof *first.data);
    if (*slot)
        return *slot;
    struct variable *variable = *slot = NEW(struct variable);
    const CXCursor definition = clang_getCursorDefinition(declaration);
    const CXCursor cursor = clang_Cursor_isNull(definition) ? declaration : definition;
    *variable = (struct variable){
        .name = keep_string(clang_getCursorSpelling(cursor)),
        .type = type_of(clang_getCursorType(cursor)),
        .unit = unit,
        .token = unit_token(unit, clang_getCursorLocation(cursor)),
        .number = (int)program->variables.count,
        .is_parameter = cursor.kind == CXCursor_ParmDecl,
    };
    /* libclang gives an array parameter the type that it was written with. */
    if (variable->type->kind == TYPE_ARRAY && variable->is_parameter)
        variable->type = pointer_to(variable->type->element);
    else if (variable->type->kind == TYPE_ARRAY && !variable->type->size)
        variable->type = complete_type(program, variable);
    variable->is_static = clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1;
    const enum type_kind kind = innermost(variable->type)->kind;
    if (variable->is_static && (kind == TYPE_POINTER || kind == TYPE_RECORD))
        clang_visitChildren(cursor, find_addresses, &variable->holds_address);
    list_add(&program->variables, variable);
    return variable;
}
