/* Hides all devices but that of --device, and has each be of the type of --as-device. This is at
 * LEVEL_DRIVER. */
#include "layer/call/call.h"
#include "layer/objects/emulation.h"
#include "os/thread.h"

static cl_platform_id chosen_platform;
static cl_device_id chosen_device;

static void find_chosen(void)
{
    unsigned left = session->settings.device - 1;
    EACH_PLATFORM (platform, native_driver) {
        if (chosen_device)
            return;
        cl_device_id devices[MOST_DEVICES] = {0};
        native_driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, NULL);
        for (int j = 0; j < MOST_DEVICES && devices[j]; j++) {
            if (left-- == 0) {
                chosen_platform = platform;
                chosen_device = devices[j];
            }
        }
    }
}

static bool has_chosen(void)
{
    static struct os_once once;
    if (session->settings.device)
        os_once(&once, find_chosen);
    return chosen_device;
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

static void list_platforms(struct call *call, const struct clGetPlatformIDs_args *args)
{
    if (has_chosen())
        call_answer(call, list_one(chosen_platform, args->num_entries, (void *)args->platforms,
                                   args->num_platforms));
}

/* The type to ask the driver for; 0 if there is no such device. What is no type at all goes on. */
static cl_device_type type_to_ask(cl_device_type type)
{
    const cl_device_type known = CL_DEVICE_TYPE_CUSTOM * 2 - 1;
    if (!type || type == CL_DEVICE_TYPE_DEFAULT || type & ~known)
        return type;
    return !emulated_profile() || type & emulated_profile()->type ? CL_DEVICE_TYPE_ALL : 0;
}

static void list_devices(struct call *call, const struct clGetDeviceIDs_args *given)
{
    struct clGetDeviceIDs_args args = *given;
    args.device_type = type_to_ask(given->device_type);
    if (given->device_type && !args.device_type) {
        if (args.num_devices)
            *args.num_devices = 0;
        call->status = CL_DEVICE_NOT_FOUND;
    } else if (args.device_type && has_chosen()) {
        call->status =
            list_one(chosen_device, args.num_entries, (void *)args.devices, args.num_devices);
    } else {
        call_continue_with(call, &args);
    }
}

static void make_context(struct call *call, const struct clCreateContextFromType_args *given)
{
    struct clCreateContextFromType_args args = *given;
    args.device_type = type_to_ask(given->device_type);
    if (given->device_type && !args.device_type)
        call->status = CL_DEVICE_NOT_FOUND;
    else if (args.device_type && has_chosen())
        call->result = native_driver.clCreateContext(
            args.properties, 1, &chosen_device, args.pfn_notify, args.user_data, &call->status);
    else
        call_continue_with(call, &args);
}

void observe_device_lists(void)
{
    if (!emulated_profile() && !session->settings.device)
        return;
    BEFORE(clGetPlatformIDs, list_platforms);
    AROUND(clGetDeviceIDs, list_devices);
    AROUND(clCreateContextFromType, make_context);
}
