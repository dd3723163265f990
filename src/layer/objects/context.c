#include "layer/objects/context.h"

#include "layer/launch/pending.h"
#include "limits/profile.h"

#include <limits.h>

typedef void notify_function(const char *, const void *, size_t, void *);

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
    struct text text = {0};
    if (platform)
        QUERY_BYTES(&text, clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
    const unsigned version = api_version(text_string(&text));
    text_free(&text);
    return version;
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

static cl_context track(cl_context handle)
{
    HELD struct context *context = handle ? object_new(&context_class, NULL) : NULL;
    if (!context)
        return handle;
    QUERY_BYTES(&context->devices, clGetContextInfo, handle, CL_CONTEXT_DEVICES);
    context->version = platform_version(
        context->devices.length ? QUERY(cl_platform_id, clGetDeviceInfo,
                                        *(cl_device_id *)context->devices.bytes, CL_DEVICE_PLATFORM)
                                : NULL);
    object_publish(context, handle);
    return handle;
}

static cl_context create(const cl_context_properties *properties, cl_uint count,
                         const cl_device_id *devices, notify_function *notify, void *data,
                         cl_int *status)
{
    return track(driver.clCreateContext(properties, count, devices, notify, data, status));
}

static cl_context create_from_type(const cl_context_properties *properties, cl_device_type type,
                                   notify_function *notify, void *data, cl_int *status)
{
    return track(driver.clCreateContextFromType(properties, type, notify, data, status));
}

COUNT_REFERENCES(context, cl_context, Context)

/* A launch that is not yet collected would keep the context from being destroyed. */
static cl_int collect_and_release(cl_context handle)
{
    collect_finished();
    return release_context(handle);
}

void hook_contexts(cl_icd_dispatch *table)
{
    table->clCreateContext = create;
    table->clCreateContextFromType = create_from_type;
    table->clRetainContext = retain_context;
    table->clReleaseContext = collect_and_release;
}
