/* Finds the objects that the initial values of static variables point at. */
#include "rewrite/front/cursors.h"

/* Each work-item lists them all. */
enum { MOST_POINTEES = 256 };

struct reader {
    struct program *program;
    struct unit *unit;
};

static void add_pointee(const struct reader *reader, CXCursor cursor, struct variable *variable)
{
    struct program *program = reader->program;
    const struct tokens tokens = reader->unit->tokens;
    const int first = unit_token(reader->unit, clang_getCursorLocation(cursor));
    const struct type *type = variable ? variable->type : type_at(cursor);
    if (first < 0 || !type->size || program->pointees.count >= MOST_POINTEES) {
        program->has_unlisted_pointees = true;
        return;
    }
    struct node *node =
        NEW_WITH(struct node, variable ? NODE_VARIABLE : NODE_UNNAMED, .unit = reader->unit,
                 .first = first, .last = first, .type = type, .variable = variable);
    while (!variable && tokens.at[node->last + 1].kind == TOKEN_LITERAL)
        node->last++;
    if (variable)
        variable->as_pointee = node;
    list_add(&program->pointees, node);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const struct reader *reader = data;
    const CXCursor declaration = clang_getCursorReferenced(cursor);
    const bool is_variable =
        cursor.kind == CXCursor_DeclRefExpr && declaration.kind == CXCursor_VarDecl;
    if (is_variable && innermost(type_at(declaration))->space == SPACE_CONSTANT) {
        struct variable *variable = variable_at(reader->program, reader->unit, declaration);
        if (!variable->as_pointee)
            add_pointee(reader, cursor, variable);
    } else if (cursor.kind == CXCursor_StringLiteral && parent.kind != CXCursor_InitListExpr &&
               dialect_macro(&reader->unit->dialect, "__clang__")) {
        /* Clang makes one object of equal strings, so a second one has the address of the first. */
        add_pointee(reader, cursor, NULL);
    } else if (is_variable ||
               (cursor.kind == CXCursor_StringLiteral && parent.kind != CXCursor_InitListExpr) ||
               (cursor.kind == CXCursor_CompoundLiteralExpr &&
                type_at(cursor)->kind != TYPE_VECTOR)) {
        reader->program->has_unlisted_pointees = true;
    }
    return cursor.kind == CXCursor_UnaryExpr ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

void find_pointees(struct program *program, struct unit *unit, CXCursor definition)
{
    /* It may be in another unit, or the parse may have dropped it for an as_type(). */
    if (clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(definition)))
        program->has_unlisted_pointees = true;
    else
        clang_visitChildren(definition, visit, &(struct reader){program, unit});
}
