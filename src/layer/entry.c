/* The loader's way in, cl_loader_layers, and the order of the observers.
 *
 * The layer is a guest. It never exits or aborts, or waits for a command of the program's. */
#include "layer/call/dispatch.h"
#include "os/module.h"
#include "os/thread.h"

#include <CL/cl_layer.h>

static cl_icd_dispatch hooked;
static struct os_lock lock;
static bool is_in_drivers; /* their own tables lead here, so no loader has to */

OS_EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                  void *param_value, size_t *param_value_size_ret)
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

/* Only this file knows them. For how one is written, see call/call.h. */
observer observe_changes, observe_traces, observe_python, observe_annotations, observe_api,
    observe_driver_faults, observe_hazards, observe_leaks, observe_handles, observe_extensions,
    observe_objects, observe_programs, observe_binaries, observe_kernels, observe_launches,
    observe_waits, observe_breaks, observe_unset_memory, observe_unset_transfers,
    observe_calls_in_flight, observe_captures, observe_compilations, observe_device_lists,
    observe_emulated_queries, observe_emulated_limits, observe_emulated_builds,
    observe_portable_limits, observe_portable_builds, observe_flushes, observe_callbacks,
    observe_early_uses, observe_launch_times, observe_transfer_times, observe_allocation_times,
    observe_build_times, observe_queue_profiling, observe_queue_queries, observe_allocations,
    observe_recording, observe_replays, observe_unused_arguments, observe_buffer_types,
    observe_halts, observe_call_log, observe_build_options;

static void attach(const cl_icd_dispatch *target, size_t bytes)
{
    /* Outermost first. */
    static observer *const observers[] = {
        /* The first runs Python code, and completes the stacks that the others capture. */
        observe_python, observe_annotations,
        /* It leaves out all that the others, and the driver, do to the host's memory. */
        observe_early_uses,
        /* These see a call as the program made it, and its end as the program will. */
        observe_halts, observe_call_log,
        /* None below gets a call that is withheld. */
        observe_api, observe_driver_faults,
        /* It makes calls in the program's name, which all observers see from the first on. */
        observe_replays,
        /* These see the program's own events, and the answers that it gets. */
        observe_hazards, observe_callbacks, observe_flushes, observe_handles, observe_leaks,
        /* Their times include all that the observers below do. */
        observe_launch_times, observe_transfer_times, observe_allocation_times,
        /* It waits for a launch, which must not count as the compiler's time. */
        observe_breaks, observe_calls_in_flight,
        /* What it adds is the program's own to all below. */
        observe_build_options,
        /* These see the program's own source, options and sizes. */
        observe_programs, observe_portable_limits, observe_portable_builds, observe_emulated_limits,
        observe_emulated_builds,
        /* These see what the driver gets. */
        observe_captures, observe_compilations, observe_unset_memory, observe_unset_transfers,
        observe_unused_arguments, observe_buffer_types, observe_changes, observe_traces,
        observe_waits,
        /* It makes the launch itself, so no observer below sees one. */
        observe_launches,
        /* A new object is known by the time that the observers above see it. */
        observe_extensions, observe_recording, observe_allocations, observe_objects,
        observe_binaries, observe_kernels, observe_queue_profiling, observe_build_times};
    static observer *const of_driver[] = {observe_device_lists, observe_emulated_queries,
                                          observe_queue_queries};
    memcpy(&native_driver, target, bytes);
    hooked = driver = native_driver;
    /* The tables point into the first loader, which must stay even if the program closes it. */
    os_pin_module((void *)driver.clGetPlatformIDs);
    if (!session_join() ||
        !dispatch_attach(LEVEL_DRIVER, of_driver, COUNT_OF(of_driver), &native_driver, &driver))
        return;
    find_host_blocks();
    if (dispatch_attach(LEVEL_PROGRAM, observers, COUNT_OF(observers), &driver, &hooked))
        session->attached++;
}

/* A process can hold two loaders, as when a Python wheel bundles one. Any loader's table serves any
 * driver's handles, so the first is kept for all. */
OS_EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                               cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    const cl_uint known = sizeof driver / sizeof(void *);
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    *num_entries_ret = num_entries < known ? num_entries : known;
    OS_HOLD(&lock);
    *layer_dispatch_ret = is_in_drivers ? target_dispatch : &hooked;
    if (!driver.clGetPlatformIDs)
        attach(target_dispatch, *num_entries_ret * sizeof(void *));
    return CL_SUCCESS;
}

OS_EXPORTED cl_int clInitLayerWithProperties(cl_uint num_entries,
                                             const cl_icd_dispatch *target_dispatch,
                                             cl_uint *num_entries_ret,
                                             const cl_icd_dispatch **layer_dispatch_ret,
                                             const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* The launches in flight are collected by an exit handler, while the drivers are still there. */
OS_EXPORTED cl_int clDeinitLayer(void)
{
    return CL_SUCCESS;
}

/* This is DRIVER_ENTRY of os/inject.h. */
OS_EXPORTED const cl_icd_dispatch *clsan_attach_to_drivers(const cl_icd_dispatch *target)
{
    OS_HOLD(&lock);
    if (!driver.clGetPlatformIDs) {
        is_in_drivers = true;
        attach(target, sizeof *target);
        return &hooked;
    }
    if (session)
        session_send(finding_new("unchecked", SEVERITY_NOTE,
                                 "a part of the program has an ICD loader of its own, whose calls "
                                 "are not checked, since the program used another loader first"));
    return NULL;
}
