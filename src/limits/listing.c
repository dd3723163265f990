#include "limits/listing.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum field {
    FIELD_NAME = LIMITS,
    FIELD_TYPE,
    FIELD_VERSION,
    FIELD_C_VERSION,
    FIELD_PLATFORM_VERSION,
    FIELD_EXTENSIONS,
    FIELD_FEATURES,
    FIELD_QUEUES,
    FIELD_SVM,
    FIELD_OTHER
};

/* Besides these, each limit goes by the name of its query. The first that fits is taken, in any
 * case. AMD's labels end in a colon, which the short ones need. */
static const struct label {
    int field, count;
    const char *texts[3];
    bool begins_device;
} labels[] = {
    {FIELD_NAME, 0, {"Device Name", "CL_DEVICE_NAME"}, true},
    {FIELD_TYPE, 0, {"Device Type:"}, true},
#define LABEL(field, count, ...) {field, count, {__VA_ARGS__}, false}
    LABEL(FIELD_NAME, 0, "Name:"),
    LABEL(FIELD_TYPE, 0, "Device Type", "CL_DEVICE_TYPE"),
    LABEL(FIELD_VERSION, 0, "Device Version", "Version:", "CL_DEVICE_VERSION"),
    LABEL(FIELD_C_VERSION, 0, "Device OpenCL C Version", "CL_DEVICE_OPENCL_C_VERSION"),
    LABEL(FIELD_PLATFORM_VERSION, 0, "Platform Version", "CL_PLATFORM_VERSION"),
    LABEL(FIELD_OTHER, 0, "Device Extensions with Version"),
    LABEL(FIELD_EXTENSIONS, 0, "Device Extensions", "Extensions:", "CL_DEVICE_EXTENSIONS"),
    LABEL(FIELD_FEATURES, 0, "Device OpenCL C features", "CL_DEVICE_OPENCL_C_FEATURES"),
    LABEL(FIELD_QUEUES, 0, "CL_DEVICE_QUEUE_PROPERTIES", "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"),
    LABEL(FIELD_SVM, 0, "CL_DEVICE_SVM_CAPABILITIES"),
    LABEL(LIMIT_SIDE_0, 3, "CL_DEVICE_MAX_WORK_ITEM_SIZES", "Max work item sizes"),
    LABEL(LIMIT_SIDE_0, 3, "CL_DEVICE_MAX_WORK_GROUP_SIZES"), /* its name in OpenCL 3.1 */
    LABEL(LIMIT_WIDTH_2D, 2, "Max 2D image size"),
    LABEL(LIMIT_WIDTH_3D, 3, "Max 3D image size"),
    LABEL(LIMIT_UNITS, 1, "Max compute units"),
    LABEL(LIMIT_GROUP, 1, "Max work group size"),
    LABEL(LIMIT_SIDE_0, 1, "Max work items[0]"),
    LABEL(LIMIT_SIDE_1, 1, "Max work items[1]"),
    LABEL(LIMIT_SIDE_2, 1, "Max work items[2]"),
    LABEL(LIMIT_ALLOCATION, 1, "Max memory allocation"),
    LABEL(LIMIT_GLOBAL, 1, "Global memory size"),
    LABEL(LIMIT_LOCAL, 1, "Local memory size"),
    LABEL(LIMIT_CONSTANT, 1, "Max constant buffer size", "Constant buffer size"),
    LABEL(LIMIT_CONSTANT_ARGUMENTS, 1, "Max number of constant args"),
    LABEL(LIMIT_PARAMETERS, 1, "Max size of kernel argument"),
    LABEL(LIMIT_ALIGNMENT, 1, "Alignment of base address", "Alignment (bits) of base address"),
    LABEL(LIMIT_IMAGES, 1, "Image support"),
    LABEL(LIMIT_READ_IMAGES, 1, "Max number of read image args",
          "Max number of images read arguments"),
    LABEL(LIMIT_WRITE_IMAGES, 1, "Max number of write image args",
          "Max number of images write arguments"),
    LABEL(LIMIT_READ_WRITE_IMAGES, 1, "Max number of read/write image args",
          "Max read/write image args"),
    LABEL(LIMIT_SAMPLERS, 1, "Max number of samplers per kernel", "Max samplers within kernel"),
    LABEL(LIMIT_WIDTH_2D, 1, "Max image 2D width"),
    LABEL(LIMIT_HEIGHT_2D, 1, "Max image 2D height"),
    LABEL(LIMIT_WIDTH_3D, 1, "Max image 3D width"),
    LABEL(LIMIT_HEIGHT_3D, 1, "Max image 3D height"),
    LABEL(LIMIT_DEPTH_3D, 1, "Max image 3D depth"),
    LABEL(LIMIT_BUFFER_PIXELS, 1, "Max size for 1D images from buffer"),
    LABEL(LIMIT_LAYERS, 1, "Max 1D or 2D image array size"),
    LABEL(LIMIT_SUB_GROUPS, 1, "Max sub-groups per work group"),
    LABEL(LIMIT_VARIABLE, 1, "Max size for global variable", "Max global variable size"),
    LABEL(LIMIT_PIPES, 1, "Max number of pipe args", "Max pipe arguments"),
    LABEL(LIMIT_NON_UNIFORM, 1, "Non-uniform work-groups"),
    LABEL(LIMIT_OUT_OF_ORDER, 1, "Out-of-order execution", "Out-of-Order:"),
    LABEL(LIMIT_SVM, 1, "Coarse-grained buffer sharing", "Coarse grain buffer"),
    LABEL(LIMIT_SVM_FINE, 1, "Fine-grained buffer sharing", "Fine grain buffer"),
    LABEL(LIMIT_SVM_SYSTEM, 1, "Fine-grained system sharing", "Fine grain system"),
    LABEL(LIMIT_SVM_ATOMICS, 1, "Atomics"),
};

/* What follows the label, or NULL. */
static const char *value_after(const char *line, const char *label)
{
    const size_t length = strlen(label);
    if (!starts_with_any_case(line, label) ||
        (label[length - 1] != ':' && !strchr(" :", line[length])))
        return NULL;
    return line + length + strspn(line + length, " :");
}

static void add_ability(struct listing *listing, const char *word, size_t length)
{
    char *list = listing->device.abilities;
    const size_t used = strlen(list);
    if (used + length + 2 <= sizeof listing->device.abilities)
        sprintf(list + used, "%s%.*s", used ? " " : "", (int)length, word);
    else if (!listing->problem->length)
        text_add(listing->problem, "a device's extensions are longer than the limit of 16 KiB");
}

static bool is_ability(const char *word)
{
    return starts_with(word, "cl_") || starts_with(word, "cles_") ||
           starts_with(word, "__opencl_c_");
}

static void add_abilities(struct listing *listing, const char *text)
{
    for (size_t length; *(text += strcspn(text, WORD)); text += length)
        if (length = strspn(text, WORD), is_ability(text))
            add_ability(listing, text, length);
    listing->lists_abilities = true;
}

static void set_limit(struct profile *device, int limit, cl_ulong value)
{
    if (!device->is_known[limit])
        device->limits[limit] = value;
    device->is_known[limit] = true;
}

static bool take_truth(struct profile *device, int limit, const char *value)
{
    const bool is_yes = word_in(value, "Yes CL_TRUE true");
    if (!is_yes && !word_in(value, "No CL_FALSE false"))
        return false;
    set_limit(device, limit, is_yes);
    return true;
}

/* As "1024x1024x64 pixels", "1024 1024 64", "[1024,1024,64]" or "49152 (48KiB)". */
static bool take_numbers(struct profile *device, const struct label *label, const char *value)
{
    char *end = (char *)value;
    for (int i = 0; i < label->count; i++) {
        const char *start = end + (label->count > 1 ? strspn(end, "x ,[") : 0);
        errno = 0;
        const cl_ulong number = strtoull(start, &end, 10);
        if (!isdigit((unsigned char)*start) || errno)
            return false;
        set_limit(device, label->field + i, number);
    }
    return !*end || *end == ']' || starts_with(end, " (") || starts_with(end, " pixels") ||
           starts_with(end, " images") || starts_with(end, " bits");
}

/* A label may go on, as in "Local memory size per CU (AMD)", and a query may have failed. */
static void take_limit(struct listing *listing, const struct label *label, const char *value)
{
    if (listing->device.is_known[label->field] || (*value && strchr("(<{\"", *value)) ||
        take_truth(&listing->device, label->field, value) ||
        take_numbers(&listing->device, label, value) || listing->problem->length)
        return;
    if (listing->line)
        text_format(listing->problem, "line %d: ", listing->line);
    text_format(listing->problem, "`%s` is `%.40s`, which is not a value as clinfo prints it",
                label->texts[0], value);
}

static cl_device_type type_in(const char *value)
{
    static const char *const names[] = {"CPU", "GPU", "ACCELERATOR", "CUSTOM"};
    cl_device_type type = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        type |= find_any_case(value, names[i]) ? CL_DEVICE_TYPE_CPU << i : 0;
    return type;
}

static void take_field(struct listing *listing, const struct label *label, const char *value)
{
    static const char *const svm[] = {"COARSE_GRAIN", "FINE_GRAIN_BUFFER", "SYSTEM", "ATOMICS"};
    struct profile *device = &listing->device;
    switch (label->field) {
    case FIELD_NAME:
        snprintf(device->name, sizeof device->name, "%s", value);
        break;
    case FIELD_TYPE:
        device->type = type_in(value);
        break;
    case FIELD_VERSION:
        device->version = device->version ? device->version : version_in(value);
        break;
    case FIELD_C_VERSION:
        device->c_version = version_in(value);
        break;
    case FIELD_PLATFORM_VERSION:
        if (version_in(value) > listing->platform_version)
            listing->platform_version = version_in(value);
        break;
    case FIELD_EXTENSIONS:
    case FIELD_FEATURES:
        listing->has_extensions |= label->field == FIELD_EXTENSIONS;
        listing->has_features |= label->field == FIELD_FEATURES;
        add_abilities(listing, value);
        break;
    case FIELD_QUEUES:
        set_limit(device, LIMIT_OUT_OF_ORDER, strstr(value, "OUT_OF_ORDER") != NULL);
        break;
    case FIELD_SVM:
        for (int i = 0; i < (int)COUNT_OF(svm); i++)
            set_limit(device, LIMIT_SVM + i, strstr(value, svm[i]) != NULL);
        break;
    case FIELD_OTHER:
        break;
    default:
        take_limit(listing, label, value);
    }
}

static bool take_labelled(struct listing *listing, struct label label, const char *line)
{
    for (size_t i = 0; i < COUNT_OF(label.texts) && label.texts[i]; i++) {
        const char *value = value_after(line, label.texts[i]);
        if (!value)
            continue;
        if (label.begins_device && listing->line)
            listing_end_device(listing);
        listing->has_begun |= label.field != FIELD_PLATFORM_VERSION;
        label.texts[0] = label.texts[i]; /* for messages */
        take_field(listing, &label, value);
        return true;
    }
    return false;
}

void listing_take(struct listing *listing, const char *line)
{
    if (listing->lists_abilities && (!*line || is_ability(line))) {
        add_abilities(listing, line);
        return;
    }
    listing->lists_abilities = false;
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (take_labelled(listing, labels[i], line))
            return;
    for (int i = 0; i < LIMITS; i++)
        if (take_labelled(listing, (struct label)LABEL(i, 1, limit_facts[i].name), line))
            return;
}

static const char *first_missing(const struct listing *listing)
{
    const struct profile *device = &listing->device;
    const struct {
        bool is_there;
        const char *name;
    } needed[] = {{*device->name, "name"},
                  {device->type, "type"},
                  {device->version, "version"},
                  {device->limits[LIMIT_GROUP], "largest work-group size"},
                  {device->limits[LIMIT_SIDE_0] && device->limits[LIMIT_SIDE_1] &&
                       device->limits[LIMIT_SIDE_2],
                   "largest work-item sizes"},
                  {device->is_known[LIMIT_LOCAL], "local memory size"},
                  {listing->has_extensions, "extensions"}};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!needed[i].is_there)
            return needed[i].name;
    return NULL;
}

/* Before OpenCL 3.0, and in AMD's listing, features follow from the version and the limits. Where a
 * 3.0 device's listing gives no clue, they are left as the real device has them. */
static void add_implied(struct listing *listing)
{
    struct profile *device = &listing->device;
    if (device->version < 300)
        set_limit(device, LIMIT_NON_UNIFORM, device->version >= 200);
    for (int i = LIMIT_SVM; i < LIMITS && device->version < 200; i++)
        set_limit(device, i, 0);
    if (device->version >= 310 && !profile_has(device, "__opencl_c_subgroups"))
        add_abilities(listing, "__opencl_c_subgroups");
    if (listing->has_features)
        return;
    add_abilities(listing, "__opencl_c_int64");
    if (!profile_lacks(device, LIMIT_IMAGES, 1))
        add_abilities(listing, "__opencl_c_images");
    if (profile_has(device, "cl_khr_fp64"))
        add_abilities(listing, "__opencl_c_fp64");
    if (profile_has(device, "cl_khr_3d_image_writes"))
        add_abilities(listing, "__opencl_c_3d_image_writes");
    if (profile_has(device, "cl_khr_subgroups") || device->limits[LIMIT_SUB_GROUPS])
        add_abilities(listing, "__opencl_c_subgroups");
    if (device->c_version == 200 || device->limits[LIMIT_VARIABLE] ||
        (device->version >= 300 && !device->is_known[LIMIT_VARIABLE]))
        add_abilities(listing,
                      "__opencl_c_generic_address_space __opencl_c_program_scope_global_variables "
                      "__opencl_c_read_write_images __opencl_c_atomic_order_acq_rel "
                      "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device "
                      "__opencl_c_atomic_scope_all_devices __opencl_c_pipes "
                      "__opencl_c_device_enqueue __opencl_c_work_group_collective_functions");
}

void listing_end_device(struct listing *listing)
{
    struct profile *device = &listing->device;
    const char *missing = first_missing(listing);
    if (!missing) {
        if (!device->c_version)
            device->c_version = device->version < 120 ? device->version : 120;
        device->platform_version = listing->platform_version > device->version
                                       ? listing->platform_version
                                       : device->version;
        add_implied(listing);
        text_add_bytes(listing->profiles, device, sizeof *device);
    } else if (listing->has_begun && !listing->first_lack.length) {
        text_format(&listing->first_lack, "%s has no %s",
                    *device->name ? device->name : "the first", missing);
    }
    *device = (struct profile){0};
    listing->has_begun = listing->has_extensions = listing->has_features = false;
    listing->lists_abilities = false;
}
