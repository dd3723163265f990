#include "trace/explain.h"

#include "finding/finding.h"
#include "protocol/stacks.h"
#include "trace/guards.h"

#define CAPTURE_ADVICE "; --capture will get them"

static json_t *stack_at(const struct trace *trace, uint32_t frame, const json_t *mark)
{
    const struct manifest *manifest = trace->manifest;
    json_t *stack = json_deep_copy(json_object_get(mark, "frames"));
    for (const struct trace_frame *at = &trace->frames[frame]; at->parent != NO_INDEX;
         at = &trace->frames[at->parent])
        add_frames(stack, manifest, trace->frames[at->parent].function,
                   &manifest->points.rows[at->call].place);
    return stack;
}

/* The first cause in a set is enough. */
static void add_cause(struct text *out, const struct manifest *manifest, uint64_t causes)
{
    const unsigned argument = (unsigned)__builtin_ctzll(causes);
    if (causes & DEPENDS_ON_ARGUMENTS && argument < manifest->objects.count)
        text_format(out, "`%s` may have changed since the launch began",
                    manifest->objects.rows[argument].name);
    else if (causes & DEPENDS_ON_GROUPS)
        text_add(out, "the driver chose the size of the work-groups");
    else if (causes & (DEPENDS_ON_LOCAL | DEPENDS_ON_UNSET))
        text_add(out, "they may come from a race or from unset memory");
    else if (causes & DEPENDS_ON_CHANCE)
        text_add(out, "they may differ from run to run");
    else
        text_add(out, "the work-item came here more than once");
}

bool explain_fault(const struct trace *trace, const json_t *mark, uint64_t doubtful, json_t *found)
{
    struct slice slice = {.trace = trace, .doubtful = doubtful};
    SCOPED struct text hint = {0}, cause = {0};
    if (!find_occurrence(trace, mark, &slice.at)) {
        finding_add_note(found, NULL,
                         "its values are not known: the fault did not come again when clsan "
                         "repeated the launch" CAPTURE_ADVICE);
        return false;
    }
    if (slice.at.has_only_stack)
        json_object_set_new(found, "kernel_stack", stack_at(trace, slice.at.frame, mark));
    take_slice(&slice, strcmp(string_at(mark, "kind"), "data-race") == 0);
    examine_guards(&slice, mark, &hint);
    if (json_array_size(slice.values))
        json_object_set(found, "values", slice.values);
    if (hint.length)
        finding_set(found, "hint", "%s", text_string(&hint));
    if (slice.left_out) {
        const uint64_t control = trace->manifest->nodes.rows[slice.at.node].control & doubtful;
        add_cause(&cause, trace->manifest,
                  slice.left_out | (slice.left_out == DEPENDS_ON_ROUND ? control : 0));
        finding_add_note(found, NULL, "some values are left out: %s" CAPTURE_ADVICE,
                         text_string(&cause));
    }
    slice_free(&slice);
    return true;
}
