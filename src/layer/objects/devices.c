#include "layer/objects/devices.h"

void add_device_text(struct text *text, cl_device_id device, cl_device_info name)
{
    SCOPED struct text value = {0};
    QUERY_BYTES(&value, clGetDeviceInfo, device, name);
    text_add(text, text_string(&value));
}

void add_device_identity(struct text *text, cl_device_id device)
{
    static const cl_device_info names[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION,
                                           CL_DEVICE_EXTENSIONS, CL_DEVICE_ADDRESS_BITS};
    static const char *const variables[] = {
        "AMD_OCL_BUILD_OPTIONS",         "AMD_OCL_BUILD_OPTIONS_APPEND",
        "AMD_OCL_LINK_OPTIONS",          "AMD_OCL_LINK_OPTIONS_APPEND",
        "CLOVER_EXTRA_BUILD_OPTIONS",    "CLOVER_EXTRA_COMPILE_OPTIONS",
        "CLOVER_EXTRA_LINK_OPTIONS",     "CL_CONFIG_CPU_TARGET_ARCH",
        "CL_CONFIG_CPU_VECTORIZER_MODE", "CL_CONFIG_USE_VECTORIZER",
        "IGC_ExtraOCLOptions",           "POCL_EXTRA_BUILD_FLAGS"};
    cl_platform_id platform = QUERY(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    QUERY_BYTES(text, clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        QUERY_BYTES(text, clGetDeviceInfo, device, names[i]);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            text_format(text, "%s=%s%c", variables[i], getenv(variables[i]), '\0');
}

cl_device_svm_capabilities svm_abilities(cl_device_id device)
{
    return QUERY(cl_device_svm_capabilities, clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES);
}

bool is_cpu(cl_device_id device)
{
    return QUERY(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
}

bool has_native_extension(cl_device_id device, const char *name)
{
    SCOPED struct text extensions = {0};
    NATIVE_QUERY_BYTES(&extensions, clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    return word_in(name, text_string(&extensions));
}

struct text devices_meant(cl_context context, cl_uint count, const cl_device_id *listed)
{
    struct text devices = {0};
    if (listed)
        text_add_bytes(&devices, (const void *)listed, count * sizeof(cl_device_id));
    else
        QUERY_BYTES(&devices, clGetContextInfo, context, CL_CONTEXT_DEVICES);
    return devices;
}

cl_device_id device_of_queue(cl_command_queue queue)
{
    return NATIVE_QUERY(cl_device_id, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
}

bool is_out_of_order(cl_command_queue queue)
{
    return NATIVE_QUERY(cl_command_queue_properties, clGetCommandQueueInfo, queue,
                        CL_QUEUE_PROPERTIES) &
           CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

cl_int event_state(cl_event event)
{
    cl_int state = CL_INVALID_EVENT;
    driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state;
}

int64_t event_time(cl_event event, cl_profiling_info name)
{
    return (int64_t)(QUERY(cl_ulong, clGetEventProfilingInfo, event, name) & INT64_MAX);
}

cl_device_id root_device(cl_device_id device)
{
    for (;;) {
        cl_device_id parent = QUERY(cl_device_id, clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE);
        if (!parent || parent == device)
            return device;
        device = parent;
    }
}

bool is_nvidias(cl_device_id device)
{
    enum { NVIDIA = 0x10de };
    return NATIVE_QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) == NVIDIA;
}
