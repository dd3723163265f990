#include "rewrite/analysis/terms.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/reach.h"

size_t pool_add(struct pool *pool, const void *record, size_t size)
{
    void **slot = map_slot(&pool->offsets, record, size);
    if (!*slot) {
        *slot = COPY_OF(pool->records.length);
        text_add_bytes(&pool->records, record, size);
    }
    return *(size_t *)*slot;
}

unsigned add_term(struct terms *terms, const struct type *type, struct term term)
{
    if (!terms->pool.records.length)
        text_grow(&terms->pool.records, sizeof term); /* term 0 */
    term.bits = type ? (uint8_t)(type->size * 8) : 0;
    term.is_signed = type && type->is_signed;
    return (unsigned)(pool_add(&terms->pool, &term, sizeof term) / sizeof term);
}

/* Conversion to `bool` does not wrap, and what an enum's type is may be the driver's choice. */
bool is_number(const struct type *type)
{
    return type->kind == TYPE_INTEGER && type->size <= 8 && !type->is_bool && !type->is_enum;
}

bool is_plain_variable(const struct variable *variable)
{
    return !variable->is_address_taken && !variable->is_static && !variable->type->is_volatile &&
           variable->type->space == SPACE_PRIVATE && variable->function &&
           !variable->function->has_jumps;
}

static unsigned operation_on(struct terms *terms, const struct node *node, enum term_kind operation)
{
    struct term term = {.operation = operation};
    for (int i = 0; i < node->count && i < 3; i++)
        term.operands[i] = term_of(terms, node->children[i]);
    return add_term(terms, node->type, term);
}

unsigned parameter_term(struct terms *terms, const struct variable *variable)
{
    const struct function *function = variable->function;
    const int index = variable->parameter_index;
    const struct term argument = {.operation = TERM_ARGUMENT, .value = index};
    unsigned term = function->is_entry ? add_term(terms, variable->type, argument) : 0;
    LIST_EACH (struct node, call, function->calls) {
        const unsigned given = index < call->count ? term_of(terms, call->children[index]) : 0;
        const unsigned others = call_index || function->is_entry ? term : given;
        term = make_term(terms, variable->type, TERM_EITHER, given, others);
    }
    return term;
}

unsigned compared_term(struct terms *terms, unsigned term, struct list facts)
{
    LIST_EACH (const struct fact, fact, facts) {
        const struct type *type = fact->other->type;
        const unsigned other = term_of(terms, fact->other);
        const int gap = !(fact->orders & ORDER_EQUAL);
        if (is_number(type) && !(fact->orders & ORDER_ABOVE))
            term =
                add_term(terms, type, (struct term){TERM_AT_MOST, .operands = {term, other}, -gap});
        if (is_number(type) && !(fact->orders & ORDER_BELOW))
            term =
                add_term(terms, type, (struct term){TERM_AT_LEAST, .operands = {term, other}, gap});
    }
    return term;
}

enum term_kind operation_named(const char *name, int operands)
{
    static const char *const names[][4] = {/* by the number of operands */
                                           [TERM_GLOBAL_ID][1] = "get_global_id",
                                           [TERM_GLOBAL_SIZE][1] = "get_global_size",
                                           [TERM_GLOBAL_OFFSET][1] = "get_global_offset",
                                           [TERM_LOCAL_ID][1] = "get_local_id",
                                           [TERM_LOCAL_SIZE][1] = "get_local_size",
                                           [TERM_GROUP_ID][1] = "get_group_id",
                                           [TERM_GROUP_COUNT][1] = "get_num_groups",
                                           [TERM_ADD][2] = "+",
                                           [TERM_SUBTRACT][2] = "-",
                                           [TERM_MULTIPLY][2] = "*",
                                           [TERM_DIVIDE][2] = "/",
                                           [TERM_REMAINDER][2] = "%",
                                           [TERM_SHIFT_LEFT][2] = "<<",
                                           [TERM_SHIFT_RIGHT][2] = ">>",
                                           [TERM_AND][2] = "&",
                                           [TERM_OR][2] = "| ^",
                                           [TERM_MIN][2] = "min",
                                           [TERM_MAX][2] = "max",
                                           [TERM_CLAMP][3] = "clamp",
                                           [TERM_MULTIPLY_24] = {[2] = "mul24", [3] = "mad24"}};
    for (size_t i = 0; operands < 4 && i < COUNT_OF(names); i++)
        if (names[i][operands] && word_in(name, names[i][operands]))
            return (enum term_kind)i;
    return TERM_ANY;
}

static unsigned call_term(struct terms *terms, const struct node *call)
{
    const enum term_kind operation =
        call->function ? TERM_ANY : operation_named(call->name, call->count);
    long long dimension;
    if (operation >= TERM_CONVERT) {
        const unsigned term = operation_on(terms, call, operation);
        if (strcmp(call->name, "mad24") != 0)
            return term;
        return make_term(terms, call->type, TERM_ADD, term, term_of(terms, call->children[2]));
    }
    /* Drivers differ on a dimension past the third. */
    if (operation == TERM_ANY || !constant_value(call->children[0], &dimension) || dimension < 0 ||
        dimension > 2)
        return any_term(terms, call->type);
    return add_term(terms, call->type, (struct term){.operation = operation, .value = dimension});
}

static unsigned new_term(struct terms *terms, struct node *node)
{
    long long value;
    if (constant_value(node, &value))
        return constant_term(terms, node->type, value);
    switch (node->kind) {
    case NODE_PARENTHESES:
        return term_of(terms, node->children[0]);
    case NODE_CAST:
        return operation_on(terms, node, TERM_CONVERT);
    case NODE_VARIABLE:
        if (!is_plain_variable(node->variable))
            break;
        return compared_term(terms, value_at(terms, node).offset,
                             conditions_at(node, node->variable).facts);
    case NODE_STEP:
        return value_of_step(terms, node).offset;
    case NODE_NEGATE:
        return make_term(terms, node->type, TERM_SUBTRACT, constant_term(terms, NULL, 0),
                         term_of(terms, node->children[0]));
    case NODE_BINARY:
        if (operation_named(node->operation, 2) == TERM_ANY || !is_number(node->children[0]->type))
            break;
        return operation_on(terms, node, operation_named(node->operation, 2));
    case NODE_CHOICE:
        if (node->count != 3)
            break;
        return make_term(terms, node->type, TERM_EITHER, term_of(terms, node->children[1]),
                         term_of(terms, node->children[2]));
    case NODE_CALL:
        return call_term(terms, node);
    default:
        break;
    }
    return any_term(terms, node->type);
}

/* A node that is met again while its term is made, as in `int i = i`, is any number. */
unsigned term_of(struct terms *terms, struct node *node)
{
    if (!node->has_term && is_number(node->type)) {
        node->has_term = true;
        node->term = new_term(terms, node);
    }
    return node->term;
}
