#include "layer/twins/binaries.h"

#include "base/store.h"
#include "protocol/session.h"

#define CATEGORY "twin-binary"

/* These two find a source in a cache of their own. To give a binary, PoCL compiles each kernel once
 * more, and NVIDIA's binary is only the input of its second compiler. */
static bool has_own_cache(cl_device_id device)
{
    SCOPED struct text name = {0};
    QUERY_BYTES(&name, clGetPlatformInfo,
                QUERY(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM),
                CL_PLATFORM_NAME);
    return is_nvidias(device) || strcmp(text_string(&name), "Portable Computing Language") == 0;
}

cl_program load_binary(struct device_context on, struct span key, const char *options)
{
    SCOPED struct text binary = {0};
    if (!store_get(session->cache, CATEGORY, key, &binary))
        return NULL;
    cl_program program = driver.clCreateProgramWithBinary(
        on.context, 1, &on.device, &binary.length,
        &(const unsigned char *){(const unsigned char *)binary.bytes}, NULL, NULL);
    if (program && driver.clBuildProgram(program, 1, &on.device, options, NULL, NULL))
        RELEASE(program);
    return program;
}

/* A program has a place for the binary of each device of its context, but was built for one. Some
 * drivers write to a place that is NULL, which the specification has them skip. */
void keep_binary(struct device_context on, struct span key, cl_program program)
{
    SCOPED struct text sizes = {0}, places = {0}, binary = {0};
    size_t built = 0;
    if (has_own_cache(on.device))
        return;
    QUERY_BYTES(&sizes, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    EACH_IN (const size_t, size, sizes) {
        built += *size != 0;
        text_grow(&binary, *size);
    }
    EACH_IN (const size_t, size, sizes)
        text_add_bytes(&places, (const void *)&binary.bytes, sizeof binary.bytes);
    if (built == 1 && !binary.failed && !places.failed &&
        !driver.clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.length, places.bytes, NULL))
        store_put(session->cache, CATEGORY, key, span_of(&binary));
}
