#include "layer/call/building.h"

struct building building_of(const struct call *call)
{
    struct program *program = call_first_object(call);
    const char *options = call_pointer_named(call, "options");
    struct building building = {.options = options ? options : ""};
    if (!program_is_buildable(program))
        return building;
    building.program = program;
    building.devices =
        devices_meant(program->context, (cl_uint)call_number_named(call, "num_devices"),
                      call_pointer_named(call, "device_list"));
    return building;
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
