/* Answers queries as the device of --as-device would, never above what the real one can do. This is
 * at LEVEL_DRIVER, so that the rules of calls judge by the same answers. */
#include "layer/call/call.h"
#include "layer/objects/emulation.h"

static void lower_number(struct text *value, size_t at, size_t size, enum limit limit)
{
    const struct profile *profile = emulated_profile();
    cl_ulong number = 0;
    if (!profile->is_known[limit] || value->length < at + size)
        return;
    memcpy(&number, value->bytes + at, size);
    if ((number > profile->limits[limit]) != (limit == LIMIT_ALIGNMENT))
        memcpy(value->bytes + at, &profile->limits[limit], size);
}

static void lower_version(struct text *value, int version)
{
    char *dot = strchr(text_string(value), '.');
    if (dot && version_in(value->bytes) > version) {
        dot[-1] = (char)('0' + version / 100);
        dot[1] = (char)('0' + version / 10 % 10);
    }
}

static void lower_numeric_version(void *value, int version)
{
    const cl_version most = CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
    cl_version own;
    memcpy(&own, value, sizeof own);
    if (own >> CL_VERSION_PATCH_BITS > most >> CL_VERSION_PATCH_BITS)
        memcpy(value, &most, sizeof most);
}

static void keep_words(struct text *value)
{
    struct text kept = {0};
    for (char *rest = value->bytes, *word; (word = split_off(&rest, " "));)
        if (profile_has(emulated_profile(), word))
            text_format(&kept, "%s%s", kept.length ? " " : "", word);
    text_add_bytes(&kept, "", 1);
    text_free(value);
    *value = kept;
}

static void keep_entries(struct text *value, bool are_versions)
{
    cl_name_version *entries = (void *)value->bytes;
    size_t kept = 0;
    for (size_t i = 0; i < value->length / sizeof *entries; i++) {
        const cl_version version = entries[i].version;
        if (are_versions
                ? profile_compiles(emulated_profile(), (int)(CL_VERSION_MAJOR(version) * 100 +
                                                             CL_VERSION_MINOR(version) * 10))
                : profile_has(emulated_profile(), entries[i].name))
            entries[kept++] = entries[i];
    }
    value->length = kept * sizeof *entries;
}

static void clear_bits(struct text *value, cl_ulong bits)
{
    for (size_t i = 0; i < value->length && i < sizeof bits; i++)
        value->bytes[i] = (char)(value->bytes[i] & ~(bits >> 8 * i));
}

static void lower_features(cl_device_info name, struct text *value)
{
    static const struct {
        cl_device_info name;
        const char *ability;
    } optional[] = {{CL_DEVICE_DOUBLE_FP_CONFIG, "cl_khr_fp64"},
                    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, "cl_khr_fp64"},
                    {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, "cl_khr_fp64"},
                    {CL_DEVICE_HALF_FP_CONFIG, "cl_khr_fp16"},
                    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, "cl_khr_fp16"},
                    {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, "cl_khr_fp16"},
                    {CL_DEVICE_PIPE_SUPPORT, "__opencl_c_pipes"},
                    {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, "__opencl_c_device_enqueue"},
                    {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, "__opencl_c_generic_address_space"},
                    {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
                     "__opencl_c_work_group_collective_functions"}};
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (optional[i].name == name && !profile_has(emulated_profile(), optional[i].ability))
            clear_bits(value, ~(cl_ulong)0);
    for (int i = 0; i < LIMITS; i++)
        if (limit_facts[i].query == name && limit_facts[i].size)
            lower_number(value, 0, limit_facts[i].size, i);
}

static void lower_answer(cl_device_info name, struct text *value)
{
    const struct profile *profile = emulated_profile();
    switch (name) {
    case CL_DEVICE_NAME:
        value->length = strlen(text_string(value));
        text_format(value, " as %s%c", profile->name, '\0');
        break;
    case CL_DEVICE_TYPE:
        text_free(value);
        text_add_bytes(value, &profile->type, sizeof profile->type);
        break;
    case CL_DEVICE_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION:
        lower_version(value, name == CL_DEVICE_VERSION ? profile->version : profile->c_version);
        break;
    case CL_DEVICE_NUMERIC_VERSION:
        if (value->length == sizeof(cl_version))
            lower_numeric_version(value->bytes, profile->version);
        break;
    case CL_DEVICE_EXTENSIONS:
        keep_words(value);
        break;
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    case CL_DEVICE_OPENCL_C_FEATURES:
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        keep_entries(value, name == CL_DEVICE_OPENCL_C_ALL_VERSIONS);
        break;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        for (int i = 0; i < 3; i++)
            lower_number(value, i * sizeof(size_t), sizeof(size_t), LIMIT_SIDE_0 + i);
        break;
    case CL_DEVICE_QUEUE_PROPERTIES:
        if (profile_lacks(profile, LIMIT_OUT_OF_ORDER, 1))
            clear_bits(value, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        break;
    case CL_DEVICE_SVM_CAPABILITIES:
        for (int i = LIMIT_SVM; i < LIMITS; i++)
            clear_bits(value, profile_lacks(profile, i, 1) ? 1U << (i - LIMIT_SVM) : 0);
        break;
    default:
        lower_features(name, value);
    }
}

/* Each version's queries are numbered after the one's before. */
static int version_of_query(cl_device_info name)
{
    if (name < CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS ||
        name > CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED)
        return 0;
    if (name >= CL_DEVICE_UUID_KHR && name <= CL_DEVICE_NODE_MASK_KHR)
        return 0;
    return name < CL_DEVICE_IL_VERSION ? 200 : name < CL_DEVICE_NUMERIC_VERSION ? 210 : 300;
}

static void query_device(struct call *call, const struct clGetDeviceInfo_args *args)
{
    const cl_device_info name = args->param_name;
    SCOPED struct text own = {0};
    size_t size = 0;
    const bool is_known =
        native_driver.clGetDeviceInfo(args->device, name, 0, NULL, &size) == CL_SUCCESS;
    if (is_known && version_of_query(name) > emulated_profile()->version) {
        call->status = CL_INVALID_VALUE;
    } else if (!is_known || !size || !text_grow(&own, size)) {
        call_continue(call);
    } else if (!(call->status =
                     native_driver.clGetDeviceInfo(args->device, name, size, own.bytes, NULL))) {
        lower_answer(name, &own);
        answer_query(call, span_of(&own));
    }
}

static void query_platform(struct call *call, const struct clGetPlatformInfo_args *args)
{
    const cl_platform_info name = args->param_name;
    const int version = emulated_profile()->platform_version;
    if (version < 300 &&
        (name == CL_PLATFORM_NUMERIC_VERSION || name == CL_PLATFORM_EXTENSIONS_WITH_VERSION))
        call->status = CL_INVALID_VALUE;
    else
        call_continue(call);
    if (call->status == CL_SUCCESS && args->param_value && name == CL_PLATFORM_VERSION)
        lower_version(&(struct text){.bytes = args->param_value}, version);
    if (call->status == CL_SUCCESS && args->param_value && name == CL_PLATFORM_NUMERIC_VERSION)
        lower_numeric_version(args->param_value, version);
}

static void lower_group_size(const struct clGetKernelWorkGroupInfo_args *args)
{
    if (args->param_value && (args->param_name == CL_KERNEL_WORK_GROUP_SIZE ||
                              args->param_name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))
        lower_number(&(struct text){.bytes = args->param_value, .length = args->param_value_size},
                     0, sizeof(size_t), LIMIT_GROUP);
}

void observe_emulated_queries(void)
{
    if (!emulated_profile())
        return;
    AROUND(clGetDeviceInfo, query_device);
    AROUND(clGetPlatformInfo, query_platform);
    ON_SUCCESS(clGetKernelWorkGroupInfo, lower_group_size);
}
