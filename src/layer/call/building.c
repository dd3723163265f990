#include "layer/call/building.h"

static struct building describe(struct program *program, cl_uint count, const cl_device_id *listed,
                                const char *options)
{
    struct building building = {.options = options ? options : ""};
    if (!program_is_buildable(program))
        return building;
    building.program = program;
    building.devices = devices_meant(program->context, count, listed);
    if (building.devices.length)
        building.first_device = *(cl_device_id *)building.devices.bytes;
    return building;
}

struct building building_of(const struct call *call)
{
    const struct clBuildProgram_args *build = call->args;
    const struct clCompileProgram_args *compile = call->args;
    return call->function->id == CALL_clBuildProgram
               ? describe(build->objects.program, build->num_devices, build->device_list,
                          build->options)
               : describe(compile->objects.program, compile->num_devices, compile->device_list,
                          compile->options);
}

void hook_builds(enum phase phase, void (*hook)(struct call *))
{
    add_hook(phase, CALL_clBuildProgram, hook);
    add_hook(phase, CALL_clCompileProgram, hook);
}

void add_given_headers(const struct call *call, struct text *list)
{
    const struct clCompileProgram_args *args = call->args;
    if (call->function->id != CALL_clCompileProgram || !args->input_headers ||
        !args->header_include_names)
        return;
    for (cl_uint i = 0; i < args->num_input_headers; i++) {
        HELD struct program *header = object_find(&program_class, args->input_headers[i]);
        if (header && args->header_include_names[i]) {
            fields_add_string(list, args->header_include_names[i]);
            fields_add(list, span_of(&header->source));
        }
    }
}

void call_continue_with_options(struct call *call, const char *options)
{
    if (call->function->id == CALL_clBuildProgram) {
        struct clBuildProgram_args changed = *(const struct clBuildProgram_args *)call->args;
        changed.options = options;
        call_continue_with(call, &changed);
    } else {
        struct clCompileProgram_args changed = *(const struct clCompileProgram_args *)call->args;
        changed.options = options;
        call_continue_with(call, &changed);
    }
}
