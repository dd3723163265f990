/* Names the object that a record is about. */
#include "layer/wording/wording.h"

struct subject subject_of(const struct fault *fault)
{
    const struct launch *launch = fault->launch;
    const json_t *manifest = launch->plan.twin->described;
    const unsigned object = fault->record->object & CLSAN_OBJECT_MASK;
    const unsigned part = fault->record->object >> CLSAN_PART_SHIFT;
    const unsigned first_variable = (unsigned)integer_at(manifest, "first_variable");
    struct subject subject = {.is_part = part};
    if (object >= first_variable) {
        subject.declared =
            json_array_get(json_object_get(manifest, "variables"), object - first_variable);
    } else if (object >= CLSAN_FIRST_ARGUMENT &&
               object - CLSAN_FIRST_ARGUMENT < launch->plan.kernel->count) {
        subject.bound = &launch->plan.arguments[object - CLSAN_FIRST_ARGUMENT];
        subject.declared =
            json_array_get(twin_arguments(launch->plan.twin, launch->plan.kernel->name.bytes),
                           object - CLSAN_FIRST_ARGUMENT);
    }
    const char *part_name =
        json_string_value(json_array_get(json_object_get(manifest, "parts"), part - 1));
    if (part_name || subject.declared)
        text_format(&subject.name, "`%s`",
                    part_name ? part_name : string_at(subject.declared, "name"));
    else
        text_add(&subject.name, object == CLSAN_SVM ? "an SVM allocation" : "the nearest object");
    return subject;
}

static void introduce_memory(json_t *finding, const char *name, const struct launch_argument *bound)
{
    const struct memory_facts *facts = &bound->facts;
    const struct stack *made = bound->memory ? &bound->memory->object.made : NULL;
    const char *ending = made ? ", made at" : "";
    if (facts->type != CL_MEM_OBJECT_BUFFER)
        finding_add_note(finding, made, "`%s` is an image%s", name, ending);
    else if (facts->is_part)
        finding_add_note(finding, made,
                         "`%s` is a sub-buffer of %zu byte%s, from byte %zu of its buffer%s", name,
                         facts->size, plural(facts->size), facts->offset, ending);
    else
        finding_add_note(finding, made, "`%s` is a buffer of %zu byte%s%s", name, facts->size,
                         plural(facts->size), ending);
}

void introduce(json_t *finding, const struct fault *fault, const struct subject *subject)
{
    const char *name = string_at(subject->declared, "name");
    const char *space = string_at(subject->declared, "space");
    const struct launch_argument *bound = subject->bound;
    HELD struct allocation *allocation =
        (fault->record->object & CLSAN_OBJECT_MASK) == CLSAN_SVM && fault->kind < CLSAN_RACE
            ? svm_find(fault->record->base)
            : NULL;
    if (allocation)
        finding_add_note(finding, &allocation->object.made,
                         "the allocation has %zu byte%s, and was made at", allocation->size,
                         plural(allocation->size));
    else if (bound && bound->allocation)
        finding_add_note(finding, &bound->allocation->object.made,
                         "`%s` points into an SVM allocation of %zu byte%s, made at", name,
                         bound->allocation->size, plural(bound->allocation->size));
    else if (bound && bound->facts.type)
        introduce_memory(finding, name, bound);
    else if (bound && strcmp(space, "local") == 0)
        finding_add_note(finding, NULL,
                         "`%s` is %llu byte%s of local memory, as given to clSetKernelArg", name,
                         (unsigned long long)bound->word, plural(bound->word));
    else if (!bound && *string_at(subject->declared, "declared"))
        finding_add_note(finding, NULL, "`%s` is in %s memory, declared at %s", name, space,
                         string_at(subject->declared, "declared"));
}
