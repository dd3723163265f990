/* The events of asynchronous copies. A driver's event_t can be neither read nor compared, so in a
 * twin it is a number. The work-items share out a copy's elements at once, and a wait is a barrier.
 * The copy counts as running until its number is waited for. */
#include "rewrite/checks/collectives/collectives.h"
#include "rewrite/checks/passes.h"
#include "rewrite/lower/access.h"

#define EVENT_FAULT "barrier-divergence", .group = GROUP_SYNC

static const struct fault_message of_copy[] = {
    {EVENT_FAULT, .key = "19", .severity = SEVERITY_ERROR,
     .text = "ends without waiting for the copy of `{operation}`",
     .label = "no wait_group_events is given this copy's event",
     .hint =
         "call wait_group_events on each copy's event before the kernel ends; else the copy may "
         "never be made"}};

static const struct fault_message of_wait[] = {
    {EVENT_FAULT, .key = "20", .severity = SEVERITY_WARNING,
     .text = "gives `{operation}` an event that no running copy has",
     .label = "this event was waited for before, or never set",
     .hint = "wait_group_events releases its events; wait once for each, and give 0 to a copy that "
             "is to start a new one"}};

static bool is_copy(const struct node *node)
{
    return calls_family(node, "async_work_group_") && node->count && node->type->kind == TYPE_OTHER;
}

/* The sites of all copies come first, in the order of the program's nodes. */
static size_t index_of(const struct program *program, const struct node *copy)
{
    size_t index = 0;
    LIST_EACH (const struct node, node, program->nodes) {
        if (node == copy)
            break;
        index += is_copy(node);
    }
    return index;
}

/* Puts `made` in the place of `call`, with the event's number as its value. Gives the step that
 * must come before all its checks. */
static struct ir *numbering(struct body *body, const struct node *node, struct ir *call,
                            struct ir *made)
{
    struct ir *steps = ir_steps();
    struct ir *number =
        keep(steps, &uint_type,
             ir_helper("clsan_begin_copy", ir_here(),
                       ADD_SITE(body, node, of_wait, .operation = node->name),
                       index_of(body->twin->program, node), call->operands[call->count - 1]));
    *call = *ir_sequence(made, ir_cast(node->type, number));
    return steps;
}

/* A vector of three is copied as one of four. */
static struct ir *shared_out(struct body *body, const struct access *to)
{
    const struct access *from = to->second;
    const struct type *type = to->element->plain;
    const char *element = type->length == 3 ? arena_format("%s4", type->element->name) : type->name;
    const char *helper = name_for_type(arena_format("clsan_copy_%s", space_word(to->space)), type);
    const struct type *into = pointer_into(to->space, named_type(element)),
                      *out_of = pointer_into(from->space, named_type(element));
    enable_type(body->twin, type);
    INSTANTIATE(body->twin, "CLSAN_SHARE_OUT", helper, ir_type(into), ir_type(out_of));
    return ir_helper(helper, to->count, ir_cast(into, to->pointer.value), to->stride,
                     ir_cast(out_of, from->pointer.value), from->stride);
}

/* A copy of an extension is left to the driver, and waited for at once. */
static struct ir *by_driver(struct body *body, const struct ir *call)
{
    struct ir *real = ir_new(IR_CALL, call->text, call->count, call->operands),
              *event = add_variable(body, named_type(device_name("clsan_real_event")), NULL, NULL);
    real->operands[real->count - 1] = ir_int(0);
    return ir_sequence(ir_assign(event, real),
                       ir_new(IR_CALL, "wait_group_events", OPERANDS(1, ir_prefix("&", event))));
}

static void follow_wait(struct body *body, const struct access *list)
{
    struct node *node = list->node;
    struct ir *events =
        ir_cast(pointer_into(SPACE_PRIVATE, named_type("size_t")), list->pointer.value);
    struct ir *meeting =
        body->twin->program->checks & GROUP_SYNC
            ? agreeing(body, node, "events that differ",
                       "each work-item waits for all the copies that any of them needs; give all "
                       "the same list",
                       ir_helper("clsan_digest_events", list->count, events))
            : ir_marker(ROLE_BARRIER, node, NULL, ir_device("CLSAN_WAIT"));
    *list->call =
        *ir_sequence(meeting, ir_helper("clsan_wait_for", ir_here(),
                                        ADD_SITE(body, node, of_wait, .operation = node->name),
                                        list->count, events));
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct access *access = is_marker(ir, ROLE_ACCESS) ? ir->details : NULL;
    const struct node *node = written_as(ir, NODE_CALL);
    if (access && access->kind == ACCESS_WAIT)
        follow_wait(body, access);
    if (access && access->kind == ACCESS_COPY)
        return ir_then(numbering(body, access->node, access->call, shared_out(body, access)), ir);
    if (!node || !is_copy(node))
        return ir;
    struct ir *call = ir_new(IR_CALL, node->name, ir->count, ir->operands);
    return ir_then(numbering(body, node, call, by_driver(body, call)), call);
}

static void begin(struct twin *twin)
{
    const size_t count = index_of(twin->program, NULL);
    define_macro(twin, "CLSAN_FIRST_COPY_SITE", ir_int((long long)twin->manifest.sites.count));
    define_macro(twin, "CLSAN_COPY_SITES", ir_int((long long)count + !count));
    LIST_EACH (const struct node, node, twin->program->nodes) {
        if (is_copy(node))
            add_site(twin, node, of_copy, 1, (struct site){.operation = node->name});
        twin->has_events |= is_copy(node) || calls_builtin(node, "wait_group_events");
    }
}

static void begin_launch(struct body *body)
{
    if (body->twin->has_events)
        ir_add(body->start, ir_helper("clsan_begin_copies", ir_here()));
}

const struct pass events_pass = {.begin = begin, .begin_launch = begin_launch, .visit = visit};
