/* The kernel holds each twin that has given it parameters, the current one last. */
#include "layer/plan/parameters.h"

#include "layer/twins/twin.h"

/* Held, or NULL. A program that is built for several devices may have a signature for each. */
static struct twin *twin_of(struct kernel *kernel)
{
    struct program *program = program_of(kernel);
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
    static const struct parameter none;
    HELD struct twin *twin = twin_of(kernel);
    const struct signature *signature =
        twin ? manifest_kernel(&twin->manifest, text_string(&kernel->name)) : NULL;
    kernel->parameters = NULL;
    if (objects_append(&kernel->parsed_twins, twin) && signature &&
        signature->count == kernel->count)
        kernel->parameters =
            kernel->count ? manifest_parameter(&twin->manifest, signature, 0) : &none;
}

const struct parameter *parameters_of(struct kernel *kernel)
{
    OS_HOLD(&kernel->lock);
    if (!kernel->parsed_twins.length)
        parse(kernel);
    return kernel->parameters;
}

static bool are_equal(const struct parameter *a, const struct parameter *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->type, b->type) == 0 && a->size == b->size &&
           a->kind == b->kind && a->space == b->space;
}

bool confirm_parameters(struct kernel *kernel)
{
    const struct parameter *before = parameters_of(kernel);
    struct twin *twin;
    while ((twin = twin_of(kernel)) && twin_amend(program_of(kernel), twin))
        object_drop(twin);
    os_lock(&kernel->lock);
    const struct text *parsed = &kernel->parsed_twins;
    if (!parsed->length || ((struct twin **)(parsed->bytes + parsed->length))[-1] != twin)
        parse(kernel);
    const struct parameter *after = kernel->parameters;
    os_unlock(&kernel->lock);
    object_drop(twin);
    bool is_same = before && after;
    for (cl_uint i = 0; is_same && i < kernel->count; i++)
        is_same = are_equal(&before[i], &after[i]);
    return is_same;
}
