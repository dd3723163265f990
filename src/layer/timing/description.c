/* What the command needs to know of a launch, to give advice on it when the program has ended. */
#include "base/store.h"
#include "layer/timing/activities.h"
#include "protocol/rewriting.h"

#include <xxhash.h>

static json_t *sizes_json(const size_t *sizes, cl_uint count)
{
    json_t *list = json_array();
    for (cl_uint i = 0; i < count; i++)
        json_array_append_new(list, json_integer((json_int_t)(sizes[i] & INT64_MAX)));
    return list;
}

static json_t *device_json(cl_device_id device)
{
    SCOPED struct text name = {0}, identity = {0};
    add_device_text(&name, device, CL_DEVICE_NAME);
    add_device_identity(&identity, device);
    return json_pack(
        "{so so si sb}", "name", json_text(span_of(&name)), "identity",
        json_textf("%llx", (unsigned long long)XXH3_64bits(identity.bytes, identity.length)),
        "units", QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS), "is_cpu",
        is_cpu(device));
}

static json_t *arguments_json(struct kernel *kernel)
{
    json_t *list = json_array();
    OS_HOLD(&kernel->lock);
    for (const struct argument *at = kernel->arguments; at < kernel->arguments + kernel->count;
         at++) {
        json_int_t value = 0;
        const bool is_number = at->bytes.length && at->bytes.length <= sizeof value;
        if (is_number)
            memcpy(&value, at->bytes.bytes, at->bytes.length);
        if (at->memory)
            value = (json_int_t)at->memory->facts.size;
        json_array_append_new(list, is_number
                                        ? json_pack("{sI}", at->memory ? "bytes" : "value", value)
                                        : json_object());
    }
    return list;
}

/* Asking the driver's compiler for its macros would take a build, in the middle of what is timed.
 * These are the ones that its answers to queries promise. */
static void add_likely_macros(struct text *out, cl_device_id device, struct span units)
{
    const char *options = field_at(field_at(field_at(units, 0), UNIT_ORDER), ORDER_OPTIONS).bytes;
    const int asked = version_asked(options), version = asked > 120 ? asked : 120;
    SCOPED struct text extensions = {0};
    text_format(out,
                "__OPENCL_VERSION__=%d\n__OPENCL_C_VERSION__=%d\nCL_VERSION_1_0=100\n"
                "CL_VERSION_1_1=110\nCL_VERSION_1_2=120\nCL_VERSION_2_0=200\nCL_VERSION_3_0=300\n"
                "__ENDIAN_LITTLE__=1\n__IMAGE_SUPPORT__=1\n",
                version, version);
    if (version >= 310)
        text_add(out, "CL_VERSION_3_1=310\n");
    add_device_text(&extensions, device, CL_DEVICE_EXTENSIONS);
    for (char *rest = extensions.bytes, *name; (name = split_off(&rest, " "));)
        if (*name)
            text_format(out, "%s=1\n", name);
}

/* It is too long for a message, and so goes through the cache: once for each program. */
static json_t *store_sources(struct program *program, cl_device_id device)
{
    const struct span stored = KEY_OF(program->hash, (uintptr_t)device);
    char key[24] = "";
    if (table_get(stored, key, sizeof key))
        return json_string(key);
    SCOPED_INPUTS inputs = program_inputs(program, device);
    SCOPED struct text macros = {0}, value = {0};
    const struct span units = span_of(&inputs.units);
    add_likely_macros(&macros, device, units);
    fields_add(&value, span_of(&macros));
    fields_add(&value, units);
    snprintf(key, sizeof key, "%llx", (unsigned long long)XXH3_64bits(value.bytes, value.length));
    store_put(session->cache, SOURCES_CATEGORY, (struct span){key, strlen(key)}, span_of(&value));
    table_put(stored, key, sizeof key);
    return json_string(key);
}

void describe_launch(json_t *description, const struct launching *launch)
{
    struct program *program = program_of(launch->kernel);
    cl_kernel handle = launch->kernel->object.handle;
    json_object_update_new(
        description,
        json_pack(
            "{so so* so so sI sI so*}", "global", sizes_json(launch->global, launch->dimensions),
            "local", launch->local ? sizes_json(launch->local, launch->dimensions) : NULL, "on",
            device_json(launch->device), "arguments", arguments_json(launch->kernel), "multiple",
            (json_int_t)QUERY(size_t, clGetKernelWorkGroupInfo, handle, launch->device,
                              CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
            "largest_group",
            (json_int_t)QUERY(size_t, clGetKernelWorkGroupInfo, handle, launch->device,
                              CL_KERNEL_WORK_GROUP_SIZE),
            "sources", program ? store_sources(program, launch->device) : NULL));
}
