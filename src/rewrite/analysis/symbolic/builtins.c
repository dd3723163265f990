/* The built-ins that indices are made of, and those that take pointers. */
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/symbolic/executor.h"

enum { MOST_OPERANDS = 3 };

static void pass_pointer(struct executor *executor, struct node *call, int index,
                         const struct operand *operands)
{
    struct node *pointer = call->children[index];
    struct location location = location_at(address_in(operands[index].value), pointer);
    const bool is_last = index == call->count - 1,
               loads = calls_family(call, "vload") && index == 1,
               stores = calls_family(call, "vstore") && index == 2;
    struct type reached = {.size = location.type->size};
    if (is_last && (loads || stores)) {
        const struct vector_access access = vector_access_of(call);
        const unsigned count =
            lane_in(executor->terms, operands[index - 1].value, operands[index - 1].type, 0);
        location.address =
            moved_by(executor->terms, location.address, count, access.stride * reached.size);
        reached.size *= access.lanes;
    }
    location.type = &reached;
    note_visit(executor, (struct visit){pointer, VISIT_ARGUMENT, location.address,
                                        .may_stray = location.may_stray});
    if (is_last && loads)
        load(executor, &location);
    else if (is_last && (stores || has_second_result(call)))
        store(executor, &location, (struct value){0});
    else if (location.space == SPACE_PRIVATE ||
             (location.space == SPACE_GENERIC &&
              (!location.address.storage || location.address.storage->slot != NO_SLOT)))
        expose_variables(executor);
}

/* Where the operands of mul24 do not fit, what it gives is the device's choice. */
static unsigned short_product(struct terms *terms, struct number_type type,
                              const unsigned *operands)
{
    const struct interval range = range_of_type((struct number_type){24, type.is_signed, false});
    const unsigned fits =
        both(terms, is_within(terms, operands[0], range), is_within(terms, operands[1], range));
    return make_term(terms, TERM_SELECT, type, fits,
                     make_term(terms, TERM_MULTIPLY, type, operands[0], operands[1]),
                     any_term(terms, type));
}

/* It is undefined where its limits cross. */
static unsigned clamped(struct terms *terms, struct number_type type, const unsigned *operands)
{
    const unsigned raised = make_term(terms, TERM_MAX, type, operands[0], operands[1]);
    return make_term(terms, TERM_SELECT, type, at_most(terms, operands[1], operands[2]),
                     make_term(terms, TERM_MIN, type, raised, operands[2]), any_term(terms, type));
}

static unsigned converted_by(struct terms *terms, const char *name, struct number_type type,
                             unsigned term)
{
    const struct interval range = range_of_type(type);
    if (strstr(name, "_sat"))
        term = make_term(
            terms, TERM_MIN, exact_type, constant_term(terms, range.high),
            make_term(terms, TERM_MAX, exact_type, term, constant_term(terms, range.low)));
    return converted(terms, term, type);
}

static unsigned distance(struct terms *terms, struct number_type type, unsigned a, unsigned b)
{
    const unsigned gap = make_term(terms, TERM_SUBTRACT, exact_type, a, b);
    const unsigned opposite = make_term(terms, TERM_SUBTRACT, exact_type, b, a);
    return converted(
        terms, make_term(terms, TERM_SELECT, exact_type, less(terms, a, b), opposite, gap), type);
}

/* 0 for a built-in that has no term. */
static unsigned lane_of_call(struct terms *terms, const struct node *call, const unsigned *operands)
{
    const struct number_type type = number_type_of(lane_type(call->type));
    const enum term_kind operation = operation_named(call->name, call->count);
    wide dimension;
    if (operation >= TERM_CONVERT)
        return make_term(terms, operation, type, operands[0], operands[1]);
    /* Drivers differ on a dimension past the third. */
    if (operation)
        return is_constant_term(terms, operands[0], &dimension) && dimension >= 0 && dimension < 3
                   ? add_term(terms, (struct term){operation, type, .value = (int64_t)dimension})
                   : 0;
    if (call->count == 1 && calls_family(call, "convert_"))
        return converted_by(terms, call->name, type, operands[0]);
    if (call->count == 1 && calls_builtin(call, "abs"))
        return distance(terms, type, operands[0], constant_term(terms, 0));
    if (call->count == 2 && calls_builtin(call, "abs_diff"))
        return distance(terms, type, operands[0], operands[1]);
    if (call->count == 1 && calls_builtin(call, "popcount ctz"))
        return converted(terms, up_to(terms, constant_term(terms, type.bits)), type);
    if (call->count == 2 && calls_builtin(call, "mul24"))
        return short_product(terms, type, operands);
    if (call->count == 3 && calls_builtin(call, "mad24"))
        return make_term(terms, TERM_ADD, type, short_product(terms, type, operands), operands[2]);
    return call->count == 3 && calls_builtin(call, "clamp") ? clamped(terms, type, operands) : 0;
}

/* any() and all(), which test the top bits. */
static struct value of_signs(struct terms *terms, const struct node *call, struct operand operand)
{
    const bool is_all = calls_builtin(call, "all");
    unsigned truth = constant_term(terms, is_all);
    for (int i = 0; i < most(operand.type->length, 1); i++) {
        const unsigned lane = lane_in(terms, operand.value, operand.type, i);
        truth = make_term(terms, is_all ? TERM_BOTH : TERM_EITHER, truth_type, truth,
                          less(terms, lane, constant_term(terms, 0)));
    }
    return number_value(call->type, truth);
}

static struct value of_integers(struct terms *terms, const struct node *call,
                                const struct operand *operands)
{
    unsigned lanes[MOST_LANES] = {0};
    if (call->count == 3 && calls_builtin(call, "select"))
        return selected_value(terms, operands[2], operands[1], operands[0], call->type);
    if (call->count == 1 && calls_builtin(call, "any all"))
        return of_signs(terms, call, *operands);
    if (call->count == 1 && calls_family(call, "as_"))
        return operands->type->size == call->type->size ? operands->value : (struct value){0};
    for (int lane = 0; lane < most(call->type->length, 1); lane++) {
        unsigned given[MOST_OPERANDS] = {0};
        for (int i = 0; i < call->count; i++)
            given[i] = lane_in(terms, operands[i].value, operands[i].type, lane);
        lanes[lane] = lane_of_call(terms, call, given);
    }
    return lanes_value(call->type, lanes);
}

struct value evaluate_builtin(struct executor *executor, struct node *call)
{
    struct operand *operands = arena_array((size_t)call->count, sizeof *operands);
    bool has_terms = call->count && call->count <= MOST_OPERANDS && !call->is_foreign &&
                     is_number(lane_type(call->type)) && call->type->length <= MOST_LANES;
    for (int i = 0; i < call->count; i++) {
        operands[i] =
            (struct operand){evaluate_node(executor, call->children[i]), call->children[i]->type};
        has_terms &= is_number(lane_type(operands[i].type));
    }
    for (int i = 0; i < call->count && executor->state.is_alive; i++) {
        if (operands[i].type->kind == TYPE_POINTER)
            pass_pointer(executor, call, i, operands);
        else if (holds_pointer(operands[i].type))
            expose_variables(executor);
    }
    if (calls_family(call, "get_image_"))
        return evaluate_image_query(executor->terms, call);
    if (touches_texel(call) && calls_family(call, "write_image"))
        note_texel_write(executor, call, operands[1]);
    return has_terms ? of_integers(executor->terms, call, operands) : (struct value){0};
}
