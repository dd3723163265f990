#include "rewrite/analysis/symbolic/executor.h"

static const struct type promoted_type = {TYPE_INTEGER, .is_signed = true, .size = 4};

static struct operand operand_of(struct executor *executor, struct node *node)
{
    return (struct operand){evaluate_node(executor, node), node->type};
}

unsigned evaluate_truth(struct executor *executor, struct node *condition)
{
    const unsigned term =
        term_in(executor->terms, evaluate_node(executor, condition), 0, condition->type);
    return term ? truth_of(executor->terms, term) : any_term(executor->terms, truth_type);
}

/* One of two nodes runs, and either may be NULL. */
static struct value either_node(struct executor *executor, unsigned truth,
                                struct node *const arms[2], const struct type *type)
{
    const struct path *path = executor->state.path;
    const unsigned exits = exits_taken(executor);
    struct state states[2] = {[1] = fork_on(executor, truth)};
    struct value values[2] = {0};
    states[0] = executor->state;
    for (int i = 0; i < 2; i++) {
        executor->state = states[i];
        if (arms[i] && states[i].is_alive && type->is_bool)
            values[i] = number_value(type, evaluate_truth(executor, arms[i]));
        else if (arms[i] && states[i].is_alive)
            values[i] = converted_value(executor->terms, operand_of(executor, arms[i]), type);
        else if (type->is_bool)
            values[i] = number_value(type, constant_term(executor->terms, !i));
        states[i] = executor->state;
    }
    executor->state = joined(executor->terms, &states[0], &states[1]);
    if (exits == exits_taken(executor))
        executor->state.path = path;
    return chosen_value(executor->terms, truth, values[0], values[1]);
}

static struct value evaluate_choice(struct executor *executor, struct node *node)
{
    if (node->children[0]->type->kind != TYPE_VECTOR)
        return either_node(executor, evaluate_truth(executor, node->children[0]),
                           node->children + 1, node->type);
    const struct operand condition = operand_of(executor, node->children[0]),
                         one = operand_of(executor, node->children[1]),
                         other = operand_of(executor, node->children[2]);
    return selected_value(executor->terms, condition, one, other, node->type);
}

static struct value operate(struct executor *executor, const struct node *node, const char *sign,
                            struct operand left, struct operand right, const struct type *type)
{
    if ((*sign == '/' || *sign == '%') && right.type->kind == TYPE_INTEGER) {
        const unsigned divisor = term_in(executor->terms, right.value, 0, right.type);
        right.value = number_value(right.type, divisor);
        note_number(executor, node->children[1], VISIT_DIVISOR, divisor);
    }
    return binary_value(executor->terms, sign, left, right, type);
}

static struct value evaluate_binary(struct executor *executor, struct node *node)
{
    static const struct type truth = {TYPE_INTEGER, .is_bool = true, .size = 1};
    const char *sign = node->operation;
    if (node->type->kind != TYPE_VECTOR && word_in(sign, "&& ||")) {
        struct node *arms[2] = {0};
        arms[*sign == '|'] = node->children[1];
        const struct value value =
            either_node(executor, evaluate_truth(executor, node->children[0]), arms, &truth);
        return converted_value(executor->terms, (struct operand){value, &truth}, node->type);
    }
    const struct operand left = operand_of(executor, node->children[0]),
                         right = operand_of(executor, node->children[1]);
    return *sign == ',' ? right.value : operate(executor, node, sign, left, right, node->type);
}

/* Clang has converted the right side to the type that the operation is made in, but for a shift. */
static const struct type *type_of_update(const struct node *node)
{
    const struct type *own = node->children[0]->type;
    if (own->kind == TYPE_POINTER || own->kind == TYPE_VECTOR)
        return own;
    if (node->kind == NODE_ASSIGN && !word_in(node->operation, "<< >>"))
        return node->children[1]->type;
    return own->kind == TYPE_INTEGER && own->size < promoted_type.size ? &promoted_type : own;
}

/* Clang evaluates the right side first. */
static struct value evaluate_update(struct executor *executor, struct node *node)
{
    struct terms *terms = executor->terms;
    const bool is_step = node->kind == NODE_STEP;
    const struct type *type = node->children[0]->type;
    struct operand operand =
        is_step ? (struct operand){number_value(&promoted_type, constant_term(terms, 1)),
                                   &promoted_type}
                : operand_of(executor, node->children[1]);
    const struct location location = locate_lvalue(executor, node->children[0]);
    struct operand old = {.type = type};
    if (*node->operation) {
        old.value = load(executor, &location);
        operand = (struct operand){
            operate(executor, node, node->operation + is_step, old, operand, type_of_update(node)),
            type_of_update(node)};
    }
    const struct value value = converted_value(terms, operand, type);
    store(executor, &location, value);
    return node->is_postfix ? old.value : value;
}

/* Of a value that is no lvalue. */
static struct value evaluate_part(struct executor *executor, struct node *node)
{
    const struct operand whole = operand_of(executor, node->children[0]);
    if (node->kind == NODE_MEMBER)
        return node->offset < 0 ? (struct value){0}
                                : part_of(whole.value, node->offset, node->type->size);
    const struct lanes lanes = lanes_named(node->name, whole.type->length);
    unsigned terms[COUNT_OF(lanes.from)] = {0};
    for (int i = 0; i < lanes.count; i++)
        terms[i] = lane_in(executor->terms, whole.value, whole.type, lanes.from[i]);
    return lanes_value(node->type, terms);
}

static struct value evaluate_block(struct executor *executor, struct node *block)
{
    for (int i = 0; i < block->count; i++) {
        if (i == block->count - 1 && is_expression(block->children[i]) && executor->state.is_alive)
            return evaluate_node(executor, block->children[i]);
        execute(executor, block->children[i]);
    }
    return (struct value){0};
}

/* Of what has no kind of its own, such as `a ?: b`, any part may be left out. */
static struct value evaluate_other(struct executor *executor, struct node *node)
{
    if (node->count == 1 && node->operation && word_in(node->operation, "! ~ + -"))
        return unary_value(executor->terms, *node->operation,
                           operand_of(executor, node->children[0]), node->type);
    if (node->count == 1 && is_form(node, FORM_STATEMENT_EXPRESSION))
        return evaluate_block(executor, node->children[0]);
    for (int i = 0; i < node->count; i++)
        either_node(executor, any_term(executor->terms, truth_type),
                    (struct node *[]){node->children[i], NULL}, &void_type);
    return (struct value){0};
}

static struct value evaluate_by_kind(struct executor *executor, struct node *node)
{
    struct location location;
    switch (node->kind) {
    case NODE_PARENTHESES:
        return evaluate_node(executor, node->children[0]);
    case NODE_CAST:
        return converted_value(executor->terms, operand_of(executor, node->children[0]),
                               node->type);
    case NODE_MEMBER:
    case NODE_LANES:
        if (!is_lvalue(node))
            return evaluate_part(executor, node);
        /* fall through */
    case NODE_VARIABLE:
    case NODE_ELEMENT:
    case NODE_LANE:
        location = locate_lvalue(executor, node);
        return load(executor, &location);
    case NODE_ADDRESS:
    case NODE_DECAY:
        return pointer_value(node->type, address_of_lvalue(executor, node));
    case NODE_ASSIGN:
    case NODE_STEP:
        return evaluate_update(executor, node);
    case NODE_BINARY:
        return evaluate_binary(executor, node);
    case NODE_CHOICE:
        return node->count == 3 ? evaluate_choice(executor, node) : evaluate_other(executor, node);
    case NODE_CALL:
        return node->function ? call_function(executor, node) : evaluate_builtin(executor, node);
    case NODE_UNNAMED:
        return node->count == 1 ? evaluate_initial(executor, node->children[0], node->type)
                                : evaluate_other(executor, node);
    default:
        return evaluate_other(executor, node);
    }
}

struct value evaluate_node(struct executor *executor, struct node *node)
{
    long long value;
    const bool is_constant = constant_value(node, &value);
    if (++executor->effort >= MOST_EFFORT || !executor->state.is_alive)
        return (struct value){0};
    note_reached(executor, node, is_constant);
    if (!is_constant)
        return evaluate_by_kind(executor, node);
    return is_followed(node->type)
               ? number_value(node->type, constant_term(executor->terms,
                                                        wrapped(value, number_type_of(node->type))))
               : (struct value){0};
}
