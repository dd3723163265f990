#include "rewrite/checks/bounds/pending.h"

#include "protocol/rewriting.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/lower/pointers.h"

/* For one statement. Each takes two or three registers. */
enum { MOST_PENDING = 8 };

/* Whether a jump in `node` leads out of `statement`. */
static bool leaves(const struct node *node, const struct node *statement)
{
    const struct node *target = target_of_jump(node);
    if (node->kind == NODE_RETURN || (target && !holds(statement, target)))
        return true;
    for (int i = 0; i < node->count; i++)
        if (leaves(node->children[i], statement))
            return true;
    return false;
}

/* The list of what is recorded after a statement; or NULL if it can be left before its end, as
 * a state machine does at a barrier. */
static struct ir *records_after(struct body *body, const struct node *statement)
{
    struct ir **slot = body_slot(body, "pending", statement);
    if (!*slot)
        *slot = statement->collectives || leaves(statement, statement) ? ir_nothing()
                                                                       : ir_statements(IR_LIST);
    return (*slot)->kind == IR_LIST ? *slot : NULL;
}

/* Whether a pointer variable has one object all through a statement, and after it. */
static bool keeps_object(const struct variable *variable, const struct node *statement)
{
    LIST_EACH (struct node, change, variable->changes)
        if (sets_provenance(change) && holds(statement, change))
            return false;
    return variable->token < statement->first;
}

/* The variable whose provenance this is; or NULL. */
static const struct variable *owner_of(struct body *body, const struct ir *provenance)
{
    LIST_EACH (const struct variable, variable, body->function->locals)
        if (variable->uses.count && keeps_provenance(variable) &&
            provenance_of(body, variable) == provenance)
            return variable;
    return NULL;
}

/* The statement of a block that holds the most loops around a node, that is left only at its end,
 * and in which `pointer` keeps its object; or NULL. */
static const struct node *statement_around(struct body *body, const struct node *node,
                                           const struct variable *pointer)
{
    const struct node *found = NULL;
    if (body->function->has_jumps || body->function->gotos.count)
        return NULL;
    for (bool has_new_loop = false; node->parent; node = node->parent) {
        has_new_loop |= is_loop(node);
        if (!has_new_loop || node->kind != NODE_STATEMENT || !is_plain_block(node->parent))
            continue;
        if (!records_after(body, node) || (pointer && !keeps_object(pointer, node)))
            break;
        found = node;
        has_new_loop = false;
    }
    return found;
}

/* Copies what a record needs of a provenance that is gone after the loop. The copy has no initial
 * value, so that the compiler finds it to be the same in all rounds. */
static struct ir *kept_past_loop(struct body *body, struct ir *steps, struct ir *provenance)
{
    struct ir *copy =
        ir_prefix("&", add_variable(body, device_type("clsan_provenance"), NULL, NULL));
    ir_add(steps, ir_helper("CLSAN_KEEP_PAST_LOOP", copy, provenance));
    return copy;
}

struct ir *pending_in_loops(struct body *body, const struct node *node, struct test test)
{
    const struct variable *pointer = test.provenance ? owner_of(body, test.provenance) : NULL;
    const bool needs_copy = test.provenance && !pointer;
    if (body->twin->program->checks & REWRITE_TRACES || (needs_copy && !test.has_one_object))
        return test.at_once;
    const struct node *statement = statement_around(body, node, pointer);
    struct ir *records = statement ? records_after(body, statement) : NULL;
    if (!records || records->count == MOST_PENDING)
        return test.at_once;
    struct ir *steps = ir_steps();
    struct ir *provenance =
        needs_copy ? kept_past_loop(body, steps, test.provenance) : test.provenance;
    struct ir *pending = add_variable(body, device_type("clsan_pending"), NULL, ir_name("{0, 0}"));
    struct ir *first = ir_cast(&long_type, ir_cast(test.type, ir_member(pending, "first")));
    ir_add(records, ir_helper("CLSAN_RECORD_PENDING", ir_prefix("&", pending), test.site,
                              ir_binary(first, "*", test.stride),
                              provenance ? ir_arrow(provenance, "size") : ir_int(test.length),
                              provenance ? ir_arrow(provenance, "object") : ir_int(0),
                              provenance ? ir_arrow(provenance, "base") : ir_int(0)));
    return ir_then(
        steps, ir_helper("CLSAN_IN_LOOP", ir_prefix("&", pending), test.passes,
                         ir_cast(test.type == &long_type ? &ulong_type : &uint_type, test.index),
                         test.at_once));
}

struct ir *with_pending_recorded(struct body *body, struct ir *marker)
{
    struct ir *records =
        marker->source->kind == NODE_STATEMENT ? *body_slot(body, "pending", marker->source) : NULL;
    return records && records->kind == IR_LIST ? ir_list(marker, records) : marker;
}
