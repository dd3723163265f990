#include "limits/listing.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    const char *text;
    int field, count;
    bool begins_device;
} labels[] = {
    {"Device Name", FIELD_NAME, 0, true},
    {"CL_DEVICE_NAME", FIELD_NAME, 0, true},
    {"Device Type:", FIELD_TYPE, 0, true},
    {"Name:", FIELD_NAME, 0, false},
    {"Device Type", FIELD_TYPE, 0, false},
    {"CL_DEVICE_TYPE", FIELD_TYPE, 0, false},
    {"Device Version", FIELD_VERSION, 0, false},
    {"Version:", FIELD_VERSION, 0, false},
    {"CL_DEVICE_VERSION", FIELD_VERSION, 0, false},
    {"Device OpenCL C Version", FIELD_C_VERSION, 0, false},
    {"CL_DEVICE_OPENCL_C_VERSION", FIELD_C_VERSION, 0, false},
    {"Platform Version", FIELD_PLATFORM_VERSION, 0, false},
    {"CL_PLATFORM_VERSION", FIELD_PLATFORM_VERSION, 0, false},
    {"Device Extensions with Version", FIELD_OTHER, 0, false},
    {"Device Extensions", FIELD_EXTENSIONS, 0, false},
    {"Extensions:", FIELD_EXTENSIONS, 0, false},
    {"CL_DEVICE_EXTENSIONS", FIELD_EXTENSIONS, 0, false},
    {"Device OpenCL C features", FIELD_FEATURES, 0, false},
    {"CL_DEVICE_OPENCL_C_FEATURES", FIELD_FEATURES, 0, false},
    {"CL_DEVICE_QUEUE_PROPERTIES", FIELD_QUEUES, 0, false},
    {"CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", FIELD_QUEUES, 0, false},
    {"CL_DEVICE_SVM_CAPABILITIES", FIELD_SVM, 0, false},
    {"CL_DEVICE_MAX_WORK_ITEM_SIZES", LIMIT_SIDE_0, 3, false},
    {"Max work item sizes", LIMIT_SIDE_0, 3, false},
    {"Max 2D image size", LIMIT_WIDTH_2D, 2, false},
    {"Max 3D image size", LIMIT_WIDTH_3D, 3, false},
#define ONE(text, limit) {text, limit, 1, false}
    ONE("Max compute units", LIMIT_UNITS),
    ONE("Max work group size", LIMIT_GROUP),
    ONE("Max work items[0]", LIMIT_SIDE_0),
    ONE("Max work items[1]", LIMIT_SIDE_1),
    ONE("Max work items[2]", LIMIT_SIDE_2),
    ONE("Max memory allocation", LIMIT_ALLOCATION),
    ONE("Global memory size", LIMIT_GLOBAL),
    ONE("Local memory size", LIMIT_LOCAL),
    ONE("Max constant buffer size", LIMIT_CONSTANT),
    ONE("Constant buffer size", LIMIT_CONSTANT),
    ONE("Max number of constant args", LIMIT_CONSTANT_ARGUMENTS),
    ONE("Max size of kernel argument", LIMIT_PARAMETERS),
    ONE("Alignment of base address", LIMIT_ALIGNMENT),
    ONE("Alignment (bits) of base address", LIMIT_ALIGNMENT),
    ONE("Image support", LIMIT_IMAGES),
    ONE("Max number of read image args", LIMIT_READ_IMAGES),
    ONE("Max number of images read arguments", LIMIT_READ_IMAGES),
    ONE("Max number of write image args", LIMIT_WRITE_IMAGES),
    ONE("Max number of images write arguments", LIMIT_WRITE_IMAGES),
    ONE("Max number of read/write image args", LIMIT_READ_WRITE_IMAGES),
    ONE("Max read/write image args", LIMIT_READ_WRITE_IMAGES),
    ONE("Max number of samplers per kernel", LIMIT_SAMPLERS),
    ONE("Max samplers within kernel", LIMIT_SAMPLERS),
    ONE("Max image 2D width", LIMIT_WIDTH_2D),
    ONE("Max image 2D height", LIMIT_HEIGHT_2D),
    ONE("Max image 3D width", LIMIT_WIDTH_3D),
    ONE("Max image 3D height", LIMIT_HEIGHT_3D),
    ONE("Max image 3D depth", LIMIT_DEPTH_3D),
    ONE("Max size for 1D images from buffer", LIMIT_BUFFER_PIXELS),
    ONE("Max 1D or 2D image array size", LIMIT_LAYERS),
    ONE("Max sub-groups per work group", LIMIT_SUB_GROUPS),
    ONE("Max size for global variable", LIMIT_VARIABLE),
    ONE("Max global variable size", LIMIT_VARIABLE),
    ONE("Max number of pipe args", LIMIT_PIPES),
    ONE("Max pipe arguments", LIMIT_PIPES),
    ONE("Non-uniform work-groups", LIMIT_NON_UNIFORM),
    ONE("Out-of-order execution", LIMIT_OUT_OF_ORDER),
    ONE("Out-of-Order:", LIMIT_OUT_OF_ORDER),
    ONE("Coarse-grained buffer sharing", LIMIT_SVM),
    ONE("Coarse grain buffer", LIMIT_SVM),
    ONE("Fine-grained buffer sharing", LIMIT_SVM_FINE),
    ONE("Fine grain buffer", LIMIT_SVM_FINE),
    ONE("Fine-grained system sharing", LIMIT_SVM_SYSTEM),
    ONE("Fine grain system", LIMIT_SVM_SYSTEM),
    ONE("Atomics", LIMIT_SVM_ATOMICS),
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
                label->text, value);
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
        *(label->field == FIELD_FEATURES ? &listing->has_features : &listing->has_extensions) =
            true;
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

static bool take_labelled(struct listing *listing, const struct label *label, const char *line)
{
    const char *value = value_after(line, label->text);
    if (!value)
        return false;
    if (label->begins_device && listing->line)
        listing_end_device(listing);
    listing->has_begun |= label->field != FIELD_PLATFORM_VERSION;
    take_field(listing, label, value);
    return true;
}

void listing_take(struct listing *listing, const char *line)
{
    if (listing->lists_abilities && (!*line || is_ability(line))) {
        add_abilities(listing, line);
        return;
    }
    listing->lists_abilities = false;
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (take_labelled(listing, &labels[i], line))
            return;
    for (int i = 0; i < LIMITS; i++)
        if (take_labelled(listing, &(struct label){limit_facts[i].name, i, 1, false}, line))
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
    } else if (listing->has_begun && !listing->shortfall.length) {
        text_format(&listing->shortfall, "%s has no %s", *device->name ? device->name : "the first",
                    missing);
    }
    *device = (struct profile){0};
    listing->has_begun = listing->has_extensions = listing->has_features = false;
    listing->lists_abilities = false;
}
