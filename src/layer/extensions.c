/* Functions that a program gets by name go straight to the driver, unless the dispatcher has a row
 * for them. What the others may do out of the layer's sight is noted. */
#include "layer/objects/unseen.h"

#include "layer/call/call.h"
#include "layer/launch/launch.h"
#include "layer/objects/context.h"
#include "layer/observers.h"

enum { MOST_PLATFORMS = 16 };

static void note_unseen(const char *name)
{
    if (strstr(name, "Create") || strstr(name, "Enqueue") || strstr(name, "Import"))
        makes_objects_unseen = true;
    if (strstr(name, "SetKernelArg"))
        sets_arguments_unseen = true;
    if (strstr(name, "Enqueue") || strstr(name, "BlockingFree"))
        orders_unseen = true;
    if (strstr(name, "Alloc"))
        allocates_unseen = true;
}

static void hand_out(struct call *call, cl_platform_id platform, const char *name)
{
    EACH_FUNCTION (function) {
        if (function->extension_entry && strcmp(name, function->name) == 0 &&
            driver_keep_extension(platform, function->id, (any_function *)call->result)) {
            call->result = (void *)function->extension_entry;
            return;
        }
    }
    note_unseen(name);
}

static void fetch_for_platform(struct call *call,
                               const struct clGetExtensionFunctionAddressForPlatform_args *args)
{
    if (call->result)
        hand_out(call, args->platform, args->func_name);
}

/* The loader picks the platform by the name's suffix, and does not say which. */
static void fetch(struct call *call, const struct clGetExtensionFunctionAddress_args *args)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (!call->result)
        return;
    note_unseen(args->func_name);
    driver.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        if (driver.clGetExtensionFunctionAddressForPlatform(platforms[i], args->func_name) ==
            call->result) {
            hand_out(call, platforms[i], args->func_name);
            return;
        }
    }
}

static void set_foreign_pointer(struct call *call)
{
    const struct call_parameter *parameters = call->function->parameters;
    cl_kernel kernel = call_pointer(call, &parameters[0]);
    HELD struct context *context =
        object_find(&context_class, QUERY(cl_context, clGetKernelInfo, kernel, CL_KERNEL_CONTEXT));
    if (context)
        context->has_foreign_memory = true;
    call->status = set_pointer_argument((pointer_setter *)call->callee, kernel,
                                        (cl_uint)call_number(call, &parameters[1]),
                                        call_pointer(call, &parameters[2]));
}

static void count_recorded(struct call *call, const struct clCommandNDRangeKernelKHR_args *args)
{
    (void)call;
    count_foreign_launch(args->kernel, "it was recorded in a command buffer");
}

static void track_program(struct call *call, const struct clCreateProgramWithILKHR_args *args)
{
    track_opaque_program(call->result, args->context, FROM_IL);
}

void observe_extensions(void)
{
    AFTER(clGetExtensionFunctionAddressForPlatform, fetch_for_platform);
    AFTER(clGetExtensionFunctionAddress, fetch);
    AROUND(clSetKernelArgMemPointerINTEL, set_foreign_pointer);
    AROUND(clSetKernelArgSVMPointerARM, set_foreign_pointer);
    AROUND(clSetKernelArgDevicePointerEXT, set_foreign_pointer);
    ON_SUCCESS(clCommandNDRangeKernelKHR, count_recorded);
    ON_SUCCESS(clCreateProgramWithILKHR, track_program);
}
