/* Programs that come without source. What each binary that is handed out was built from is stored
 * under the binary's hash, so that it can be checked when this run or a later one loads it again.
 * The stored fields are: why there can be no twin; "L" and the options, if it was linked; and the
 * units. */
#include "base/store.h"
#include "layer/call/call.h"
#include "layer/objects/program.h"
#include "protocol/rewriting.h"

#define CATEGORY "binary" REWRITING_VERSION

static void store_inputs(struct span binary, const struct build_inputs *inputs)
{
    SCOPED struct text stored = {0}, link = {0};
    if (inputs->is_linked)
        text_format(&link, "L%s", text_string(&inputs->link_options));
    fields_add(&stored, span_of(&inputs->refusal));
    fields_add(&stored, span_of(&link));
    fields_add(&stored, span_of(&inputs->units));
    store_put(session->cache, CATEGORY, binary, span_of(&stored));
}

static struct build_inputs stored_inputs(struct span binary)
{
    SCOPED struct text stored = {0};
    if (!store_get(session->cache, CATEGORY, binary, &stored))
        return refused_inputs("its program is a binary that was not built under clsan");
    struct span list = span_of(&stored);
    const struct span refusal = fields_next(&list), link = fields_next(&list),
                      units = fields_next(&list);
    struct build_inputs inputs = refused_inputs(refusal.bytes);
    inputs.is_linked = link.length;
    text_add(&inputs.link_options, link.bytes + inputs.is_linked);
    text_add_bytes(&inputs.units, units.bytes, units.length);
    return inputs;
}

static void binaries_given(const struct clGetProgramInfo_args *args)
{
    const char *const *binaries = (const char *const *)args->param_value;
    SCOPED struct text devices = {0}, sizes = {0};
    if (args->param_name != CL_PROGRAM_BINARIES || !binaries || !args->objects.program)
        return;
    QUERY_BYTES(&devices, clGetProgramInfo, args->program, CL_PROGRAM_DEVICES);
    QUERY_BYTES(&sizes, clGetProgramInfo, args->program, CL_PROGRAM_BINARY_SIZES);
    for (size_t i = 0;
         i < args->param_value_size / sizeof *binaries && i < sizes.length / sizeof(size_t) &&
         i < devices.length / sizeof(cl_device_id);
         i++) {
        const struct span binary = {binaries[i], ((size_t *)sizes.bytes)[i]};
        SCOPED_INPUTS inputs =
            program_inputs(args->objects.program, ((cl_device_id *)devices.bytes)[i]);
        if (binary.bytes && binary.length && inputs.units.length)
            store_inputs(binary, &inputs);
    }
}

static void made_of_binaries(struct call *call, const struct clCreateProgramWithBinary_args *args)
{
    HELD struct program *program = program_new(args->context);
    if (!program)
        return;
    for (cl_uint i = 0; i < args->num_devices; i++)
        program_set_inputs(
            program, args->device_list[i],
            stored_inputs((struct span){(const char *)args->binaries[i], args->lengths[i]}));
    object_publish(program, call->result);
}

/* It can have no twin. */
static void made_opaque(struct call *call)
{
    const char *reason = call->function->id == CALL_clCreateProgramWithBuiltInKernels
                             ? "it is built into the device"
                             : "its program was given as SPIR-V or another intermediate language";
    HELD struct program *program = program_new(call_pointer(call, call->function->parameters));
    if (!program)
        return;
    SCOPED struct text devices = devices_meant(program->context, 0, NULL);
    EACH_IN (cl_device_id, device, devices)
        program_set_inputs(program, *device, refused_inputs(reason));
    object_publish(program, call->result);
}

void observe_binaries(void)
{
    ON_SUCCESS(clGetProgramInfo, binaries_given);
    ON_SUCCESS(clCreateProgramWithBinary, made_of_binaries);
    ON_SUCCESS(clCreateProgramWithIL, made_opaque);
    ON_SUCCESS(clCreateProgramWithBuiltInKernels, made_opaque);
}
