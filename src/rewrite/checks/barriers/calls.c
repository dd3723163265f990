/* Calls from one machine to another. All the calls of a function share one, which the whole group
 * makes between its vote and its next steps. */
#include "rewrite/analysis/uniform.h"
#include "rewrite/checks/barriers/machine.h"
#include "rewrite/lower/pointers.h"

struct callee {
    const char *key;
    struct ir *call;   /* whose arguments are variables */
    struct ir *result; /* or NULL */
    struct ir *code;   /* a list, which stands at the first call, where its names are in scope */
    struct list stops;
};

/* No variable can hold an image, a sampler or a pipe. */
static bool is_handle(const struct type *type)
{
    return type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER ||
           (type->kind == TYPE_OTHER && strstr(type->plain->name, "pipe"));
}

static const char *key_of(const struct node *call)
{
    const char *key = arena_format("%p", (const void *)call->function);
    for (int i = 0; i < call->count; i++)
        if (is_handle(call->children[i]->type))
            key = arena_format("%s %s %lld %p", key, shown_text(call->children[i]),
                               call->children[i]->integer, (const void *)call->children[i]->handle);
    return key;
}

/* After the function's own arguments come the context, provenances and init masks: see lower_call.
 * Only the masks have a type. */
static struct callee *callee_new(struct body *body, const struct node *node, const struct ir *call)
{
    struct callee *callee =
        NEW_WITH(struct callee, key_of(node), ir_new(IR_CALL, call->text, 0, NULL),
                 .code = ir_statements(IR_LIST));
    for (int i = 0; i < call->count; i++) {
        const struct variable *parameter =
            i < node->count ? node->function->parameters.items[i] : NULL;
        const struct type *type = parameter ? parameter->type : call->operands[i]->type;
        if (i == node->count || (parameter && is_handle(type)))
            ir_add(callee->call, call->operands[i]);
        else
            ir_add(callee->call,
                   type ? own_variable(body, type) : add_provenance(body, ir_device("CLSAN_NULL")));
    }
    callee->result = node->type->kind == TYPE_VOID ? NULL : own_variable(body, node->type);
    return callee;
}

/* The place of the provenance that a pointer is returned with, or -1. */
static int result_index(const struct node *node)
{
    int index = node->count + 1;
    LIST_EACH (const struct variable, parameter, node->function->parameters)
        index += has_provenance(parameter->type);
    return node->type->kind == TYPE_POINTER ? index : -1;
}

static const char *label_of(size_t index)
{
    return arena_format(OURS "callee%zu", index);
}

void hoist_machine_call(struct machine *machine, struct node *node, struct ir *out)
{
    struct ir *marker = marker_of(machine->body, node, ROLE_CALL), *written = marker->details;
    struct callee *callee = NULL;
    LIST_EACH (struct callee, known, machine->callees)
        callee = strcmp(known->key, key_of(node)) == 0 ? known : callee;
    if (!callee)
        list_add(&machine->callees, callee = callee_new(machine->body, node, written));
    struct ir *const *shared = callee->call->operands;
    for (int i = 0; i < written->count; i++) {
        if (shared[i]->kind == IR_VARIABLE)
            ir_add(out, ir_assign(shared[i], written->operands[i]));
        else if (i > node->count && i != result_index(node))
            ir_add(out, ir_helper("clsan_copy", shared[i], written->operands[i]));
    }
    list_add(&callee->stops, add_stop(machine, node->function->collectives, node,
                                      callee->stops.count ? NULL : callee->code, out));
    if (result_index(node) >= 0)
        ir_add(out, ir_helper("clsan_copy", written->operands[result_index(node)],
                              shared[result_index(node)]));

    /* Other passes have put code around the call that must follow it at once. */
    *written = *(callee->result ? ir_sequence(callee->result) : ir_nothing());
    struct ir *value = callee->result ? temporary(node->type) : NULL,
              *rest = exchange(marker, value ? value : ir_nothing());
    ir_add(out, value ? ir_assign(value, rest) : rest);
}

void add_calls(const struct machine *machine, struct ir *out)
{
    struct ir *is_guest = ir_in_context("is_guest");
    LIST_EACH (const struct callee, callee, machine->callees) {
        const char *back = arena_format("%s_done", label_of(callee_index));
        struct ir *is_chosen = ir_int(0);
        ir_add(callee->code, ir_label(label_of(callee_index)));
        LIST_EACH (const struct stop, stop, callee->stops) {
            struct ir *is_this = ir_binary(machine->chosen, "==", stop->number);
            ir_add(callee->code, ir_if(is_this, blaming(machine, stop)));
            is_chosen = ir_binary(is_chosen, "|", is_this);
        }
        struct ir *calls = ir_and(is_chosen, ir_binary(machine->at, "==", machine->chosen));
        struct ir *made = callee->result ? ir_assign(callee->result, callee->call) : callee->call;
        ir_add(callee->code, ir_if(ir_binary(ir_device("CLSAN_ALWAYS_CALLS"), "||", is_chosen),
                                   ir_list(ir_assign(is_guest, ir_prefix("!", calls)), made,
                                           ir_assign(is_guest, 0))));
        ir_add(callee->code, ir_goto(back));
        ir_add(out, ir_list(ir_goto(label_of(callee_index)), ir_label(back)));
    }
}
