/* Makes a tracing twin, which records what chosen work-items do: each statement, call, load and
 * store. It checks nothing itself. See device/trace.h for the record, and trace/ for its reader. */
#include "device/trace.h"
#include "rewrite/checks/passes.h"
#include "rewrite/checks/trace/events.h"
#include "rewrite/checks/trace/tables.h"

static unsigned entry_of(const struct body *body)
{
    return body->twin->manifest.functions.rows[body->function->index].entry;
}

static long long local_objects(const struct program *program)
{
    long long count = 0;
    LIST_EACH (const struct variable, variable, program->variables)
        count +=
            variable->type->space == SPACE_LOCAL ||
            (variable->function == program->kernel && variable->is_parameter &&
             variable->type->kind == TYPE_POINTER && variable->type->element->space == SPACE_LOCAL);
    return count;
}

static unsigned file_object_number(const struct program *program, const struct variable *wanted)
{
    unsigned number = 0;
    LIST_EACH (const struct variable, variable, program->variables) {
        if (variable == wanted)
            break;
        number += !variable->function;
    }
    return number;
}

static void begin(struct twin *twin)
{
    describe_program(twin);
    define_macro(twin, "CLSAN_LOCAL_OBJECTS", ir_int(local_objects(twin->program) + 1));
    define_macro(twin, "CLSAN_FILE_OBJECTS", ir_int(file_object_number(twin->program, NULL) + 1));
}

static bool is_named_in(const struct variable *variable, const struct function *function)
{
    LIST_EACH (const struct node, use, variable->uses)
        if (use->owner == function)
            return true;
    return false;
}

/* A variable at file scope is recorded by the first function that names it. */
static void enter(struct body *body, struct ir *call)
{
    const struct function *function = body->function;
    const struct program *program = body->twin->program;
    index_markers(body);
    ir_add(body->prologue, event_at(entry_of(body), CLSAN_EVENT_ENTER, call, ir_int(0)));
    LIST_EACH (const struct variable, parameter, function->parameters) {
        if (!is_traceable(parameter))
            continue;
        if (body->is_launched && function == program->kernel &&
            parameter->type->kind == TYPE_POINTER)
            trace_argument(body, body->prologue, parameter);
        trace_variable(body, body->prologue, parameter, ir_name(parameter->name),
                       ir_int(parameter->type->size));
    }
    LIST_EACH (const struct variable, variable, program->variables)
        if (!variable->function && variable->unit == function->definition->unit &&
            variable->token >= 0 && variable->token < function->definition->first &&
            is_traceable(variable) && is_named_in(variable, function))
            trace_variable(body, body->prologue, variable, ir_name(variable->name),
                           ir_helper("clsan_unseen_bytes", ir_here(),
                                     file_object_number(program, variable), variable->type->size));
}

static void begin_launch(struct body *body)
{
    struct ir *tracer = add_variable(body, device_type("clsan_tracer"), NULL, NULL);
    ir_add(body->parameters, declared(pointer_into(SPACE_GLOBAL, named_type("uchar")),
                                      device_name("clsan_trace_buffer")));
    ir_add(body->start, ir_helper("clsan_begin_trace", ir_here(), ir_prefix("&", tracer),
                                  ir_device("clsan_trace_buffer")));
    enter(body, ir_int(NO_INDEX));
}

static void begin_call(struct body *body)
{
    ir_add(body->parameters, declared(&uint_type, device_name("clsan_call")));
    enter(body, ir_device("clsan_call"));
}

static struct ir *traced_comparison(struct body *body, struct ir *ir)
{
    struct ir *steps = ir_steps();
    for (int i = 0; i < ir->count; i++)
        ir->operands[i] = keep(steps, ir->slots[i]->type, ir->operands[i]);
    ir_add(steps, event_at(add_point(body->twin, ir->source, NO_INDEX, SPACE_PRIVATE),
                           CLSAN_EVENT_COMPARE, ir->operands[0], ir->operands[1]));
    return ir_then(steps, ir);
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    if (is_marker(ir, ROLE_CALL)) {
        const unsigned point = add_point(body->twin, ir->source, NO_INDEX, SPACE_PRIVATE);
        ir_add(ir->details, ir_typed(&uint_type, ir_int(point)));
    } else if (ir->kind == IR_MARKER && ir->source) {
        trace_memory(body, ir);
    } else if (written_as(ir, NODE_STATEMENT)) {
        trace_statement(body, ir);
    } else if (written_as(ir, NODE_RETURN) && ir->count &&
               body->function->result->kind != TYPE_VOID) {
        struct ir *steps = ir_steps(),
                  *result = keep(steps, body->function->result, ir->operands[0]);
        trace_result(body, steps, ir->source, result);
        ir->operands[0] = ir_then(steps, result);
    } else if (written_as(ir, NODE_BINARY) && is_traced_comparison(ir->source)) {
        return traced_comparison(body, ir);
    }
    return ir;
}

const struct pass trace_pass = {REWRITE_TRACES, begin, begin_launch, begin_call, visit, NULL, NULL};

/* Once the barriers are where they will stay, each is followed by a look at local memory. */
static struct ir *visit_barrier(struct body *body, struct ir *ir)
{
    const struct node *call = written_as(ir, NODE_CALL);
    const bool is_made = is_marker(ir, ROLE_BARRIER) && ir->operands[0]->kind != IR_CAST &&
                         (!ir->source || calls_builtin(ir->source, "wait_group_events"));
    if (!local_objects(body->twin->program) ||
        (!is_made && !(call && calls_builtin(call, "barrier work_group_barrier"))))
        return ir;
    const unsigned point = add_point(body->twin, body->function->body, NO_INDEX, SPACE_LOCAL);
    return ir_sequence(ir, ir_helper("CLSAN_TRACE_BARRIER", point));
}

const struct pass traced_barriers_pass = {REWRITE_TRACES, .visit = visit_barrier};

static void choose_fault_hook(struct twin *twin)
{
    define_macro(twin, "CLSAN_ON_FAULT",
                 ir_device(twin->program->checks & REWRITE_TRACES ? "clsan_log_fault"
                                                                  : "CLSAN_LOG_NO_FAULT"));
}

const struct pass fault_hook_pass = {.begin = choose_fault_hook};
