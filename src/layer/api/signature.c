#include "layer/api/signature.h"

#include "finding/finding.h"
#include "layer/twins/twin.h"

/* A program that is built for several devices may have a signature for each. */
static struct twin *twin_of(struct kernel *kernel)
{
    struct program *program = (struct program *)kernel->object.parent;
    if (!program)
        return NULL;
    os_lock(&program->lock);
    cl_device_id device =
        program->builds && !program->builds->next ? program->builds->device : NULL;
    os_unlock(&program->lock);
    return device ? twin_for(program, device, text_string(&kernel->name)) : NULL;
}

static void parse(struct kernel *kernel)
{
    HELD struct twin *twin = twin_of(kernel);
    const json_t *parameters = twin ? twin_arguments(twin, text_string(&kernel->name)) : NULL;
    if (!kernel->signatures)
        kernel->signatures = json_array();
    json_array_insert_new(kernel->signatures, 0,
                          json_array_size(parameters) == kernel->count && parameters
                              ? json_deep_copy(parameters)
                              : json_null());
}

const json_t *parameters_of_json(struct kernel *kernel)
{
    os_lock(&kernel->lock);
    if (!kernel->signatures)
        parse(kernel);
    const json_t *parameters = json_array_get(kernel->signatures, 0);
    os_unlock(&kernel->lock);
    return json_is_array(parameters) ? parameters : NULL;
}

bool confirm_parameters_json(struct kernel *kernel)
{
    const json_t *before = parameters_of_json(kernel);
    for (bool is_amended = true; is_amended;) {
        HELD struct twin *twin = twin_of(kernel);
        is_amended = twin && twin_amend((struct program *)kernel->object.parent, twin);
    }
    os_lock(&kernel->lock);
    parse(kernel);
    const bool is_same = json_equal(before, json_array_get(kernel->signatures, 0));
    if (is_same)
        json_array_remove(kernel->signatures, 0);
    os_unlock(&kernel->lock);
    return is_same;
}

void add_signature(json_t *finding, struct kernel *kernel)
{
    const json_t *parameters = parameters_of_json(kernel), *parameter;
    struct text list = {0};
    size_t index;
    finding_set(finding, "kernel", "%s", text_string(&kernel->name));
    json_array_foreach (parameters, index, parameter)
        text_format(&list, "%s%s%s", index ? ", " : "", string_at(parameter, "type"),
                    string_at(parameter, "name"));
    if (parameters)
        finding_add_note(finding, &kernel->object.parent->made,
                         "the kernel is %s(%s), from the program made at",
                         text_string(&kernel->name), text_string(&list));
    text_free(&list);
}
