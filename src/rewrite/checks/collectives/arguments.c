/* The arguments of collectives: those that all work-items must give alike, and the number of the
 * work-item that a broadcast takes its value from. */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/collectives/collectives.h"
#include "rewrite/checks/passes.h"
#include "rewrite/lower/access.h"

struct ir *agreeing(struct body *body, struct node *call, const char *what, const char *hint,
                    struct ir *digest)
{
    const bool is_of_group = collective_of(call) == BY_GROUP;
    const struct fault_message message = {
        "barrier-divergence",
        "17",
        .severity = SEVERITY_ERROR,
        .group = GROUP_SYNC,
        .text = arena_format("calls `{operation}` with %s between the work-items of a %s", what,
                             is_of_group ? "group" : "sub-group"),
        .label = "all must give the same here",
        .hint = hint};
    const unsigned site =
        add_site(body->twin, call, &message, 1, (struct site){.operation = call->name});
    if (!is_of_group)
        return ir_helper("CLSAN_AGREE_IN_SUB_GROUP", ir_here(), site, digest);
    body->twin->has_votes = true;
    return ir_sequence(ir_helper("clsan_agree", ir_here(), site, digest),
                       ir_marker(ROLE_BARRIER, call, NULL, ir_helper("clsan_meet", ir_here())));
}

static struct ir *digest_with(struct ir *digest, struct ir *value, const struct type *type)
{
    return ir_helper("clsan_mix", digest,
                     type->kind == TYPE_POINTER ? ir_address(value) : ir_cast(&ulong_type, value));
}

/* Of the repeatable `operands` from `first` to before `end`, or NULL if none of them can differ. */
static struct ir *digest_of(const struct body *body, const struct node *call,
                            struct ir *const *operands, int first, int end)
{
    struct ir *digest = NULL;
    for (int i = first; i < end; i++)
        if (body->twin->program->checks & GROUP_SYNC &&
            splits(call->children[i]->variation, collective_of(call)))
            digest = digest_with(digest ? digest : ir_int(0), operands[i], call->children[i]->type);
    return digest;
}

/* A number past the end is taken as 0. */
static struct ir *checked_source(struct body *body, const struct node *call, int axis,
                                 struct ir *id)
{
    const bool is_of_group = collective_of(call) == BY_GROUP;
    const struct fault_message message = {
        "out-of-bounds",
        "18",
        .severity = SEVERITY_ERROR,
        .group = GROUP_BOUNDS,
        .text = arena_format("calls `{operation}` for work-item {0} of a %s that has {1}%s",
                             is_of_group ? "group" : "sub-group",
                             call->count > 2 ? " along that axis" : ""),
        .label = "there is no such work-item",
        .hint = is_of_group
                    ? "keep the number below get_local_size()"
                    : "sub-groups differ in size between devices, and a group's last may be "
                      "smaller; keep the number below get_sub_group_size()"};
    const struct site facts = {.operation = call->name,
                               .value_types = {VALUE_UNSIGNED, VALUE_UNSIGNED}};
    struct ir *size = is_of_group ? ir_new(IR_CALL, "get_local_size", OPERANDS(axis))
                                  : ir_new(IR_CALL, "get_sub_group_size", 0, NULL);
    return ir_cast(id->type, ir_helper("clsan_broadcast_source", ir_here(),
                                       add_site(body->twin, call, &message, 1, facts), id, size));
}

static struct ir *checked_call(struct body *body, struct ir *ir)
{
    struct node *call = ir->source;
    const bool broadcasts = calls_builtin(call, "work_group_broadcast sub_group_broadcast");
    struct ir *steps = ir_steps();
    if (!broadcasts && !digest_of(body, call, ir->operands, 0, call->count))
        return ir;
    for (int i = 0; i < ir->count; i++)
        ir->operands[i] = evaluate(steps, ir->operands[i]);
    struct ir *digest = digest_of(body, call, ir->operands, broadcasts, call->count);
    if (digest)
        ir_add(steps,
               broadcasts
                   ? agreeing(body, call, "a work-item's number that differs",
                              "a broadcast hands one work-item's value to all; to give each "
                              "another's, use local memory or a shuffle",
                              digest)
                   : agreeing(body, call, "flags that differ",
                              "give the flags of all the memory that any of them shares", digest));
    for (int i = 1; broadcasts && i < ir->count; i++)
        ir->operands[i] = checked_source(body, call, i - 1, ir->operands[i]);
    return ir_then(steps, ir);
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct node *call = written_as(ir, NODE_CALL);
    const struct access *access = is_marker(ir, ROLE_ACCESS) ? ir->details : NULL;
    if (call && calls_builtin(call, "work_group_broadcast sub_group_broadcast barrier "
                                    "work_group_barrier sub_group_barrier"))
        return checked_call(body, ir);
    struct ir *digest =
        access && access->kind == ACCESS_COPY
            ? digest_of(body, access->node, access->call->operands, 0, access->call->count - 1)
            : NULL;
    return digest ? ir_sequence(agreeing(body, access->node, "arguments that differ",
                                         "the group makes one copy together; give all of it the "
                                         "start and the length of the whole block",
                                         digest),
                                ir)
                  : ir;
}

const struct pass arguments_pass = {.visit = visit};
