/* Functions that a program gets by name go straight to the driver, unless the dispatcher has a row
 * for them. What the others may do out of the layer's sight is noted. */
#include "layer/call/call.h"
#include "layer/objects/unseen.h"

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

static void wrap_extension(struct call *call, cl_platform_id platform, const char *name)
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
        wrap_extension(call, args->platform, args->func_name);
}

/* The loader picks the platform by the name's suffix, and does not say which. */
static void fetch(struct call *call, const struct clGetExtensionFunctionAddress_args *args)
{
    if (!call->result)
        return;
    note_unseen(args->func_name);
    EACH_PLATFORM (platform, driver) {
        void *own = driver.clGetExtensionFunctionAddressForPlatform(platform, args->func_name);
        if (own == call->result) {
            wrap_extension(call, platform, args->func_name);
            return;
        }
    }
}

void observe_extensions(void)
{
    AFTER(clGetExtensionFunctionAddressForPlatform, fetch_for_platform);
    AFTER(clGetExtensionFunctionAddress, fetch);
}
