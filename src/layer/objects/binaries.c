/* Programs that come without source. The recipe of each binary that is handed out is stored under
 * the binary's hash, so that it can be checked when this run or a later one loads it again. */
#include "base/store.h"
#include "layer/objects/program.h"
#include "protocol/rewriting.h"

#define SHELF "binary" REWRITING_VERSION

static void store_recipes(cl_program handle, unsigned char *const *binaries, size_t room)
{
    HELD struct program *program = object_find(&program_class, handle);
    struct text devices = {0}, sizes = {0};
    QUERY_BYTES(&devices, clGetProgramInfo, handle, CL_PROGRAM_DEVICES);
    QUERY_BYTES(&sizes, clGetProgramInfo, handle, CL_PROGRAM_BINARY_SIZES);
    for (size_t i = 0; program && i < room && i < sizes.length / sizeof(size_t) &&
                       i < devices.length / sizeof(cl_device_id);
         i++) {
        const struct span binary = {(const char *)binaries[i], ((size_t *)sizes.bytes)[i]};
        struct text recipe = {0};
        program_recipe(program, ((cl_device_id *)devices.bytes)[i], &recipe);
        if (binary.bytes && binary.length && field_at(span_of(&recipe), RECIPE_UNITS).length)
            store_put(session->cache, SHELF, binary, span_of(&recipe));
        text_free(&recipe);
    }
    text_free(&devices);
    text_free(&sizes);
}

static cl_int get_info(cl_program handle, cl_program_info name, size_t room, void *value,
                       size_t *needed)
{
    const cl_int status = driver.clGetProgramInfo(handle, name, room, value, needed);
    if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value)
        store_recipes(handle, (unsigned char *const *)value, room / sizeof(void *));
    return status;
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status)
{
    cl_program handle = driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries,
                                                         statuses, status);
    HELD struct program *program = handle ? program_new(context) : NULL;
    if (!program)
        return handle;
    for (cl_uint i = 0; i < count; i++) {
        struct text recipe = {0};
        if (!store_get(session->cache, SHELF, (struct span){(const char *)binaries[i], lengths[i]},
                       &recipe))
            refusing_recipe(&recipe, "its program is a binary that was not built under clsan");
        program_set_recipe(program, devices[i], span_of(&recipe));
        text_free(&recipe);
    }
    object_publish(program, handle);
    return handle;
}

cl_program track_opaque_program(cl_program handle, cl_context context, const char *reason)
{
    HELD struct program *program = handle ? program_new(context) : NULL;
    if (!program)
        return handle;
    struct text devices = {0}, recipe = {0};
    refusing_recipe(&recipe, reason);
    QUERY_BYTES(&devices, clGetContextInfo, context, CL_CONTEXT_DEVICES);
    for (size_t i = 0; i < devices.length / sizeof(cl_device_id); i++)
        program_set_recipe(program, ((cl_device_id *)devices.bytes)[i], span_of(&recipe));
    text_free(&devices);
    text_free(&recipe);
    object_publish(program, handle);
    return handle;
}

static cl_program create_with_il(cl_context context, const void *il, size_t length, cl_int *status)
{
    return track_opaque_program(driver.clCreateProgramWithIL(context, il, length, status), context,
                                FROM_IL);
}

static cl_program create_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                  const char *names, cl_int *status)
{
    return track_opaque_program(
        driver.clCreateProgramWithBuiltInKernels(context, count, devices, names, status), context,
        "it is built into the device");
}

void hook_binaries(cl_icd_dispatch *table)
{
    table->clGetProgramInfo = get_info;
    table->clCreateProgramWithBinary = create_with_binary;
    table->clCreateProgramWithIL = create_with_il;
    table->clCreateProgramWithBuiltInKernels = create_built_in;
}
