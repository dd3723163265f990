/* Turns libclang's cursors into nodes. */
#include "rewrite/front/cursors.h"

struct reader {
    struct program *program;
    struct function *function;
    struct unit *unit;
    int depth;
};

static struct node *build(struct reader *reader, CXCursor cursor, struct node *parent);

#define token_of(node, index) (&(node)->unit->tokens.at[index])

static void find_extent(struct node *node, CXCursor cursor)
{
    const struct unit *unit = node->unit;
    const CXSourceRange range = clang_getCursorExtent(cursor);
    unsigned end;
    clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);
    node->first = unit_token(unit, clang_getRangeStart(range));
    node->last = end ? token_at(unit->tokens, unit->text + end - 1) : -1;
    node->last = node->last < node->first ? node->first : node->last;
    if (node->first < 0 || !clang_isExpression(cursor.kind))
        return;
    /* That of a built-in that Clang declares anew for each address space, such as `to_global(p)` or
     * `__builtin_memset(p, 0, n)`, starts at its argument. */
    while (node->first >= 2 && token_of(node, node->first - 2)->kind == TOKEN_WORD &&
           token_is(token_of(node, node->first - 1), "(") &&
           node->last >= closing_bracket(unit->tokens, node->first - 1))
        node->first -= 2;
    /* The extent of `(float4)(x)` ends before its last parenthesis. */
    while (token_of(node, node->last)->depth > token_of(node, node->first)->depth)
        node->last++;
}

/* What a cursor's kind says by itself. */
static struct node node_for(CXCursor cursor)
{
    static const struct {
        enum CXCursorKind clang;
        enum node_kind kind;
        enum node_form form;
    } rows[] = {{CXCursor_CompoundStmt, NODE_STATEMENT, FORM_BLOCK},
                {CXCursor_DeclStmt, NODE_STATEMENT, FORM_DECLARATIONS},
                {CXCursor_IfStmt, NODE_STATEMENT, FORM_IF},
                {CXCursor_SwitchStmt, NODE_STATEMENT, FORM_SWITCH},
                {CXCursor_CaseStmt, NODE_STATEMENT, FORM_CASE},
                {CXCursor_DefaultStmt, NODE_STATEMENT, FORM_CASE},
                {CXCursor_ForStmt, NODE_STATEMENT, FORM_FOR},
                {CXCursor_WhileStmt, NODE_STATEMENT, FORM_WHILE},
                {CXCursor_DoStmt, NODE_STATEMENT, FORM_DO},
                {CXCursor_BreakStmt, NODE_STATEMENT, FORM_BREAK},
                {CXCursor_ContinueStmt, NODE_STATEMENT, FORM_CONTINUE},
                {CXCursor_GotoStmt, NODE_STATEMENT, FORM_GOTO},
                {CXCursor_LabelStmt, NODE_STATEMENT, FORM_LABEL},
                {CXCursor_ReturnStmt, NODE_RETURN, FORM_NONE},
                {CXCursor_GCCAsmStmt, NODE_ASSEMBLY, FORM_NONE},
                {CXCursor_VarDecl, NODE_DECLARATION, FORM_NONE},
                {CXCursor_FunctionDecl, NODE_PROTOTYPE, FORM_NONE},
                {CXCursor_InitListExpr, NODE_OTHER, FORM_INITIALIZERS},
                {CXCursor_CompoundLiteralExpr, NODE_UNNAMED, FORM_COMPOUND_LITERAL},
                {CXCursor_StringLiteral, NODE_UNNAMED, FORM_NONE},
                {CXCursor_StmtExpr, NODE_OTHER, FORM_STATEMENT_EXPRESSION}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].clang == cursor.kind)
            return (struct node){.kind = rows[i].kind, .form = rows[i].form};
    return (struct node){.kind = clang_isExpression(cursor.kind) ? NODE_OTHER : NODE_STATEMENT};
}

static void evaluate(struct node *node, CXCursor cursor)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return;
    const CXEvalResultKind kind = clang_EvalResult_getKind(result);
    node->is_constant = kind == CXEval_Int || kind == CXEval_Float;
    node->integer = kind == CXEval_Int ? clang_EvalResult_getAsLongLong(result) : 0;
    node->real =
        kind == CXEval_Float ? clang_EvalResult_getAsDouble(result) : (double)node->integer;
    clang_EvalResult_dispose(result);
}

/* Clang is not asked about arithmetic on what is no constant: it would walk a long sum once for
 * each of its terms. */
static bool may_be_constant(const struct node *node)
{
    const bool needs_all = node->kind == NODE_BINARY && !word_in(node->operation, "&& || ,");
    for (int i = 0; needs_all && i < node->count; i++)
        if (!node->children[i]->is_constant && node->children[i]->type->kind != TYPE_POINTER)
            return false;
    return is_expression(node) && !node->has_effect &&
           (node->type->kind == TYPE_INTEGER || node->type->kind == TYPE_FLOAT);
}

/* The children that run. Sizes, labels and designators are constants, and must stay as written. */
static struct list evaluated_children(const struct node *node, CXCursor cursor)
{
    struct list wanted = {0};
    const enum CXCursorKind kind = cursor.kind;
    if (kind == CXCursor_UnaryExpr || kind == CXCursor_FunctionDecl ||
        (node->first == node->last && kind == CXCursor_ParenExpr))
        return wanted;
    if (kind == CXCursor_VarDecl) {
        const CXCursor initial = clang_Cursor_getVarDeclInitializer(cursor);
        if (!clang_Cursor_isNull(initial) && !node->variable->is_static &&
            node->variable->type->kind != TYPE_SAMPLER)
            list_add(&wanted, COPY_OF(initial));
        return wanted;
    }
    const struct list all = children_of(cursor);
    LIST_EACH (CXCursor, child, all)
        if (clang_isExpression(child->kind) || clang_isStatement(child->kind) ||
            child->kind == CXCursor_VarDecl || child->kind == CXCursor_FunctionDecl)
            list_add(&wanted, child);
    const bool designates =
        kind == CXCursor_UnexposedExpr && token_in(token_of(node, node->first), ". [");
    if (wanted.count > 1 && (kind == CXCursor_CStyleCastExpr || kind == CXCursor_CaseStmt ||
                             kind == CXCursor_CompoundLiteralExpr || designates))
        return (struct list){wanted.items + wanted.count - 1, 1};
    if (wanted.count && kind == CXCursor_CallExpr)
        return (struct list){wanted.items + 1, wanted.count - 1};
    return wanted;
}

/* Where a program-scope sampler is an argument, Clang puts its initial value, which is somewhere
 * else in the text. */
static struct node *sampler_argument(struct node *call, CXCursor cursor)
{
    const int depth = token_of(call, call->last)->depth + 1;
    struct node *node = NEW_WITH(struct node, .type = type_at(cursor), .parent = call,
                                 .unit = call->unit, .owner = call->owner);
    if (call->count) {
        node->first = call->children[call->count - 1]->last + 2;
    } else {
        for (node->first = call->last; token_of(call, node->first - 1)->depth >= depth;)
            node->first--;
    }
    for (node->last = node->first; node->last + 1 < call->last; node->last++)
        if (token_of(call, node->last + 1)->depth == depth &&
            token_is(token_of(call, node->last + 1), ","))
            break;
    return node;
}

/* Follows an image or a sampler through the variables that it initialises, to a parameter or a
 * constant. */
static void follow_handle(const struct reader *reader, struct node *argument, CXCursor cursor)
{
    if (type_at(cursor)->kind == TYPE_INTEGER) {
        evaluate(argument, cursor);
    } else if (cursor.kind != CXCursor_DeclRefExpr) {
        const struct list children = children_of(cursor);
        if (children.count == 1 || (children.count && cursor.kind == CXCursor_CStyleCastExpr))
            follow_handle(reader, argument, *(CXCursor *)children.items[children.count - 1]);
    } else if (clang_getCursorReferenced(cursor).kind == CXCursor_ParmDecl) {
        argument->handle =
            variable_at(reader->program, reader->unit, clang_getCursorReferenced(cursor));
    } else {
        const CXCursor initial = clang_Cursor_getVarDeclInitializer(
            clang_getCursorDefinition(clang_getCursorReferenced(cursor)));
        /* `sampler_t s = s` would lead round in a circle. */
        if (!clang_Cursor_isNull(initial) &&
            unit_token(reader->unit, clang_getRangeEnd(clang_getCursorExtent(initial))) <
                unit_token(reader->unit, clang_getCursorLocation(cursor)))
            follow_handle(reader, argument, initial);
    }
}

static struct node *build_argument(struct reader *reader, CXCursor cursor, struct node *call)
{
    const enum type_kind kind = type_at(cursor)->kind;
    struct node *argument =
        kind == TYPE_SAMPLER ? sampler_argument(call, cursor) : build(reader, cursor, call);
    if (argument && (kind == TYPE_SAMPLER || kind == TYPE_IMAGE))
        follow_handle(reader, argument, cursor);
    return argument;
}

static void add_children(struct reader *reader, struct node *node, CXCursor cursor)
{
    const struct list cursors = evaluated_children(node, cursor);
    const bool is_macro = node->first == node->last && cursor.kind != CXCursor_UnexposedExpr;
    node->children = (struct node **)arena_array(cursors.count, sizeof(struct node *));
    LIST_EACH (CXCursor, part, cursors) {
        struct node *child = is_macro ? NULL
                             : cursor.kind == CXCursor_CallExpr
                                 ? build_argument(reader, *part, node)
                                 : build(reader, *part, node);
        /* `a ?: b` lists `a` three times. */
        if (!child || (node->count && child->first <= node->children[node->count - 1]->last))
            continue;
        node->children[node->count++] = child;
        node->has_effect |= child->has_effect;
    }
}

/* Looks into anonymous members too. -1 if there is none of that name. */
static long long offset_of(const struct type *record, const char *name)
{
    for (size_t i = 0; record->fields && i < record->fields->count; i++) {
        const struct field *field = record->fields->items[i];
        const long long inner =
            *field->name ? -(strcmp(field->name, name) != 0) : offset_of(field->type, name);
        if (inner >= 0)
            return field->offset + inner;
    }
    return -1;
}

static void classify_member(struct node *node, CXCursor cursor)
{
    const struct type *base = node->children[0]->type;
    const struct type *record = base->kind == TYPE_POINTER ? base->element : base;
    const CXCursor field = clang_getCursorReferenced(cursor);
    node->kind = NODE_MEMBER;
    node->name = token_string(token_of(node, node->last));
    node->offset = offset_of(record, node->name);
    node->has_effect |= base->kind == TYPE_POINTER;
    if (node->type->kind != TYPE_ARRAY)
        return;
    /* A union's other members, and what follows a last array of length 1, are meant to
     * be reached. */
    const long long end = node->offset + node->type->size;
    const bool is_open_ended = node->type->length <= 1 && record->size - end < record->plain->align;
    node->is_bounded = node->type->length && !is_open_ended &&
                       clang_getCursorSemanticParent(field).kind != CXCursor_UnionDecl;
}

static void classify_unexposed(struct node *node)
{
    const struct node *child = node->children[0];
    if (child->first == node->first && child->last == node->last) {
        node->kind = child->type->kind == TYPE_ARRAY ? NODE_DECAY : NODE_CAST;
        node->is_implicit = true;
    } else if (child->first == node->first && token_in(token_of(node, node->last - 1), ". ->")) {
        node->kind = NODE_LANES;
        node->name = token_string(token_of(node, node->last));
        node->has_effect |= child->type->kind == TYPE_POINTER;
    }
}

static void classify_unary(struct node *node, CXCursor cursor)
{
    const enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    node->operation = keep_string(clang_getUnaryOperatorKindSpelling(kind));
    node->is_postfix = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec;
    if (node->is_postfix || kind == CXUnaryOperator_PreInc || kind == CXUnaryOperator_PreDec)
        node->kind = NODE_STEP;
    else if (kind == CXUnaryOperator_AddrOf)
        node->kind = NODE_ADDRESS;
    else if (kind == CXUnaryOperator_Deref)
        node->kind = NODE_ELEMENT;
    else if (kind == CXUnaryOperator_Minus)
        node->kind = NODE_NEGATE;
}

static void classify_binary(struct node *node, CXCursor cursor)
{
    const enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
    const char *spelling = keep_string(clang_getBinaryOperatorKindSpelling(kind));
    const bool assigns = kind >= CXBinaryOperator_Assign && kind <= CXBinaryOperator_OrAssign;
    long long divisor;
    node->kind = assigns ? NODE_ASSIGN : NODE_BINARY;
    node->operation = arena_string(spelling, strlen(spelling) - assigns);
    if (word_in(node->operation, "/ %") && is_made_of(node->children[1]->type, TYPE_INTEGER))
        node->has_effect |=
            !constant_value(node->children[1], &divisor) || !divisor || divisor == -1;
}

static void classify_subscript(struct node *node)
{
    struct node *first = node->children[0];
    node->kind = first->type->kind == TYPE_VECTOR ? NODE_LANE : NODE_ELEMENT;
    if (node->children[1]->type->kind == TYPE_POINTER) {
        node->children[0] = node->children[1];
        node->children[1] = first;
    }
}

static void classify_reference(const struct reader *reader, struct node *node, CXCursor cursor)
{
    const CXCursor declaration = clang_getCursorReferenced(cursor);
    if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl)
        return;
    node->kind = NODE_VARIABLE;
    node->variable = variable_at(reader->program, reader->unit, declaration);
    node->type = node->variable->type;
    node->has_effect = node->type->is_volatile;
}

static void classify_call(const struct reader *reader, struct node *node, CXCursor cursor)
{
    const CXCursor declaration = clang_getCursorReferenced(cursor);
    node->kind = NODE_CALL;
    node->name = name_at(declaration);
    node->is_foreign = is_foreign(declaration);
    if (node->first != node->last && node->count != clang_Cursor_getNumArguments(cursor))
        give_up("the arguments of a call of `%s` could not be told apart", node->name);
    if (declaration.kind == CXCursor_FunctionDecl)
        node->function = function_at(reader->program, reader->unit, declaration);
    if (node->function)
        list_add(&node->function->calls, node);
}

static void classify_by_children(struct node *node, CXCursor cursor)
{
    const enum CXCursorKind kind = cursor.kind;
    if (kind == CXCursor_ParenExpr)
        node->kind = NODE_PARENTHESES;
    else if (kind == CXCursor_CStyleCastExpr)
        node->kind = NODE_CAST;
    else if (kind == CXCursor_ConditionalOperator)
        node->kind = NODE_CHOICE;
    else if (kind == CXCursor_MemberRefExpr)
        classify_member(node, cursor);
    else if (kind == CXCursor_UnexposedExpr && node->count == 1)
        classify_unexposed(node);
    else if (kind == CXCursor_UnaryOperator)
        classify_unary(node, cursor);
    else if ((kind == CXCursor_BinaryOperator || kind == CXCursor_CompoundAssignOperator) &&
             node->count == 2)
        classify_binary(node, cursor);
    else if (kind == CXCursor_ArraySubscriptExpr)
        classify_subscript(node);
}

static void classify(const struct reader *reader, struct node *node, CXCursor cursor)
{
    if (cursor.kind == CXCursor_BlockExpr)
        give_up("it uses a block, which the rewriter does not know");
    if (cursor.kind == CXCursor_DeclRefExpr) {
        classify_reference(reader, node, cursor);
    } else if (cursor.kind == CXCursor_CallExpr) {
        classify_call(reader, node, cursor);
    } else if (cursor.kind == CXCursor_FunctionDecl) {
        node->prototype = declaration_at(reader->unit, cursor);
        node->function = node->prototype->function =
            function_at(reader->program, reader->unit, cursor);
    } else if (node->count) {
        classify_by_children(node, cursor);
    }
    if (node->kind == NODE_OTHER && node->first == node->last &&
        token_is(token_of(node, node->first), "NULL") && cursor.kind != CXCursor_DeclRefExpr)
        node->name = "NULL";
    if (node->kind == NODE_OTHER && cursor.kind == CXCursor_UnexposedExpr)
        node->form = FORM_DESIGNATED;
}

/* libclang gives whatever has the value of an array parameter the type of an array. */
static void correct_type(struct node *node)
{
    const struct type *child = node->count ? node->children[0]->type : NULL;
    if (node->kind == NODE_PARENTHESES && child)
        node->type = child;
    else if (node->kind == NODE_ELEMENT && child && child->kind == TYPE_POINTER)
        node->type = child->element;
    else if (node->type->kind == TYPE_ARRAY &&
             (node->kind == NODE_CAST || node->kind == NODE_DECAY || node->kind == NODE_ASSIGN ||
              node->kind == NODE_STEP || node->kind == NODE_BINARY || node->kind == NODE_CHOICE))
        node->type = pointer_to(node->type->element);
    /* `__func__` */
    if (node->kind == NODE_DECAY && node->children[0]->kind == NODE_DECAY)
        *node = (struct node){.kind = NODE_UNNAMED,
                              .unit = node->unit,
                              .owner = node->owner,
                              .first = node->first,
                              .last = node->last,
                              .type = node->type,
                              .parent = node->parent};
}

/* A `case` is a jump into a statement unless it stands directly in the body of its switch. */
static bool is_jump_target(const struct node *node)
{
    const struct node *outer = node->parent;
    return is_form(node, FORM_LABEL) ||
           (is_form(node, FORM_CASE) && !is_form(outer, FORM_CASE) &&
            !(outer && is_form(outer, FORM_BLOCK) && is_form(outer->parent, FORM_SWITCH)));
}

/* Assembly may change such a variable unseen. A pointer that it is given whole keeps no
 * provenance. */
static void note_in_assembly(struct node *node)
{
    if (node->kind == NODE_VARIABLE)
        node->variable->is_in_assembly = true;
    if (node->kind == NODE_VARIABLE && node->type->kind == TYPE_POINTER &&
        (node->parent->kind != NODE_CAST || !node->parent->is_implicit))
        node->variable->is_address_taken = true;
    for (int i = 0; i < node->count; i++)
        note_in_assembly(node->children[i]);
}

static void note_uses(struct node *node)
{
    const bool writes = node->kind == NODE_ASSIGN || node->kind == NODE_STEP;
    node->has_effect |= writes || node->kind == NODE_ELEMENT || node->kind == NODE_LANE ||
                        node->kind == NODE_CALL || node->kind == NODE_STATEMENT;
    node->owner->has_jumps |= node->kind == NODE_ASSEMBLY || is_jump_target(node);
    if (node->form == FORM_LABEL || node->form == FORM_GOTO)
        list_add(node->form == FORM_LABEL ? &node->owner->labels : &node->owner->gotos, node);
    if (node->kind == NODE_VARIABLE)
        list_add(&node->variable->uses, node);
    for (int i = 0; node->kind == NODE_ASSEMBLY && i < node->count; i++)
        if (is_in_place(node->children[i]))
            note_in_assembly(node->children[i]);
    if (node->kind == NODE_DECLARATION && node->count)
        node->variable->initial = node->children[0];
    /* Of expressions, only a variable's name has a `variable`. */
    struct variable *operand =
        writes || node->kind == NODE_ADDRESS ? unparenthesised(node->children[0])->variable : NULL;
    if (writes && operand)
        list_add(&operand->changes, node);
    if (node->kind == NODE_ADDRESS && operand)
        operand->is_address_taken = true;
}

static struct node *build(struct reader *reader, CXCursor cursor, struct node *parent)
{
    struct node *node = NEW(struct node);
    *node = node_for(cursor);
    node->type = type_at(cursor);
    node->parent = parent;
    node->unit = reader->unit;
    node->owner = reader->function;
    find_extent(node, cursor);
    if (node->first < 0)
        return NULL;
    if (++reader->depth > TREE_LIMIT)
        give_up("its expressions nest deeper than the limit of %d", TREE_LIMIT);
    if (cursor.kind == CXCursor_VarDecl) {
        node->variable = variable_at(reader->program, reader->unit, cursor);
        node->variable->function = reader->function;
        list_add(&reader->function->locals, node->variable);
    }
    add_children(reader, node, cursor);
    reader->depth--;
    /* In `int a = 1, b = 2`, the extents of both start at `int`. */
    if (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_FunctionDecl) {
        node->first = unit_token(reader->unit, clang_getCursorLocation(cursor));
        if (node->count && node->children[0]->last > node->last)
            node->last = node->children[0]->last;
    }
    classify(reader, node, cursor);
    correct_type(node);
    note_uses(node);
    if (may_be_constant(node))
        evaluate(node, cursor);
    list_add(&reader->function->nodes, node);
    list_add(&reader->program->nodes, node);
    return node;
}

void build_body(struct program *program, struct function *function)
{
    const struct declaration *definition = function->definition;
    struct reader reader = {program, function, definition->unit, 0};
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor_of(definition)); i++) {
        const CXCursor cursor = clang_Cursor_getArgument(cursor_of(definition), (unsigned)i);
        struct variable *parameter = variable_at(program, definition->unit, cursor);
        parameter->function = function;
        parameter->parameter_index = i;
        list_add(&function->parameters, parameter);
        list_add(&function->locals, parameter);
    }
    const struct list children = children_of(cursor_of(definition));
    LIST_EACH (CXCursor, child, children)
        if (child->kind == CXCursor_CompoundStmt)
            function->body = build(&reader, *child, NULL);
    if (!function->body)
        give_up("the body of `%s` could not be parsed", function->name);
}

struct node *static_initial(const struct variable *variable)
{
    if (!variable->cursor)
        return NULL;
    const CXCursor initial = clang_Cursor_getVarDeclInitializer(cursor_of(variable));
    struct reader reader = {NEW(struct program), NEW(struct function), variable->unit, 0};
    return clang_Cursor_isNull(initial) ? NULL : build(&reader, initial, NULL);
}
