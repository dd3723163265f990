/* The functions and variables of a program, found by libclang's cursors. */
#include "rewrite/front/cursors.h"

/* A function is first looked for in its caller's unit, and then, unless static, in any other. */
static void **function_slot(struct program *program, const struct unit *unit, CXCursor cursor)
{
    /* Only an overload's name has a signature, and that leaves out the address spaces. */
    const char *name = keep_string(clang_getCursorUSR(cursor));
    const char *key = arena_format("%p %s", (const void *)unit, name);
    for (int i = 0; strchr(name, '#') && i < clang_Cursor_getNumArguments(cursor); i++) {
        const struct type *type = type_at(clang_Cursor_getArgument(cursor, (unsigned)i));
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
    struct declaration *found =
        NEW_WITH(struct declaration, .unit = unit, .cursor = COPY_OF(cursor));
    const struct tokens tokens = unit->tokens;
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

static void define(struct program *program, struct declaration *definition, CXCursor cursor)
{
    struct function *function =
        NEW_WITH(struct function, .name = name_at(cursor), .definition = definition,
                 .result = type_of(clang_getCursorResultType(cursor)));
    *function_slot(program, definition->unit, cursor) = function;
    if (clang_getCursorLinkage(cursor) == CXLinkage_External)
        *function_slot(program, NULL, cursor) = function;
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
            define(program, declaration, *cursor);
    }
}

/* An `extern` array of no length takes the type of its definition, in whichever unit. */
static const struct type *complete_type(const struct program *program,
                                        const struct variable *variable)
{
    LIST_EACH (const struct unit, unit, program->units) {
        LIST_EACH (const CXCursor, other, unit->parse->variables) {
            const struct type *type = type_at(*other);
            if (type->size &&
                (unit == variable->unit || clang_getCursorLinkage(*other) == CXLinkage_External) &&
                strcmp(name_at(*other), variable->name) == 0)
                return type;
        }
    }
    return variable->type;
}

const struct declaration *definition_around(const struct unit *unit, int token)
{
    LIST_EACH (const struct declaration, declaration, unit->declarations)
        if (declaration->body && token >= declaration->first && token <= declaration->last)
            return declaration;
    return NULL;
}

struct variable *variable_at(struct program *program, struct unit *unit, CXCursor declaration)
{
    const CXCursor first = clang_getCanonicalCursor(declaration);
    void **slot =
        map_slot(&program->variables_by_cursor, (const void *)first.data, sizeof *first.data);
    if (*slot)
        return *slot;
    const CXCursor definition = clang_getCursorDefinition(declaration);
    const CXCursor cursor = clang_Cursor_isNull(definition) ? declaration : definition;
    struct variable *variable = *slot = NEW_WITH(
        struct variable, .name = name_at(cursor), .type = type_at(cursor), .unit = unit,
        .token = unit_token(unit, clang_getCursorLocation(cursor)),
        .number = (int)program->variables.count, .is_parameter = cursor.kind == CXCursor_ParmDecl,
        .is_static = clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1);
    /* libclang gives an array parameter the type that it was written with. */
    if (variable->type->kind == TYPE_ARRAY && variable->is_parameter)
        variable->type = pointer_to(variable->type->element);
    else if (variable->type->kind == TYPE_ARRAY && !variable->type->size)
        variable->type = complete_type(program, variable);
    const struct type *type = innermost(variable->type);
    const bool may_hold_pointer = type->kind == TYPE_POINTER || type->kind == TYPE_RECORD;
    variable->cursor = variable->is_static ? COPY_OF(cursor) : NULL;
    if (variable->is_static && holds_pointer(type))
        find_pointees(program, unit, cursor);
    program->shares_variables |= variable->is_static && type->space == SPACE_GLOBAL &&
                                 type->kind != TYPE_SAMPLER &&
                                 (!type->is_const || may_hold_pointer);
    list_add(&program->variables, variable);
    return variable;
}
