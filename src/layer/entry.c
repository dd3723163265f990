/* The loader's way in: cl_loader_layers. */
#include "layer/call/dispatch.h"
#include "layer/layer.h"
#include "layer/observers.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static cl_icd_dispatch hooked, unconverted;

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char title[] = "clsan " CLSAN_VERSION;
    const bool is_version = param_name == CL_LAYER_API_VERSION;
    const size_t size = is_version ? sizeof version : sizeof title;
    if ((!is_version && param_name != CL_LAYER_NAME) || (param_value && param_value_size < size))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, is_version ? (const void *)&version : title, size);
    if (param_value_size_ret)
        *param_value_size_ret = size;
    return CL_SUCCESS;
}

/* `driver` points into the first loader, so that one must stay even if the program closes it. */
static void pin_loader(void)
{
    Dl_info loader;
    if (dladdr((void *)driver.clGetPlatformIDs, &loader))
        dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static void attach(const cl_icd_dispatch *target, size_t bytes)
{
    static void (*const families[])(cl_icd_dispatch *) = {
        hook_contexts,     hook_memory,      hook_svm,          hook_programs,
        hook_binaries,     hook_kernels,     hook_launches,     hook_handles,
        hook_waits,        hook_user_events, hook_unset_making, hook_unset_transfers,
        hook_triage_above, hook_performance};
    /* Outermost first. */
    static observer *const observers[] = {
        observe_extensions,
    };
    memcpy(&driver, target, bytes);
    hooked = driver;
    pin_loader();
    const char *folder = getenv(SESSION_VARIABLE);
    if (!folder || !session_join(folder))
        return;
    hook_triage_below(&driver);
    unconverted = driver;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        families[i](&unconverted);
    if (!dispatch_attach(LEVEL_PROGRAM, observers, COUNT_OF(observers), &unconverted, &hooked))
        return;
    hook_rules(&hooked);
    watch_leaks();
    session->attached++;
}

/* A process can hold two loaders, as when a Python wheel bundles one. Any loader's table serves any
 * driver's handles, so the first is kept for all. */
EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const cl_uint known = sizeof driver / sizeof(void *);
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    *num_entries_ret = num_entries < known ? num_entries : known;
    *layer_dispatch_ret = &hooked;
    pthread_mutex_lock(&lock);
    if (!driver.clGetPlatformIDs)
        attach(target_dispatch, *num_entries_ret * sizeof(void *));
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayerWithProperties(cl_uint num_entries,
                                          const cl_icd_dispatch *target_dispatch,
                                          cl_uint *num_entries_ret,
                                          const cl_icd_dispatch **layer_dispatch_ret,
                                          const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* The launches in flight are collected by an exit handler, while the drivers are still there. */
EXPORTED cl_int clDeinitLayer(void)
{
    return CL_SUCCESS;
}
