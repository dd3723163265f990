/* A machine's stops, its votes, and the jumps that lead to them. */
#include "rewrite/checks/barriers/machine.h"

#include "rewrite/analysis/uniform.h"

#define TOP OURS "top"
#define RESUME OURS "resume"
#define VOTE OURS "vote"

static const char *label_of(const char *part, const struct stop *stop)
{
    return arena_format(OURS "%s%u", part, stop->number);
}

struct ir *exchange(struct ir *marker, struct ir *value)
{
    struct ir *held = marker->operands[0];
    marker->operands[0] = value;
    return held;
}

struct ir *rejoining(unsigned collectives)
{
    return ir_device(collectives & BY_GROUP ? "CLSAN_REJOIN_GROUP" : "CLSAN_REJOIN_SUB_GROUP");
}

static struct stop *stop_new(struct machine *machine, unsigned collectives, struct node *call,
                             bool resumes)
{
    const unsigned number = 2 * (unsigned)machine->stops.count + (collectives & BY_GROUP);
    struct stop *stop = NEW_WITH(struct stop, number, call, resumes);
    list_add(&machine->stops, stop);
    return stop;
}

static bool calls_machine(const struct node *call)
{
    return call && call->function && call->function->is_machine;
}

struct stop *add_stop(struct machine *machine, unsigned collectives, struct node *call,
                      struct ir *made, struct ir *out)
{
    struct stop *stop = stop_new(machine, collectives, call,
                                 !call || calls_machine(call) || needs_no_barrier(call));
    ir_add(out, ir_list(ir_assign(machine->at, stop->number), ir_goto(VOTE)));
    if (call && !calls_machine(call))
        ir_add(out, ir_list(ir_label(label_of("call", stop)), blaming(machine, stop)));
    if (made)
        ir_add(out, made);
    if (call && needs_no_barrier(call))
        ir_add(out, ir_goto(RESUME));
    /* So the user's code comes after no barrier that is under a condition. */
    if (!stop->resumes) {
        stop = stop_new(machine, collectives, NULL, true);
        struct ir *is_chosen = ir_binary(machine->at, "==", machine->chosen);
        ir_add(out, ir_list(ir_assign(machine->at, ir_choice(is_chosen, stop->number, machine->at)),
                            ir_goto(VOTE)));
    }
    ir_add(out, ir_label(label_of("resume", stop)));
    return stop;
}

struct ir *own_variable(struct body *body, const struct type *type)
{
    return add_variable(body, type, NULL, ir_name(type->kind == TYPE_RECORD ? "{0}" : "0"));
}

static struct ir *result_of(struct body *body)
{
    return body->function->result->kind == TYPE_VOID
               ? NULL
               : zeroed(body, "result", body->function->result);
}

static struct ir *visit_return(void *state, struct ir *ir)
{
    const struct machine *machine = state;
    if (!written_as(ir, NODE_RETURN))
        return ir;
    struct ir *all = ir_statements(IR_ONCE), *result = result_of(machine->body);
    if (ir->count)
        ir_add(all, result ? ir_assign(result, ir->operands[0]) : ir->operands[0]);
    ir_add(all, ir_list(ir_assign(machine->at, ir_device("CLSAN_END")), ir_goto(VOTE)));
    return all;
}

static void add_dispatch(const struct machine *machine, struct ir *out)
{
    struct ir *is_behind = ir_binary(machine->at, "!=", machine->chosen);
    bool has_barriers = false;
    LIST_EACH (const struct stop, stop, machine->stops)
        has_barriers |= !stop->resumes;
    ir_add(out, ir_label(TOP));
    add_calls(machine, out);
    if (has_barriers)
        ir_add(out, rejoining(machine->collectives == BY_GROUP ? BY_GROUP : BY_SUB_GROUP));
    LIST_EACH (const struct stop, stop, machine->stops)
        if (stop->call && !calls_machine(stop->call))
            ir_add(out, ir_if(ir_binary(machine->chosen, "==", stop->number),
                              ir_goto(label_of("call", stop))));
    ir_add(out, ir_list(ir_label(RESUME), ir_if(is_behind, ir_goto(VOTE))));
    ir_add(out, ir_assign(machine->passed, 0));
    LIST_EACH (const struct stop, stop, machine->stops)
        if (stop->resumes && stop_index)
            ir_add(out, ir_if(ir_binary(machine->at, "==", stop->number),
                              ir_goto(label_of("resume", stop))));
}

/* A sub-group goes on by itself until its lowest stop is one of the whole group's. */
static void add_vote(const struct machine *machine, struct ir *out)
{
    struct ir *in_group = ir_assign(machine->chosen, ir_helper("clsan_vote", ir_here(), machine->at,
                                                               ir_prefix("&", machine->is_split)));
    in_group = ir_marker(ROLE_BARRIER, NULL, NULL, in_group);
    ir_add(out, ir_list(ir_assign(machine->at, ir_device("CLSAN_END")), ir_label(VOTE)));
    ir_add(out, machine->collectives == BY_GROUP ? in_group
                                                 : ir_helper("CLSAN_SUB_GROUP_VOTE", machine->at,
                                                             machine->chosen, machine->is_split));
    if (machine->collectives != BY_GROUP && machine->collectives & BY_GROUP)
        ir_add(out,
               ir_list(rejoining(BY_SUB_GROUP), ir_if(ir_binary(machine->chosen, "&", 1), in_group),
                       rejoining(BY_SUB_GROUP)));
    ir_add(out, ir_if(ir_binary(machine->chosen, "!=", ir_device("CLSAN_END")), ir_goto(TOP)));
}

void make_machine(struct body *body, int from)
{
    const struct ir *all = body->statements->operands[0];
    struct machine machine = {.body = body,
                              .at = zeroed(body, "at", &uint_type),
                              .chosen = zeroed(body, "chosen", &uint_type),
                              .is_split = zeroed(body, "split", &uint_type),
                              .passed = zeroed(body, "passed", &uint_type)};
    machine.is_guest = body->is_launched
                           ? ir_int(0)
                           : add_variable(body, &uint_type, NULL, ir_in_context("is_guest"));
    struct ir *out = ir_statements(IR_LIST);
    int last = from ? all->slots[from - 1]->last : all->first - 1;
    last += from && token_is(&all->source->unit->tokens.at[last + 1], ";");
    for (int i = from; i < all->count; i++)
        machine.collectives |= all->slots[i]->collectives;
    const struct stop *start = stop_new(&machine, machine.collectives, NULL, true);
    index_markers(body);
    LIST_EACH (struct node, node, body->function->nodes)
        if (node->first > last && (node->kind == NODE_RETURN || target_of_jump(node)))
            note_branch(&machine, node);
    for (int i = from; i < all->count; i++)
        add_stops(&machine, all->slots[i]);

    ir_add(out, ir_slice(all, 0, from, all->first, last));
    ir_add(out,
           ir_helper("CLSAN_START", machine.at, machine.chosen, start->number, machine.is_guest));
    add_dispatch(&machine, out);
    ir_add(out, ir_rewrite(ir_slice(all, from, all->count, last + 1, all->last), visit_return,
                           &machine));
    add_vote(&machine, out);
    if (result_of(body))
        ir_add(out, ir_jump("return", result_of(body)));
    body->statements = out;
}
