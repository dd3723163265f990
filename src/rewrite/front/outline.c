#include "rewrite/front/outline.h"

#include "rewrite/front/cursors.h"

struct visit {
    const struct unit *unit;
    struct list *entities;
    const struct entity *function;
};

/* It reads the numbers as Clang prints them back. */
static long long required_items(CXCursor kernel)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(kernel);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    char *at =
        strstr(keep_string(clang_getCursorPrettyPrinted(kernel, policy)), "reqd_work_group_size(");
    clang_PrintingPolicy_dispose(policy);
    if (!at)
        return 0;
    long long items = 1;
    at = strchr(at, '(');
    for (int i = 0; i < 3 && *at; i++) {
        items *= strtoll(at + 1, &at, 10) & 0xfffff;
        if (!strchr(",)", *at))
            return 0;
    }
    return items;
}

static enum entity_kind kind_of(CXCursor cursor)
{
    static const enum entity_kind kinds[] = {[CXCursor_FunctionDecl] = ENTITY_FUNCTION,
                                             [CXCursor_VarDecl] = ENTITY_VARIABLE,
                                             [CXCursor_ParmDecl] = ENTITY_PARAMETER,
                                             [CXCursor_CallExpr] = ENTITY_CALL,
                                             [CXCursor_BinaryOperator] = ENTITY_OPERATION,
                                             [CXCursor_CompoundAssignOperator] = ENTITY_OPERATION,
                                             [CXCursor_CStyleCastExpr] = ENTITY_OPERATION};
    return (size_t)cursor.kind < COUNT_OF(kinds) ? kinds[cursor.kind] : ENTITY_OTHER;
}

static void add_operands(const struct unit *unit, struct entity *entity, CXCursor cursor)
{
    const bool is_binary = cursor.kind == CXCursor_BinaryOperator;
    if (!is_binary && (cursor.kind != CXCursor_CallExpr || entity->arguments.count != 2))
        return;
    const struct list children = children_of(cursor);
    if (is_binary)
        entity->operation = keep_string(
            clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
    for (size_t i = 0; i < 2 && children.count >= 2; i++) {
        const CXCursor child = *(CXCursor *)children.items[children.count - 2 + i];
        const CXSourceRange range = clang_getCursorExtent(child);
        const int first = unit_token(unit, clang_getRangeStart(range));
        unsigned end;
        clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);
        if (first >= 0 && end && end <= unit->length)
            entity->operands[i] = (struct operand){
                first, token_at(unit->tokens, unit->text + end - 1), type_at(child)};
    }
}

static enum CXChildVisitResult add_entity(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const struct visit *visit = data;
    const int token = unit_token(visit->unit, clang_getCursorLocation(cursor));
    const bool declares = clang_isDeclaration(cursor.kind);
    (void)parent;
    if (token < 0)
        return CXChildVisit_Continue;
    if (!declares && kind_of(cursor) == ENTITY_OTHER)
        return CXChildVisit_Recurse;
    struct entity *entity = NEW_WITH(struct entity, .kind = kind_of(cursor), .token = token,
                                     .name = name_at(cursor), .type = type_at(cursor),
                                     .is_definition = declares && clang_isCursorDefinition(cursor),
                                     .function = visit->function);
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++)
        list_add(&entity->arguments, type_at(clang_Cursor_getArgument(cursor, (unsigned)i)));
    add_operands(visit->unit, entity, cursor);
    list_add(visit->entities, entity);
    if (entity->kind != ENTITY_FUNCTION)
        return CXChildVisit_Recurse;
    entity->required_items = required_items(cursor);
    clang_visitChildren(cursor, add_entity, &(struct visit){visit->unit, visit->entities, entity});
    return CXChildVisit_Continue;
}

struct list outline_of(const struct unit *unit)
{
    struct list entities = {0};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parse->translation), add_entity,
                        &(struct visit){unit, &entities, NULL});
    return entities;
}
