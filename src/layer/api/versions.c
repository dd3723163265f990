/* A function must be one that the platform's version has, and that its driver provides. */
#include "layer/api/call.h"
#include "layer/objects/context.h"
#include "layer/objects/handles.h"

#include <dlfcn.h>

#define AT(function) offsetof(cl_icd_dispatch, function)

/* Each version has added its functions to the end of the table. */
static const struct {
    size_t first, last;
    unsigned version;
} additions[] = {{AT(clSetEventCallback), AT(clEnqueueCopyBufferRect), 110},
                 {AT(clCreateSubDevices), AT(clCreateFromGLTexture), 120},
                 {AT(clCreateCommandQueueWithProperties), AT(clSetKernelExecInfo), 200},
                 {AT(clCloneKernel), AT(clSetDefaultDeviceCommandQueue), 210},
                 {AT(clSetProgramReleaseCallback), AT(clSetProgramSpecializationConstant), 220},
                 {AT(clCreateBufferWithProperties), AT(clSetContextDestructorCallback), 300}};

static unsigned version_needed(size_t offset)
{
    for (size_t i = 0; i < COUNT_OF(additions); i++)
        if (additions[i].first <= offset && offset <= additions[i].last)
            return additions[i].version;
    return 0;
}

static unsigned version_at_hand(const struct call *call)
{
    const struct context *context = (const struct context *)context_of(call->objects[0]);
    if (context)
        return context->version;
    return platform_version(*call->letters == 'D'   ? QUERY(cl_platform_id, clGetDeviceInfo,
                                                            POINTER(0), CL_DEVICE_PLATFORM)
                            : *call->letters == 'P' ? POINTER(0)
                                                    : NULL);
}

/* Under version 2 of cl_khr_icd the loader keeps the functions, and the table begins with a tag. */
static bool is_provided(const struct call *call, bool may_be_past_table)
{
    const uintptr_t tag = 0x4F50454E434C3331;
    void *const *table = *(void *const *const *)POINTER(0);
    void *const *entry = table + call->offset / sizeof *table;
    Dl_info found;
    if ((uintptr_t)*table == tag)
        return true;
    return may_be_past_table
               ? is_mapped((const void *)entry, sizeof *entry) && dladdr(*entry, &found)
               : *entry != NULL;
}

void check_version(struct call *call)
{
    if (*call->letters < 'A' || *call->letters > 'Z' || !POINTER(0))
        return;
    const unsigned needed = version_needed(call->offset),
                   version = needed ? version_at_hand(call) : 0;
    if (version < needed) {
        /* Bindings retain each device that they wrap, which does nothing to a whole one. */
        call->is_harmless = !call->finding && (call->function == ID_clRetainDevice ||
                                               call->function == ID_clReleaseDevice);
        PAST_LIMIT(CL_INVALID_OPERATION,
                   "test CL_PLATFORM_VERSION, and call the older function where there is one",
                   "needs OpenCL %u.%u, and the platform has %u.%u", needed / 100, needed / 10 % 10,
                   version / 100, version / 10 % 10);
    }
    if (!is_provided(call, version < needed))
        WITHHOLD(call, "device-limit", CL_INVALID_OPERATION,
                 "ask whether the device has the feature first", "is not provided by this driver");
}
