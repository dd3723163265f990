#include "inject/driver_tables.h"

#include "inject/any_function.h"
#include "os/inject.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_PLATFORMS = 64 };

static struct platform {
    cl_platform_id handle;
    any_function *own[SLOTS];
} platforms[MOST_PLATFORMS];
static atomic_uint platform_count;

static any_function **table_of(const void *handle)
{
    return *(any_function * *const *)handle;
}

static const void *platform_among(const cl_context_properties *properties)
{
    for (; properties && *properties; properties += 2)
        if (*properties == CL_CONTEXT_PLATFORM)
            return *(const void *const *)(properties + 1);
    return NULL;
}

/* The object that says which driver a call is for. */
static const void *handle_among(size_t slot, void *first, void *second, void *third)
{
    if (slot == SLOT(clCreateContext))
        return third && (cl_uint)(uintptr_t)second ? *(void **)third : platform_among(first);
    if (slot == SLOT(clCreateContextFromType) || slot == SLOT(clGetGLContextInfoKHR))
        return platform_among(first);
    if (slot == SLOT(clWaitForEvents))
        return second && (cl_uint)(uintptr_t)first ? *(void **)second : NULL;
    return slot == SLOT(clUnloadCompiler) || slot == SLOT(clGetExtensionFunctionAddress) ? NULL
                                                                                         : first;
}

static any_function *const *own_table(const void *handle)
{
    for (unsigned i = 0; i < platform_count; i++)
        if (!handle || table_of(handle) == table_of(platforms[i].handle))
            return platforms[i].own;
    return table_of(handle);
}

#define FUNCTION(name)                                                                  \
    static void *down_##name(ANY_PARAMETERS)                                            \
    {                                                                                   \
        return own_table(handle_among(SLOT(name), a, b, c))[SLOT(name)](ANY_ARGUMENTS); \
    }
#include "inject/functions.gen.h"
#undef FUNCTION

static cl_int list_platforms(cl_uint room, cl_platform_id *handles, cl_uint *count)
{
    for (cl_uint i = 0; handles && i < room && i < platform_count; i++)
        handles[i] = platforms[i].handle;
    if (count)
        *count = platform_count;
    return CL_SUCCESS;
}

/* The layer's table; or NULL, if it is behind another loader already. */
static any_function *const *attach_layer(void)
{
    static union {
        any_function *slots[SLOTS];
        cl_icd_dispatch named;
    } down;
#define FUNCTION(name) down.slots[SLOT(name)] = down_##name;
#include "inject/functions.gen.h"
#undef FUNCTION
    down.named.clGetPlatformIDs = list_platforms;
    const void *(*attach)(const void *) = layer_export(DRIVER_ENTRY);
    return attach ? (any_function *const *)attach(&down) : NULL;
}

/* A driver's table ends with the functions of its version. */
static size_t slots_of(cl_platform_id platform)
{
    static const struct {
        const char *version;
        size_t first;
    } additions[] = {{"OpenCL 1.1", SLOT(clSetEventCallback)},
                     {"OpenCL 1.2", SLOT(clCreateSubDevices)},
                     {"OpenCL 2.0", SLOT(clCreateCommandQueueWithProperties)},
                     {"OpenCL 2.1", SLOT(clCloneKernel)},
                     {"OpenCL 2.2", SLOT(clSetProgramReleaseCallback)},
                     {"OpenCL 3.0", SLOT(clCreateBufferWithProperties)}};
    char version[1024] = "";
    (*(cl_icd_dispatch **)platform)
        ->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL);
    for (size_t i = 0; i < sizeof additions / sizeof *additions; i++)
        if (strcmp(version, additions[i].version) < 0)
            return additions[i].first;
    return SLOTS;
}

static void enter_platform(cl_platform_id handle)
{
    static any_function *const *layer;
    struct platform *platform = &platforms[platform_count];
    any_function **table = table_of(handle);
    for (unsigned i = 0; i < platform_count; i++)
        if (platforms[i].handle == handle)
            return;
    const bool is_new = !platform_count || own_table(handle) == table;
    const size_t slots = is_new ? slots_of(handle) : SLOTS, size = slots * sizeof(void *);
    platform->handle = handle;
    memcpy((void *)platform->own, is_new ? table : (const void *)own_table(handle), size);
    if (platform_count++ == 0)
        layer = attach_layer();
    if (!layer || !is_new || !make_writable((void *)table, size))
        return;
    /* No loader calls these two. With the tag of cl_khr_icd 2 in both, a new one would leave the
     * table for one of its own. */
    if (table[SLOT(clGetPlatformIDs)] == table[SLOT(clUnloadCompiler)])
        table[SLOT(clGetPlatformIDs)] = table[SLOT(clUnloadCompiler)] = NULL;
    for (size_t slot = SLOT(clGetPlatformInfo); slot < slots; slot++)
        if (table[slot] && layer[slot] && slot != SLOT(clGetExtensionFunctionAddress) &&
            slot != SLOT(clUnloadCompiler))
            table[slot] = layer[slot];
}

void enter_driver(void *(*look_up)(const char *name))
{
    cl_platform_id handles[MOST_PLATFORMS];
    cl_uint count = 0;
    __typeof__(list_platforms) *list = look_up(LIST_PLATFORMS);
    if (!list || list(MOST_PLATFORMS, handles, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS && platform_count < MOST_PLATFORMS; i++)
        if (handles[i])
            enter_platform(handles[i]);
}
