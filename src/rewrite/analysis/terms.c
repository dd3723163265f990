#include "rewrite/analysis/terms.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/reach.h"

#include <string.h>

unsigned make_term(struct terms *terms, const struct type *type, struct term given)
{
    /* Its bytes are its key, padding included. */
    struct term term;
    memset(&term, 0, sizeof term);
    if (!terms->list.length)
        text_add_bytes(&terms->list, &term, sizeof term);
    term.operation = given.operation;
    term.bits = type ? (uint8_t)(type->size * 8) : 0;
    term.is_signed = type && type->is_signed;
    term.value = given.value;
    memcpy(term.operands, given.operands, sizeof term.operands);
    void **slot = map_slot(&terms->numbers, &term, sizeof term);
    if (!*slot) {
        *slot = NEW(unsigned);
        *(unsigned *)*slot = (unsigned)(terms->list.length / sizeof term);
        text_add_bytes(&terms->list, &term, sizeof term);
    }
    return *(unsigned *)*slot;
}

unsigned constant_term(struct terms *terms, const struct type *type, long long value)
{
    return make_term(terms, type, (struct term){.operation = TERM_CONSTANT, .value = value});
}

unsigned any_term(struct terms *terms, const struct type *type)
{
    return make_term(terms, type, (struct term){.operation = TERM_ANY});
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
           has_plain_flow(variable->function);
}

static unsigned operation_on(struct terms *terms, const struct node *node, enum term_kind operation)
{
    struct term term = {.operation = operation};
    for (int i = 0; i < node->count && i < 3; i++)
        term.operands[i] = term_of(terms, node->children[i]);
    return make_term(terms, node->type, term);
}

unsigned parameter_term(struct terms *terms, const struct variable *variable)
{
    const struct function *function = variable->function;
    const int index = parameter_index_of(variable);
    unsigned term = function->is_entry
                        ? make_term(terms, variable->type,
                                    (struct term){.operation = TERM_ARGUMENT, .value = index})
                        : 0;
    LIST_EACH (struct node, call, function->calls) {
        const unsigned given = index < call->count ? term_of(terms, call->children[index]) : 0;
        const unsigned others = call_index || function->is_entry ? term : given;
        term = make_term(terms, variable->type,
                         (struct term){.operation = TERM_EITHER, .operands = {given, others}});
    }
    return term;
}

unsigned compared_term(struct terms *terms, unsigned term, const struct list *facts)
{
    LIST_EACH (const struct fact, fact, *facts) {
        const struct type *type = fact->other->type;
        struct term bound = {.operands = {term, term_of(terms, fact->other)}};
        if (!is_number(type))
            continue;
        if (!(fact->orders & ORDER_ABOVE)) {
            bound.operation = TERM_AT_MOST;
            bound.value = fact->orders & ORDER_EQUAL ? 0 : -1;
            bound.operands[0] = term = make_term(terms, type, bound);
        }
        if (!(fact->orders & ORDER_BELOW)) {
            bound.operation = TERM_AT_LEAST;
            bound.value = fact->orders & ORDER_EQUAL ? 0 : 1;
            term = make_term(terms, type, bound);
        }
    }
    return term;
}

static unsigned variable_term(struct terms *terms, struct node *use)
{
    const struct variable *variable = use->variable;
    unsigned term = any_term(terms, variable->type);
    if (!is_plain_variable(variable))
        return term;
    if (variable->is_assigned)
        term = value_at(terms, use).offset;
    else if (variable->is_parameter)
        term = parameter_term(terms, variable);
    else if (certain_initial(variable))
        term = make_term(terms, variable->type,
                         (struct term){.operation = TERM_CONVERT,
                                       .operands = {term_of(terms, variable->initial)}});
    const struct list facts = facts_at(use);
    return compared_term(terms, term, &facts);
}

struct naming {
    const char *names;
    enum term_kind operation;
    int operands;
};

enum term_kind operation_named(const char *name, int operands)
{
    static const struct naming namings[] = {{"+", TERM_ADD, 2},
                                            {"-", TERM_SUBTRACT, 2},
                                            {"*", TERM_MULTIPLY, 2},
                                            {"/", TERM_DIVIDE, 2},
                                            {"%", TERM_REMAINDER, 2},
                                            {"<<", TERM_SHIFT_LEFT, 2},
                                            {">>", TERM_SHIFT_RIGHT, 2},
                                            {"&", TERM_AND, 2},
                                            {"| ^", TERM_OR, 2},
                                            {"min", TERM_MIN, 2},
                                            {"max", TERM_MAX, 2},
                                            {"clamp", TERM_CLAMP, 3},
                                            {"mul24", TERM_MULTIPLY_24, 2},
                                            {"mad24", TERM_MULTIPLY_24, 3},
                                            {"get_global_id", TERM_GLOBAL_ID, 1},
                                            {"get_global_size", TERM_GLOBAL_SIZE, 1},
                                            {"get_global_offset", TERM_GLOBAL_OFFSET, 1},
                                            {"get_local_id", TERM_LOCAL_ID, 1},
                                            {"get_local_size", TERM_LOCAL_SIZE, 1},
                                            {"get_group_id", TERM_GROUP_ID, 1},
                                            {"get_num_groups", TERM_GROUP_COUNT, 1}};
    for (size_t i = 0; i < COUNT_OF(namings); i++)
        if (namings[i].operands == operands && word_in(name, namings[i].names))
            return namings[i].operation;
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
        return make_term(terms, call->type,
                         (struct term){.operation = TERM_ADD,
                                       .operands = {term, term_of(terms, call->children[2])}});
    }
    /* Drivers differ on a dimension past the third. */
    if (operation == TERM_ANY || !constant_value(call->children[0], &dimension) || dimension < 0 ||
        dimension > 2)
        return any_term(terms, call->type);
    return make_term(terms, call->type, (struct term){.operation = operation, .value = dimension});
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
        return variable_term(terms, node);
    case NODE_STEP:
        return value_of_step(terms, node).offset;
    case NODE_NEGATE:
        return make_term(terms, node->type,
                         (struct term){.operation = TERM_SUBTRACT,
                                       .operands = {constant_term(terms, NULL, 0),
                                                    term_of(terms, node->children[0])}});
    case NODE_BINARY:
        if (operation_named(node->operation, 2) == TERM_ANY || !is_number(node->children[0]->type))
            break;
        return operation_on(terms, node, operation_named(node->operation, 2));
    case NODE_CHOICE:
        if (node->count != 3)
            break;
        return make_term(terms, node->type,
                         (struct term){.operation = TERM_EITHER,
                                       .operands = {term_of(terms, node->children[1]),
                                                    term_of(terms, node->children[2])}});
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
