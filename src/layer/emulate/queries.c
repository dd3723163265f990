/* Answers queries as the device of --as-device would, and hides all devices but that of --device.
 */
#include "layer/record/triage.h"

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 64 };

static cl_platform_id chosen_platform;
static cl_device_id chosen_device;

static cl_int answer(struct span bytes, size_t room, void *value, size_t *needed)
{
    if (value && room < bytes.length)
        return CL_INVALID_VALUE;
    if (value && bytes.length)
        memcpy(value, bytes.bytes, bytes.length);
    if (needed)
        *needed = bytes.length;
    return CL_SUCCESS;
}

static cl_int list_one(void *handle, cl_uint room, void *list, cl_uint *count)
{
    if ((!list && !count) || (list && !room))
        return CL_INVALID_VALUE;
    if (list)
        *(void **)list = handle;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static void find_chosen(void)
{
    cl_platform_id platforms[MOST_PLATFORMS] = {0};
    unsigned left = session->settings.triage.device - 1;
    native_driver.clGetPlatformIDs(MOST_PLATFORMS, platforms, NULL);
    for (int i = 0; i < MOST_PLATFORMS && platforms[i] && !chosen_device; i++) {
        cl_device_id devices[MOST_DEVICES] = {0};
        native_driver.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, NULL);
        for (int j = 0; j < MOST_DEVICES && devices[j]; j++) {
            if (left-- == 0) {
                chosen_platform = platforms[i];
                chosen_device = devices[j];
            }
        }
    }
}

static bool has_chosen(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (session->settings.triage.device)
        pthread_once(&once, find_chosen);
    return chosen_device;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *list, cl_uint *count)
{
    return has_chosen() ? list_one(chosen_platform, room, (void *)list, count)
                        : native_driver.clGetPlatformIDs(room, list, count);
}

/* The type to ask the driver for; 0 if there is no such device. What is no type at all goes on. */
static cl_device_type type_to_ask(cl_device_type type)
{
    const cl_device_type known = CL_DEVICE_TYPE_CUSTOM * 2 - 1;
    if (type == CL_DEVICE_TYPE_DEFAULT || type & ~known)
        return type;
    return !worn_profile() || type & worn_profile()->type ? CL_DEVICE_TYPE_ALL : 0;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *list, cl_uint *count)
{
    if (type && !type_to_ask(type)) {
        if (count)
            *count = 0;
        return CL_DEVICE_NOT_FOUND;
    }
    if (type && has_chosen())
        return list_one(chosen_device, room, (void *)list, count);
    return native_driver.clGetDeviceIDs(platform, type ? type_to_ask(type) : 0, room, list, count);
}

static cl_context create_from_type(const cl_context_properties *properties, cl_device_type type,
                                   void (*notify)(const char *, const void *, size_t, void *),
                                   void *data, cl_int *status)
{
    if (type && !type_to_ask(type)) {
        if (status)
            *status = CL_DEVICE_NOT_FOUND;
        return NULL;
    }
    if (type && has_chosen())
        return native_driver.clCreateContext(properties, 1, &chosen_device, notify, data, status);
    return native_driver.clCreateContextFromType(properties, type ? type_to_ask(type) : 0, notify,
                                                 data, status);
}

static void lower_number(struct text *value, size_t at, size_t size, enum limit limit)
{
    const struct profile *profile = worn_profile();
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

static void keep_words(struct text *value)
{
    struct text kept = {0};
    for (char *rest = value->bytes, *word; (word = strsep(&rest, " "));)
        if (profile_has(worn_profile(), word))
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
        if (are_versions ? profile_compiles(worn_profile(), (int)(CL_VERSION_MAJOR(version) * 100 +
                                                                  CL_VERSION_MINOR(version) * 10))
                         : profile_has(worn_profile(), entries[i].name))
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
        if (optional[i].name == name && !profile_has(worn_profile(), optional[i].ability))
            clear_bits(value, ~(cl_ulong)0);
    for (int i = 0; i < LIMITS; i++)
        if (limit_facts[i].query == name && limit_facts[i].size)
            lower_number(value, 0, limit_facts[i].size, i);
}

static void disguise(cl_device_info name, struct text *value)
{
    const struct profile *profile = worn_profile();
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

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *needed)
{
    struct text own = {0};
    size_t size = 0;
    cl_int status = native_driver.clGetDeviceInfo(device, name, 0, NULL, &size);
    if (status == CL_SUCCESS && version_of_query(name) > worn_profile()->version)
        return CL_INVALID_VALUE;
    if (status != CL_SUCCESS || !size || !text_grow(&own, size))
        return native_driver.clGetDeviceInfo(device, name, room, value, needed);
    status = native_driver.clGetDeviceInfo(device, name, size, own.bytes, NULL);
    disguise(name, &own);
    status = status ? status : answer(span_of(&own), room, value, needed);
    text_free(&own);
    return status;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *value, size_t *needed)
{
    const int version = worn_profile()->platform_version;
    if (version < 300 &&
        (name == CL_PLATFORM_NUMERIC_VERSION || name == CL_PLATFORM_EXTENSIONS_WITH_VERSION))
        return CL_INVALID_VALUE;
    const cl_int status = native_driver.clGetPlatformInfo(platform, name, room, value, needed);
    if (status == CL_SUCCESS && value && name == CL_PLATFORM_VERSION)
        lower_version(&(struct text){.bytes = value}, version);
    return status;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                             size_t room, void *value, size_t *needed)
{
    const cl_int status =
        native_driver.clGetKernelWorkGroupInfo(kernel, device, name, room, value, needed);
    if (status == CL_SUCCESS && value &&
        (name == CL_KERNEL_WORK_GROUP_SIZE || name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))
        lower_number(&(struct text){.bytes = value, .length = room}, 0, sizeof(size_t),
                     LIMIT_GROUP);
    return status;
}

void hook_disguise(cl_icd_dispatch *table)
{
    if (worn_profile() || session->settings.triage.device) {
        table->clGetPlatformIDs = get_platforms;
        table->clGetDeviceIDs = get_devices;
        table->clCreateContextFromType = create_from_type;
    }
    if (worn_profile()) {
        table->clGetDeviceInfo = get_device_info;
        table->clGetPlatformInfo = get_platform_info;
        table->clGetKernelWorkGroupInfo = get_group_info;
    }
}
