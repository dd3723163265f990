/* Platforms, devices and contexts, and the rules that many kinds of call share. */
#include "layer/api/rules.h"

SHARED_RULE(EXPLAINS, function->makes == HANDLE_CONTEXT, explain_properties)
{
    const cl_context_properties *list = call_pointer_named(call, "properties");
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

/* NVIDIA's driver refuses CL_DEVICE_TYPE_CUSTOM, which it has no devices of. */
SHARED_RULE(CHECKS | EXPLAINS, parameter_named(function, "device_type"), check_device_type)
{
    const cl_device_type type = call_number_named(call, "device_type");
    const bool is_refused = call->status == CL_INVALID_DEVICE_TYPE;
    if (is_refused && type && type / 2 < CL_DEVICE_TYPE_CUSTOM)
        call->verdict->is_probe = true;
    else if (is_refused || !type)
        MISTAKE(CL_INVALID_DEVICE_TYPE,
                "pass CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL or another of those",
                "is given %#zx, which is no type of device", (size_t)type);
}

SHARED_RULE(CHECKS, strstr(function->name, "GL") && !strstr(function->name, "EGL"),
            check_sharing_with_gl)
{
    const struct context *context = context_of_call(call);
    const struct call_parameter *list = parameter_with(call->function, ROLE_LIST);
    SCOPED struct text properties = {0};
    if (!context || (list && !call_number(call, list - 1)))
        return;
    QUERY_BYTES(&properties, clGetContextInfo, context->object.handle, CL_CONTEXT_PROPERTIES);
    EACH_IN (cl_context_properties, property, properties)
        if (*property == CL_GL_CONTEXT_KHR)
            return;
    json_t *finding = FATAL_MISTAKE(
        CL_INVALID_CONTEXT,
        "make the context with CL_GL_CONTEXT_KHR, on a device that has cl_khr_gl_sharing",
        "needs a context that shares with OpenGL");
    finding_add_note(finding, &context->object.made, "the context was made at");
}

static void check_member(struct call *call, const struct context *context, cl_device_id device)
{
    SCOPED struct text name = {0}, members = {0};
    EACH_IN (cl_device_id, own, context->devices)
        if (*own == device || root_device(*own) == root_device(device))
            return;
    add_device_text(&name, device, CL_DEVICE_NAME);
    json_t *finding =
        WITHHOLD(call, "invalid-handle", CL_INVALID_DEVICE, "",
                 "is given the device `%s`, which is not in the context", text_string(&name));
    finding_add_note(finding, &context->object.made, "the context was made at");
    EACH_IN (cl_device_id, own, context->devices) {
        SCOPED struct text other = {0};
        add_device_text(&other, *own, CL_DEVICE_NAME);
        text_format(&members, "%s`%s`", members.length ? ", " : "", text_string(&other));
    }
    set_hint(finding, "the context has only %s", text_string(&members));
}

SHARED_RULE(CHECKS,
            parameter_of_type(function, HANDLE_DEVICE) && function->parameters->object_offset,
            check_members)
{
    const struct call_parameter *parameter = parameter_of_type(call->function, HANDLE_DEVICE);
    const struct context *context = context_of_call(call);
    void *given = call_pointer(call, parameter);
    if (!context || !context->devices.length || !given)
        return;
    if (parameter->role == ROLE_HANDLE)
        check_member(call, context, given);
    for (size_t i = 0; parameter->role == ROLE_LIST && i < call_number(call, parameter - 1); i++)
        check_member(call, context, ((const cl_device_id *)given)[i]);
}

/* A callback's data is the parameter after it. */
SHARED_RULE(CHECKS, parameter_with(function, ROLE_CALLBACK) && !IS(clEnqueueSVMFree),
            check_callback)
{
    const struct function *function = call->function;
    if (call_callback(call))
        return;
    if (starts_with(function->name, "clSet") || IS(clEnqueueNativeKernel))
        FATAL_MISTAKE(CL_INVALID_VALUE, "", "is given NULL for the function to call");
    else if (call_pointer(call, parameter_with(function, ROLE_CALLBACK) + 1))
        MISTAKE(CL_INVALID_VALUE, "pass NULL for both",
                "is given data for a callback, and no callback");
}

/* The last three parameters are the length of an array, the array, and a place for the number. */
SHARED_RULE(CHECKS, parameter_named(function, "num_entries"), check_listing)
{
    const struct call_parameter *last = last_parameter(call->function);
    const bool lists_formats = call->function->id == CALL_clGetSupportedImageFormats;
    void *entries = call_pointer(call, last - 1);
    if (entries && !call_number(call, last - 2))
        MISTAKE(CL_INVALID_VALUE,
                "pass the length of the array, or NULL to ask only how many there are",
                "is given an array with room for 0 entries");
    else if (!entries && !call_pointer(call, last) && !lists_formats)
        MISTAKE(CL_INVALID_VALUE, "", "is given neither an array nor a place for the number");
    else if (entries)
        check_host(call, entries, lists_formats ? sizeof(cl_image_format) : sizeof(void *), true);
}

SHARED_RULE(CHECKS, function->makes == HANDLE_CONTEXT, check_properties)
{
    void *const *list = call_pointer_named(call, "properties");
    for (void *const *at = list;
         at && check_array(call, (const void *)at, 1, sizeof *at, "properties") && *at; at += 2) {
        if (!check_array(call, (const void *)at, 2, sizeof *at, "properties") ||
            ((uintptr_t)*at == CL_CONTEXT_PLATFORM &&
             !check_handle(call, HANDLE_PLATFORM, at[1], "CL_CONTEXT_PLATFORM")))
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

RULE(CHECKS, clCreateContext, check_one_platform)
{
    for (size_t i = 1; i < args->num_devices; i++)
        if (platform_of(args->devices[i]) != platform_of(*args->devices))
            WITHHOLD(call, "invalid-handle", CL_INVALID_DEVICE, "make a context for each platform",
                     "is given devices of different platforms, as entries 0 and %zu", i);
}

RULE(EXPLAINS, clCreateSubDevices, explain_partition)
{
    const cl_device_partition_property *how = args->properties;
    const cl_uint units =
        QUERY(cl_uint, clGetDeviceInfo, args->in_device, CL_DEVICE_MAX_COMPUTE_UNITS);
    SCOPED struct text ways = {0};
    bool is_offered = false;
    QUERY_BYTES(&ways, clGetDeviceInfo, args->in_device, CL_DEVICE_PARTITION_PROPERTIES);
    EACH_IN (cl_device_partition_property, way, ways)
        is_offered |= *way && *way == *how;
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
    else if (args->out_devices)
        MISTAKE(call->status, "ask how many there will be first, with NULL",
                "has room for only %u sub-devices", args->num_devices);
    else if (!args->num_devices_ret)
        MISTAKE(call->status, "", "is given neither an array nor a place for the number");
}

/* The first argument is the platform, or the properties that would name one. */
SHARED_RULE(EXPLAINS,
            function->makes == HANDLE_CONTEXT || IS(clGetPlatformInfo) || IS(clGetDeviceIDs),
            explain_no_platform)
{
    if (call->status == CL_INVALID_PLATFORM &&
        (call->function->id == CALL_clCreateContextFromType ||
         !call_pointer(call, call->function->parameters)))
        MISTAKE(call->status, "get a platform from clGetPlatformIDs, and name it",
                "is given no platform, and the loader does not choose one");
}
