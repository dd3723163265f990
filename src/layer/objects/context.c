#include "layer/objects/context.h"

static void destroy(struct object *object)
{
    text_free(&((struct context *)object)->devices);
}

const struct object_class context_class = {
    .name = "context", .size = sizeof(struct context), .destroy = destroy};

unsigned api_version(const char *text)
{
    const int version = version_in(text);
    return version ? (unsigned)version : UINT_MAX;
}

unsigned platform_version(cl_platform_id platform)
{
    SCOPED struct text text = {0};
    if (platform)
        QUERY_BYTES(&text, clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
    return api_version(text_string(&text));
}

cl_ulong largest_answer(const struct context *context, cl_device_info name)
{
    cl_ulong largest = 0;
    EACH_IN (cl_device_id, device, context->devices) {
        size_t size = 0;
        driver.clGetDeviceInfo(*device, name, 0, NULL, &size);
        const cl_ulong answer = size == sizeof(cl_uint)
                                    ? QUERY(cl_uint, clGetDeviceInfo, *device, name)
                                    : QUERY(cl_ulong, clGetDeviceInfo, *device, name);
        largest = answer > largest ? answer : largest;
    }
    return largest;
}
