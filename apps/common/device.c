#include "common/device.h"

#include "common/errors.h"
#include "common/messages.h"
#include "common/sizes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 64 };

struct device_wishes device_wishes;
struct device device;

struct candidate {
    cl_platform_id platform;
    cl_device_id id;
    cl_device_type type;
    char name[sizeof device.name], platform_name[256];
};

void *device_query(cl_device_id id, cl_device_info what, size_t size, void *value)
{
    check(clGetDeviceInfo(id, what, size, value, NULL), "query a device");
    return value;
}

// The devices that can build a kernel and share our byte order; there is at least one.
static size_t find_all(struct candidate *found)
{
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count;
    if (clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    size_t count = 0;
    for (size_t p = 0; p < smaller(platform_count, MOST_DEVICES); p++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint listed;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &listed))
            continue;
        for (size_t d = 0; d < smaller(listed, MOST_DEVICES) && count < MOST_DEVICES; d++) {
            if (!DEVICE_INFO(ids[d], CL_DEVICE_AVAILABLE, cl_bool) ||
                !DEVICE_INFO(ids[d], CL_DEVICE_ENDIAN_LITTLE, cl_bool) ||
                !DEVICE_INFO(ids[d], CL_DEVICE_COMPILER_AVAILABLE, cl_bool))
                continue;
            struct candidate *one = &found[count++];
            one->platform = platforms[p];
            one->id = ids[d];
            one->type = DEVICE_INFO(ids[d], CL_DEVICE_TYPE, cl_device_type);
            device_query(ids[d], CL_DEVICE_NAME, sizeof one->name, one->name);
            check(clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof one->platform_name,
                                    one->platform_name, NULL),
                  "query a platform");
        }
    }
    if (!count)
        fail("there is no OpenCL device; install your GPU's driver, or PoCL (pocl-opencl-icd) to "
             "use the CPU");
    return count;
}

static const char *type_name(const struct candidate *one)
{
    return one->type & CL_DEVICE_TYPE_GPU   ? "gpu"
           : one->type & CL_DEVICE_TYPE_CPU ? "cpu"
                                            : "accelerator";
}

void devices_print(FILE *stream)
{
    struct candidate all[MOST_DEVICES];
    const size_t count = find_all(all);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%zu  %s  %s (%s)\n", i, type_name(&all[i]), all[i].name,
                all[i].platform_name);
}

// In either case.
static bool contains(const char *text, const char *part)
{
    while (strncasecmp(text, part, strlen(part)) != 0)
        if (!*text++)
            return false;
    return true;
}

static bool answers_to(const struct candidate *one, size_t place, const char *wish)
{
    // A longer number is part of a name, as in "4090".
    if (*wish && strlen(wish) <= 2 && !wish[strspn(wish, "0123456789")])
        return strtoull(wish, NULL, 10) == place;
    if (!strcasecmp(wish, "gpu") || !strcasecmp(wish, "cpu") || !strcasecmp(wish, "accelerator"))
        return !strcasecmp(wish, type_name(one));
    if (!strcasecmp(wish, "pocl"))
        wish = "Portable Computing Language";
    return contains(one->name, wish) || contains(one->platform_name, wish);
}

static struct candidate choose(void)
{
    struct candidate all[MOST_DEVICES];
    const size_t count = find_all(all);
    for (size_t i = 0; i < count; i++)
        if (answers_to(&all[i], i, device_wishes.name ? device_wishes.name : "gpu"))
            return all[i];
    if (!device_wishes.name)
        return all[0];
    note("the devices are:");
    if (verbosity != QUIET)
        devices_print(stderr);
    fail("there is no device `%s`", device_wishes.name);
}

static void read_limits(void)
{
    const cl_device_id id = device.id;
    size_t sides[16];
    device_query(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides);
    device.largest_group =
        smaller(sides[0], DEVICE_INFO(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t));
    device.units = DEVICE_INFO(id, CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint);
    device.local_bytes = DEVICE_INFO(id, CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong);
    device.has_double = DEVICE_INFO(id, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl_uint) > 0;
    device.has_vectors = DEVICE_INFO(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl_uint) > 1;

    // A quarter is left to the driver and the display.
    device.memory = DEVICE_INFO(id, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong) / 4 * 3;
    if (device_wishes.mebibytes)
        device.memory = smaller(device.memory, device_wishes.mebibytes * MIB);
    device.largest_buffer = smaller(DEVICE_INFO(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong),
                                    smaller(device.memory, 1024 * MIB));
}

void device_open(void)
{
    const struct candidate chosen = choose();
    device.id = chosen.id;
    device.is_cpu = chosen.type & CL_DEVICE_TYPE_CPU;
    memcpy(device.name, chosen.name, sizeof device.name);
    read_limits();
    detail("running on %s, with buffers of up to %zu MiB", device.name,
           device.largest_buffer / MIB);

    cl_int status;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)chosen.platform, 0};
    device.context = clCreateContext(properties, 1, &device.id, NULL, NULL, &status);
    check(status, "open the device");
    device.queue =
        clCreateCommandQueue(device.context, device.id, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "make a command queue");
}

void device_close(void)
{
    check(clFinish(device.queue), "finish the work");
    clReleaseCommandQueue(device.queue);
    clReleaseContext(device.context);
}

size_t device_share(size_t buffers)
{
    return smaller(device.largest_buffer, device.memory / buffers);
}
