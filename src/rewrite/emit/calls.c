#include "rewrite/emit/calls.h"

#include "rewrite/analysis/provenance.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/builtins/builtins.h"
#include "rewrite/emit/expression.h"
#include "rewrite/emit/headers.h"
#include "rewrite/emit/marks.h"
#include "rewrite/emit/pointers.h"

#include <string.h>

/* A sleeper evaluates no argument. */
static const char *own_call(struct frame *frame, const struct node *call, const char *result)
{
    const struct function *function = call->function;
    const bool may_sleep = frame->may_sleep;
    struct text text = {0}, extras = {0};
    if (function->parameters.count != (size_t)call->count)
        give_up("`%s` is called with the wrong number of arguments", function->name);
    frame->may_sleep = false;
    text_format(&text, "%s(", called_name(function));
    LIST_EACH (const struct variable, parameter, function->parameters) {
        struct node *argument = call->children[parameter_index];
        struct text steps = {0};
        const char *value;
        if (parameter->type->kind == TYPE_POINTER) {
            const struct pointer pointer = pointer_of(frame, &steps, argument);
            value = sequence(&steps, pointer.text);
            text_format(&extras, ", %s", pointer.origin);
        } else if (is_tracked(parameter->type)) {
            text_format(&text, "%s, ", written(frame->unit, argument));
            text_format(&extras, ", %s", opaque_origin(frame, argument));
            continue;
        } else if (parameter->taint) {
            const struct carried carried = carry(frame, &steps, argument);
            value = sequence(&steps, carried.text);
            add_code(&extras, may_sleep ? ", $here->asleep ? 0 : %s" : ", %s", carried.mark);
        } else {
            value = value_of(frame, argument);
        }
        if (may_sleep && parameter->type->kind == TYPE_RECORD)
            value = code("$here->asleep ? %s : %s", zeroed(frame, "zero", parameter->type), value);
        else if (may_sleep)
            value = cast(parameter->type, code("$here->asleep ? %s : %s",
                                               zeroed(frame, "zero", parameter->type), value));
        text_format(&text, "%s, ", value);
    }
    add_code(&text, "$here%s", arena_keep(&extras).bytes);
    if (function->result->kind == TYPE_POINTER)
        text_format(&text, ", %s", result ? result : temporary_origin(frame));
    text_add(&text, ")");
    return arena_keep(&text).bytes;
}

const char *note_barrier(struct frame *frame, const struct node *call)
{
    long long fences = -1;
    constant_value(call->children[0], &fences);
    frame->twin->has_sub_groups |= !is_group_call(call);
    if (is_group_call(call))
        json_array_append_new(frame->twin->barriers,
                              json_pack("{si sI}", "site",
                                        add_site(frame->twin, frame->unit, call, json_object()),
                                        "fences", fences));
    return written(frame->unit, call->children[0]);
}

static const char *checked_barrier(struct frame *frame, struct node *call)
{
    struct node *fences = call->children[0];
    struct text steps = {0}, text = {0};
    note_barrier(frame, call);
    fences->settled = code("@FENCES(%s, %d)", settle(frame, &steps, fences), is_group_call(call));
    splice(frame, call, &text);
    fences->settled = NULL;
    return sequence(&steps, arena_keep(&text).bytes);
}

static const char *printing(struct frame *frame, struct node *call)
{
    struct text text = {0};
    const bool kept_literals = frame->keeps_literals;
    frame->keeps_literals = true;
    splice(frame, call, &text);
    frame->keeps_literals = kept_literals;
    return arena_keep(&text).bytes;
}

/* Whether a built-in that no family claims may touch memory. */
static bool is_unknown_access(const struct node *call)
{
    if (word_in(call->name,
                "prefetch get_fence to_global to_local to_private __builtin_prefetch") ||
        starts_with(call->name, "as_") || starts_with(call->name, "get_image_"))
        return false;
    for (int i = 0; i < call->count; i++)
        if (is_tracked(call->children[i]->type))
            return true;
    return false;
}

const char *checked_call(struct frame *frame, struct node *call, const char *result)
{
    static const char *(*const families[])(struct frame *, struct node *) = {
        checked_vector_access, checked_second_result, checked_atomic,
        checked_copy,          checked_wait,          checked_image_access};
    if (call->function)
        return own_call(frame, call, result);
    if (strcmp(call->name, "printf") == 0)
        return printing(frame, call);
    if (calls_builtin(call, "barrier work_group_barrier sub_group_barrier") && call->count &&
        watched_among(frame->twin->program, 1))
        return checked_barrier(frame, call);
    if (!is_unknown_access(call))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *checked = families[i](frame, call);
        if (checked)
            return checked;
    }
    add_gap(frame->twin, frame->unit, call, code("a call of `%s`", call->name));
    for (int i = 0; i < call->count; i++)
        if (call->children[i]->type->kind == TYPE_POINTER)
            note_opaque(frame->twin, targets_of(frame->twin->program, call->children[i]));
    return NULL;
}
