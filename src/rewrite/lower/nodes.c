/* Lowers statements and expressions. */
#include "rewrite/lower/access.h"
#include "rewrite/lower/lower.h"

const char *called_name(const struct function *function)
{
    return function->definition->is_kernel || function->has_unevaluated_calls
               ? arena_format(OURS "called_%s", function->name)
               : function->name;
}

static struct ir *pointer_value(struct body *body, struct node *node)
{
    struct ir *steps = ir_steps();
    return ir_then(steps, lower_pointer(body, steps, node).value);
}

struct ir *lower_call(struct body *body, struct node *node, struct ir *result)
{
    const struct function *function = node->function;
    struct ir *call = ir_new(IR_CALL, called_name(function), 0, NULL);
    struct list provenances = {0};
    if (function->parameters.count != (size_t)node->count)
        give_up("`%s` is called with the wrong number of arguments", function->name);
    LIST_EACH (const struct variable, parameter, function->parameters) {
        struct node *argument = node->children[parameter_index];
        if (parameter->type->kind == TYPE_POINTER) {
            struct ir *steps = ir_steps();
            const struct pointer pointer = lower_pointer(body, steps, argument);
            ir_add(call, ir_then(steps, pointer.value));
            list_add(&provenances, pointer.provenance);
        } else if (has_provenance(parameter->type)) {
            ir_add(call, ir_source(argument));
            list_add(&provenances, handle_provenance(body, argument));
        } else {
            ir_add(call, lower(body, argument));
        }
    }
    ir_add(call, ir_here());
    LIST_EACH (struct ir, provenance, provenances)
        ir_add(call, provenance);
    if (function->result->kind == TYPE_POINTER)
        ir_add(call, result ? result : temporary_provenance());
    return ir_marker(ROLE_CALL, node, call, call);
}

/* The node as it was written, from child `from` on with its children lowered. */
static struct ir *with_children(struct body *body, struct ir *source, int from)
{
    for (int i = from; i < source->source->count; i++)
        ir_add(source, lower(body, source->source->children[i]));
    return source;
}

/* A declarator or a `return` that hands a pointer's provenance on. Its value may be in braces. */
static struct ir *handing_on(struct body *body, struct node *node, struct ir *provenance)
{
    struct ir *source = ir_source(node), *steps = ir_steps();
    if (!node->count)
        return source;
    if (node->children[0]->form == FORM_INITIALIZERS) {
        ir_add(source, handing_on(body, node->children[0], provenance));
    } else {
        const struct pointer pointer = lower_pointer(body, steps, node->children[0]);
        ir_add(steps, ir_helper("clsan_copy", provenance, pointer.provenance));
        ir_add(source, ir_then(steps, pointer.value));
    }
    return with_children(body, source, 1);
}

/* The strings that printf takes must stay literals. */
static bool is_in_printf(const struct node *node)
{
    while (node && !calls_builtin(node, "printf"))
        node = node->parent;
    return node;
}

/* An operand of assembly may have to be an lvalue or a constant, and then stays as written. */
static struct ir *with_inputs(struct body *body, struct node *assembly)
{
    struct ir *source = ir_source(assembly);
    for (int i = 0; i < assembly->count; i++) {
        struct node *operand = assembly->children[i];
        ir_add(source, is_in_place(operand) || operand->is_constant ? ir_source(operand)
                                                                    : lower(body, operand));
    }
    return source;
}

/* What takes the place of a node, or NULL if only its children change. */
static struct ir *replacement_for(struct body *body, struct node *node)
{
    switch (node->kind) {
    case NODE_DECLARATION:
        return node->count && keeps_provenance(node->variable)
                   ? handing_on(body, node, provenance_of(body, node->variable))
                   : NULL;
    case NODE_RETURN:
        return body->function->result->kind == TYPE_POINTER
                   ? handing_on(body, node, ir_device("clsan_result"))
                   : NULL;
    case NODE_ASSEMBLY:
        return with_inputs(body, node);
    case NODE_STATEMENT:
        return node->form == FORM_DECLARATIONS
                   ? with_pointees_listed(body, node, with_children(body, ir_source(node), 0))
                   : NULL;
    case NODE_ADDRESS:
    case NODE_DECAY:
        /* Where no pointer is ever looked up, an object need not be listed. */
        if (!node->has_effect && (!body->twin->program->lost_spaces || is_in_printf(node)))
            return ir_source(node);
        return pointer_value(body, node);
    case NODE_ASSIGN:
    case NODE_STEP:
        return sets_provenance(node) ? pointer_value(body, node) : lower_update(body, node);
    case NODE_CALL:
        return node->function ? lower_call(body, node, NULL) : lower_builtin(body, node);
    default:
        if (node->kind == NODE_PARENTHESES && node->taint)
            return NULL;
        return node->has_effect && (is_lvalue(node) || node->kind == NODE_LANE)
                   ? lower_load(body, node)
                   : NULL;
    }
}

struct ir *lower(struct body *body, struct node *node)
{
    struct ir *ir = replacement_for(body, node);
    return ir_marker(ROLE_NODE, node, NULL, ir ? ir : with_children(body, ir_source(node), 0));
}

struct ir *lower_value(struct body *body, struct ir *steps, struct node *node)
{
    return evaluate(steps, lower(body, node));
}
