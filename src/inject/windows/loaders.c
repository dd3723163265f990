#include "inject/windows/loaders.h"

#include "inject/any_function.h"
#include "inject/driver_tables.h"
#include "inject/windows/images.h"
#include "inject/windows/own.h"
#include "os/thread.h"

#include <stdatomic.h>

/* Each loader looks there, and no driver has reason to. */
#define VENDORS_KEY "\\Khronos\\OpenCL\\Vendors"
#define DRIVERS_EXPORT "clGetExtensionFunctionAddress"

enum { MOST_LOADERS = 16 };

static struct loader {
    _Atomic HMODULE module; /* NULL if there is none here */
    any_function *functions[SLOTS];
} loaders[MOST_LOADERS];

static bool is_late;

/* The layer is stacked on the one that the program last took a function of. It then serves all. */
static const struct loader *_Atomic latest;
static any_function *below[SLOTS];
static any_function *const *top = below;

static any_function *in_any_loader(size_t slot)
{
    for (const struct loader *loader = loaders; loader < loaders + MOST_LOADERS; loader++)
        if (loader->module && loader->functions[slot])
            return loader->functions[slot];
    return NULL;
}

static void stack_layer(void)
{
    const struct loader *chosen = latest;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        HMODULE pinned;
        below[slot] = chosen->module ? chosen->functions[slot] : NULL;
        below[slot] = below[slot] ? below[slot] : in_any_loader(slot);
        if (below[slot])
            GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                   GET_MODULE_HANDLE_EX_FLAG_PIN,
                               (void *)below[slot], &pinned);
    }
    cl_int (*init)(cl_uint, any_function *const *, cl_uint *, any_function *const **) =
        layer_export("clInitLayer");
    if (init)
        init(SLOTS, below, &(cl_uint){0}, &top);
    else
        tell_missed("it did not load " LAYER_FILE);
}

static any_function *find(size_t slot)
{
    static struct os_once once;
    os_once(&once, stack_layer);
    return below[slot] ? top[slot] : in_any_loader(slot);
}

#define FUNCTION(name)                          \
    static void *forward_##name(ANY_PARAMETERS) \
    {                                           \
        return find(SLOT(name))(ANY_ARGUMENTS); \
    }
#include "inject/functions.gen.h"
#undef FUNCTION

static const struct {
    const char *name;
    any_function *forward;
} functions[SLOTS] = {
#define FUNCTION(name) [SLOT(name)] = {#name, forward_##name},
#include "inject/functions.gen.h"
#undef FUNCTION
};

/* What stands in for a loader under its name counts as one. */
static bool is_a_loader(HMODULE module)
{
    return export_of(module, "clGetPlatformIDs") &&
           (is_named(module, L"OpenCL.dll") ||
            (!export_of(module, LIST_PLATFORMS) && has_text(module, VENDORS_KEY)));
}

static struct loader *loader_in(HMODULE module)
{
    for (struct loader *loader = loaders; loader < loaders + MOST_LOADERS; loader++)
        if (loader->module == module)
            return loader;
    return NULL;
}

bool notice_module(HMODULE module)
{
    struct loader *loader = loader_in(NULL);
    if (is_late || !loader || loader_in(module) || !is_a_loader(module))
        return loader_in(module);
    for (size_t slot = 0; slot < SLOTS; slot++)
        loader->functions[slot] =
            functions[slot].name ? export_of(module, functions[slot].name) : NULL;
    loader->module = module;
    return true;
}

void forget_module(HMODULE module)
{
    if (loader_in(module))
        loader_in(module)->module = NULL;
}

void notice_first_modules(const HMODULE *modules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        is_late |= export_of(modules[i], DRIVERS_EXPORT) && !is_a_loader(modules[i]);
    for (size_t i = 0; i < count; i++)
        notice_module(modules[i]);
}

bool is_too_late(void)
{
    return is_late;
}

void *through_layer(void *function)
{
    for (const struct loader *loader = loaders; loader < loaders + MOST_LOADERS; loader++)
        for (size_t slot = 0; function && loader->module && slot < SLOTS; slot++)
            if (function == (void *)loader->functions[slot]) {
                latest = loader;
                return (void *)functions[slot].forward;
            }
    return function;
}

void notice_lookup(const char *name, void *found, void *caller)
{
    static struct os_lock lock;
    static _Atomic uintptr_t entering; /* a driver may look up its own parts meanwhile */
    HMODULE module;
    if (is_late || strcmp(name, DRIVERS_EXPORT) != 0 || entering == os_thread_key() ||
        through_layer(found) != found || !RtlPcToFileHeader(caller, (void **)&module) ||
        !has_text(module, VENDORS_KEY))
        return;
    OS_HOLD(&lock);
    entering = os_thread_key();
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       found, &module);
    enter_driver(found);
    entering = 0;
}

bool make_writable(void *start, size_t size)
{
    DWORD before;
    return VirtualProtect(start, size, PAGE_READWRITE, &before);
}
