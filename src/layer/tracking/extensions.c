/* A function that a program gets by name is the dispatcher's, if that has a row for it, and else a
 * forwarder. */
#include "layer/call/call.h"
#include "layer/objects/command_buffer.h"
#include "layer/tracking/forwarders.h"

/* The revisions of cl_khr_command_buffer differ in their functions' parameters. */
static bool suits(const struct function *function, cl_platform_id platform)
{
    const bool has_two_forms = function->records && !IS(clCommandNDRangeKernelKHR);
    if (!has_two_forms && !IS(clUpdateMutableCommandsKHR))
        return true;
    const cl_version revision = command_buffer_revision(platform);
    return revision && function->is_early == (revision < REVISION_WITH_PROPERTIES);
}

/* `platform` may be NULL. */
static void wrap_extension(struct call *call, cl_platform_id platform, const char *name)
{
    EACH_ROW (function) {
        if (function->extension_entry && strcmp(name, function->name) == 0 && platform &&
            suits(function, platform) &&
            driver_keep_extension(platform, row_of(function), (any_function *)call->result)) {
            call->result = (void *)function->extension_entry;
            return;
        }
    }
    call->result = (void *)forwarder_for(name, (any_function *)call->result);
}

/* The platform that gives this address for the name, or NULL. */
static cl_platform_id platform_with(const char *name, const void *address)
{
    EACH_PLATFORM (platform, driver)
        if (driver.clGetExtensionFunctionAddressForPlatform(platform, name) == address)
            return platform;
    return NULL;
}

/* Where the program names no platform, the loader picks one, and does not say which. */
static void fetch(struct call *call)
{
    const char *name = call_pointer_named(call, "func_name");
    cl_platform_id platform = call_pointer_named(call, "platform");
    if (call->result)
        wrap_extension(call, platform ? platform : platform_with(name, call->result), name);
}

void observe_extensions(void)
{
    AFTER(clGetExtensionFunctionAddressForPlatform, fetch);
    AFTER(clGetExtensionFunctionAddress, fetch);
}
