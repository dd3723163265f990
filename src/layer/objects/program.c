#include "layer/objects/program.h"

#include "layer/objects/context.h"

#include <utlist.h>

void build_inputs_free(struct build_inputs *inputs)
{
    text_free(&inputs->refusal);
    text_free(&inputs->link_options);
    text_free(&inputs->units);
}

/* Its twins hold objects of the driver's. Its source stays for a launch that still runs, whose
 * faults may need it. */
static void retire(struct object *object)
{
    struct program *program = (struct program *)object;
    struct build *build;
    LL_FOREACH (program->builds, build)
        objects_drop(&build->twins);
}

static void destroy(struct object *object)
{
    struct program *program = (struct program *)object;
    struct build *build, *next;
    LL_FOREACH_SAFE (program->builds, build, next) {
        objects_drop(&build->twins);
        build_inputs_free(&build->inputs);
        free(build);
    }
    text_free(&program->source);
    text_free(&program->file);
}

const struct object_class program_class = {
    .name = "program", .size = sizeof(struct program), .retire = retire, .destroy = destroy};

struct program *program_new(cl_context context)
{
    HELD struct context *owner = object_find(&context_class, context);
    struct program *program = object_new(&program_class, owner);
    if (program)
        program->context = context;
    return program;
}

struct build *program_build(const struct program *program, cl_device_id device)
{
    struct build *build;
    LL_SEARCH_SCALAR(program->builds, build, device, device);
    if (build)
        return build;
    LL_FOREACH (program->builds, build)
        if (root_device(build->device) == root_device(device))
            break;
    return build;
}

struct build_inputs program_inputs(struct program *program, cl_device_id device)
{
    if (!program)
        return refused_inputs("clsan did not see its program made");
    OS_HOLD(&program->lock);
    const struct build *build = program_build(program, device);
    if (!build)
        return refused_inputs("clsan did not see its program built for this device");
    struct build_inputs copy = refused_inputs(text_string(&build->inputs.refusal));
    copy.is_linked = build->inputs.is_linked;
    text_add(&copy.link_options, text_string(&build->inputs.link_options));
    text_add_bytes(&copy.units, build->inputs.units.bytes, build->inputs.units.length);
    return copy;
}

void program_set_inputs(struct program *program, cl_device_id device, struct build_inputs inputs)
{
    struct build *build;
    OS_HOLD(&program->lock);
    LL_SEARCH_SCALAR(program->builds, build, device, device);
    if (!build && (build = calloc(1, sizeof *build))) {
        build->device = device;
        LL_APPEND(program->builds, build);
    }
    build_inputs_free(build ? &build->inputs : &inputs);
    if (build) {
        objects_drop(&build->twins);
        build->inputs = inputs;
    }
}
