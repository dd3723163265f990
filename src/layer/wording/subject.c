/* Names the object that a record is about. */
#include "layer/wording/checks.h"

struct subject subject_of(const struct fault *fault)
{
    const struct manifest *manifest = fault->manifest;
    const struct parameter *parameter = fault->argument.parameter;
    const unsigned object = fault->record->object & CLSAN_OBJECT_MASK;
    const unsigned part = (fault->record->object >> CLSAN_PART_SHIFT) - 1,
                   index = object - manifest->facts.first_variable;
    struct subject subject = {.space = parameter ? parameter->space : SPACES, .is_named = true};
    const char *name = parameter ? parameter->name : NULL;
    if (index < manifest->variables.count) {
        subject.variable = &manifest->variables.rows[index];
        subject.space = subject.variable->space;
        name = subject.variable->name;
    }
    if (part < manifest->parts.count)
        name = manifest->parts.rows[part].name;
    if (name)
        text_format(&subject.name, "`%s`", name);
    else
        text_add(&subject.name, object == CLSAN_SVM ? "an SVM allocation" : "the nearest object");
    return subject;
}

static void introduce_argument(json_t *finding, const struct faulty_argument *argument)
{
    const char *name = argument->parameter->name;
    const struct memory_facts *facts = &argument->facts;
    const struct allocation *allocation = argument->allocation;
    const struct stack *made = argument->memory ? &argument->memory->object.made : NULL;
    const char *ending = made ? ", made at" : "";
    if (introduce_block(finding, name, &facts->annotations))
        return;
    if (allocation)
        finding_add_note(
            finding, &allocation->object.made, "`%s` points into %s of %zu byte%s, made at", name,
            allocation->kind == ALLOCATION_SVM ? "an SVM allocation" : "unified shared memory",
            allocation->size, plural(allocation->size));
    else if (facts->type && facts->type != CL_MEM_OBJECT_BUFFER)
        finding_add_note(finding, made, "`%s` is an image%s", name, ending);
    else if (facts->type && facts->is_part)
        finding_add_note(finding, made,
                         "`%s` is a sub-buffer of %zu byte%s, from byte %zu of its buffer%s", name,
                         facts->size, plural(facts->size), facts->offset, ending);
    else if (facts->type)
        finding_add_note(finding, made, "`%s` is a buffer of %zu byte%s%s", name, facts->size,
                         plural(facts->size), ending);
    else if (argument->parameter->space == SPACE_LOCAL)
        finding_add_note(finding, NULL,
                         "`%s` is %llu byte%s of local memory, as given to clSetKernelArg", name,
                         (unsigned long long)argument->word, plural(argument->word));
}

void introduce(json_t *finding, const struct fault *fault, const struct subject *subject)
{
    const struct named_object *variable = subject->variable;
    HELD struct allocation *allocation = (fault->record->object & CLSAN_OBJECT_MASK) == CLSAN_SVM
                                             ? allocation_on_device(fault->record->base)
                                             : NULL;
    if (allocation)
        finding_add_note(finding, &allocation->object.made,
                         "the allocation has %zu byte%s, and was made at", allocation->size,
                         plural(allocation->size));
    else if (fault->argument.parameter)
        introduce_argument(finding, &fault->argument);
    else if (variable && *variable->declared)
        finding_add_note(finding, NULL, "`%s` is in %s memory, declared at %s", variable->name,
                         space_word(variable->space), variable->declared);
}
