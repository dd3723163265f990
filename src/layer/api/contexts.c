/* Platforms, devices and contexts, and the rules that many kinds of call share. */
#include "layer/api/shared.h"
#include "layer/objects/context.h"
#include "layer/objects/devices.h"
#include "layer/objects/handles.h"

/* The lists are those of the last three arguments: room, entries, and where their number goes. */
static void check_listing(struct call *call, size_t entry_size, bool needs_either)
{
    const size_t last = strlen(call->letters) - 1;
    if (POINTER(last - 1) && !NUMBER(last - 2))
        MISTAKE(CL_INVALID_VALUE,
                "pass the length of the array, or NULL to ask only how many there are",
                "is given an array with room for 0 entries");
    else if (needs_either && !POINTER(last - 1) && !POINTER(last))
        MISTAKE(CL_INVALID_VALUE, "pass at least one of the two",
                "is given neither an array nor a place for the number");
    else if (POINTER(last - 1))
        check_host(call, POINTER(last - 1), entry_size, true, CL_INVALID_VALUE);
}

static void check_properties(struct call *call, void *const *list)
{
    for (void *const *at = list;
         at && check_array(call, (const void *)at, 1, sizeof *at, "properties") && *at; at += 2) {
        if (!check_array(call, (const void *)at, 2, sizeof *at, "properties") ||
            ((uintptr_t)*at == CL_CONTEXT_PLATFORM &&
             refuse_handle(call, 'P', at[1], "CL_CONTEXT_PLATFORM")))
            return;
        for (void *const *earlier = list; earlier < at; earlier += 2)
            if (*earlier == *at)
                MISTAKE(CL_INVALID_PROPERTY, "give each property once, and end the list with 0",
                        "is given property %#zx twice", (size_t)*at);
    }
}

static cl_platform_id platform_of(cl_device_id device)
{
    return QUERY(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
}

static void check_one_platform(struct call *call, const cl_device_id *devices, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (platform_of(devices[i]) != platform_of(*devices))
            WITHHOLD(call, "invalid-handle", CL_INVALID_DEVICE, "make a context for each platform",
                     "is given devices of different platforms, as entries 0 and %zu", i);
}

static void check_member(struct call *call, const struct context *context, cl_device_id device)
{
    struct text name = {0};
    EACH_IN (cl_device_id, own, context->devices)
        if (*own == device || root_device(*own) == root_device(device))
            return;
    add_device_text(&name, device, CL_DEVICE_NAME);
    json_t *finding = WITHHOLD(
        call, "invalid-handle", CL_INVALID_DEVICE, "use a device that the context was made with",
        "is given the device `%s`, which is not in the context", text_string(&name));
    finding_add_note(finding, &context->object.made, "the context was made at");
    text_free(&name);
}

static void check_members(struct call *call)
{
    const char *at = strpbrk(call->letters, "Dd");
    const struct context *context =
        at ? (const struct context *)context_of(call->objects[0]) : NULL;
    if (!context || !context->devices.length || !POINTER(at - call->letters))
        return;
    const cl_device_id *devices =
        *at == 'd' ? POINTER(at - call->letters) : (const void *)&POINTER(at - call->letters);
    for (size_t i = 0; i < (*at == 'd' ? NUMBER(at - call->letters - 1) : 1); i++)
        check_member(call, context, devices[i]);
}

static void check_callback(struct call *call)
{
    const char *at = strchr(call->letters, 'f');
    if (!at || POINTER(at - call->letters) || call->function == ID_clEnqueueSVMFree)
        return;
    if (starts_with(call->name, "clSet") || call->function == ID_clEnqueueNativeKernel)
        FATAL_MISTAKE(CL_INVALID_VALUE, "it is not optional",
                      "is given NULL for the function to call");
    else if (POINTER(at - call->letters + 1))
        MISTAKE(CL_INVALID_VALUE, "pass NULL for both",
                "is given data for a callback, and no callback");
}

static void check_sharing_with_gl(struct call *call)
{
    const struct object *context = context_of(call->objects[0]);
    struct text properties = {0};
    bool shares = false;
    if (!context)
        return;
    QUERY_BYTES(&properties, clGetContextInfo, context->handle, CL_CONTEXT_PROPERTIES);
    EACH_IN (cl_context_properties, property, properties)
        shares |= *property == CL_GL_CONTEXT_KHR;
    text_free(&properties);
    if (!shares)
        finding_add_note(
            FATAL_MISTAKE(
                CL_INVALID_CONTEXT,
                "make the context with CL_GL_CONTEXT_KHR, on a device that has cl_khr_gl_sharing",
                "needs a context that shares with OpenGL"),
            &context->made, "the context was made at");
}

static void object_to_type(struct call *call)
{
    MISTAKE(CL_INVALID_DEVICE_TYPE,
            "pass CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL or another of those",
            "is given %#zx, which is no type of device", NUMBER(1));
}

void check_context_call(struct call *call)
{
    if ((call->function == ID_clGetDeviceIDs || call->function == ID_clCreateContextFromType) &&
        !NUMBER(1))
        object_to_type(call);
    if ((call->letters[-1] == 'M' && starts_with(call->name, "clCreateFromGL")) ||
        call->function == ID_clCreateEventFromGLsyncKHR ||
        ((call->function == ID_clEnqueueAcquireGLObjects ||
          call->function == ID_clEnqueueReleaseGLObjects) &&
         NUMBER(1)))
        check_sharing_with_gl(call);
    check_members(call);
    check_callback(call);
    if (call->function == ID_clGetPlatformIDs || call->function == ID_clGetDeviceIDs)
        check_listing(call, sizeof(void *), true);
    else if (call->function == ID_clGetSupportedImageFormats)
        check_listing(call, sizeof(cl_image_format), false);
    else if (call->letters[-1] == 'C')
        check_properties(call, POINTER(0));
    if (call->function == ID_clCreateContext)
        check_one_platform(call, POINTER(2), NUMBER(1));
}

static void explain_partition(struct call *call)
{
    const cl_device_partition_property *how = POINTER(1);
    const cl_uint units = QUERY(cl_uint, clGetDeviceInfo, POINTER(0), CL_DEVICE_MAX_COMPUTE_UNITS);
    struct text ways = {0};
    bool is_offered = false;
    QUERY_BYTES(&ways, clGetDeviceInfo, POINTER(0), CL_DEVICE_PARTITION_PROPERTIES);
    EACH_IN (cl_device_partition_property, way, ways)
        is_offered |= *way && *way == *how;
    text_free(&ways);
    if (!is_offered)
        PAST_LIMIT(call->status, "see CL_DEVICE_PARTITION_PROPERTIES",
                   "asks for partition %#zx, which the device does not offer", (size_t)*how);
    else if (*how != CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN && (how[1] <= 0 || how[1] > units))
        PAST_LIMIT(call->status, "see CL_DEVICE_MAX_COMPUTE_UNITS",
                   "asks for a sub-device of %td compute units, and the device has %u", how[1],
                   units);
    else if (call->status != CL_INVALID_VALUE || *how == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN)
        PAST_LIMIT(
            call->status,
            "see CL_DEVICE_PARTITION_MAX_SUB_DEVICES and CL_DEVICE_PARTITION_AFFINITY_DOMAIN",
            "cannot divide the device's %u compute units in that way", units);
    else if (POINTER(3))
        MISTAKE(call->status, "ask how many there will be first, with NULL",
                "has room for only %zu sub-devices", NUMBER(2));
    else if (!POINTER(4))
        MISTAKE(call->status, "pass at least one of the two",
                "is given neither an array nor a place for the number");
}

static void explain_properties(struct call *call, const cl_context_properties *list)
{
    for (; list && *list; list += 2) {
        if (*list == CL_CONTEXT_PLATFORM && !list[1])
            MISTAKE(call->status, "get a platform from clGetPlatformIDs, and name it",
                    "is given NULL for CL_CONTEXT_PLATFORM");
        else if (*list != CL_CONTEXT_PLATFORM &&
                 (call->status == CL_INVALID_PROPERTY || call->status == CL_INVALID_VALUE))
            MISTAKE(call->status, "the list has a name before each value, and ends with 0",
                    "is given the property %#zx with the value %#zx, which the driver may not take",
                    (size_t)*list, (size_t)list[1]);
    }
}

void explain_context_call(struct call *call)
{
    if (call->letters[-1] == 'C')
        explain_properties(call, POINTER(0));
    /* NVIDIA's driver answers so for CL_DEVICE_TYPE_CUSTOM, which it has no devices of. */
    if (call->status == CL_INVALID_DEVICE_TYPE && NUMBER(1) &&
        NUMBER(1) / 2 < CL_DEVICE_TYPE_CUSTOM)
        call->is_probe = true;
    else if (call->status == CL_INVALID_DEVICE_TYPE)
        object_to_type(call);
    else if (call->status == CL_INVALID_PLATFORM &&
             (call->function == ID_clCreateContextFromType || !POINTER(0)))
        MISTAKE(call->status, "get a platform from clGetPlatformIDs, and name it",
                "is given no platform, and the loader does not choose one");
    else if (call->function == ID_clCreateSubDevices)
        explain_partition(call);
    else if (call->status == CL_INVALID_OPERATION &&
             (call->function == ID_clGetHostTimer || call->function == ID_clGetDeviceAndHostTimer))
        PAST_LIMIT(call->status, "CL_PLATFORM_HOST_TIMER_RESOLUTION is 0 where it has not",
                   "needs a platform that has a host timer");
}
