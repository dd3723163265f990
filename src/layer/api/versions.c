/* A function must be one that the platform's version has, and that its driver provides. */
#include "layer/api/rules.h"
#include "os/module.h"

static unsigned version_for_call(const struct call *call, void *handle)
{
    const struct context *context = context_of_call(call);
    const enum handle_type type = call->function->parameters->handle;
    if (context)
        return context->version;
    if (type == HANDLE_DEVICE)
        return platform_version(QUERY(cl_platform_id, clGetDeviceInfo, handle, CL_DEVICE_PLATFORM));
    return platform_version(type == HANDLE_PLATFORM ? handle : NULL);
}

/* Under version 2 of cl_khr_icd the loader keeps the functions, and the table begins with a tag. */
static bool is_provided(const struct call *call, const void *handle, bool may_be_past_table)
{
    const uintptr_t tag = 0x4F50454E434C3331;
    void *const *table = *(void *const *const *)handle;
    void *const *entry = table + call->function->table_offset / sizeof *table;
    if ((uintptr_t)*table == tag)
        return true;
    return may_be_past_table
               ? is_mapped((const void *)entry, sizeof *entry) && os_room_in_module(*entry)
               : *entry != NULL;
}

SHARED_RULE(CHECKS, function->parameters->role == ROLE_HANDLE && !function->extension_entry,
            check_version)
{
    void *handle = call_pointer(call, call->function->parameters);
    if (!handle || call->function->extension_entry)
        return;
    const unsigned needed = call->function->version,
                   version = needed ? version_for_call(call, handle) : 0;
    if (version < needed) {
        /* Bindings retain each device that they wrap, which does nothing to a whole one. */
        call->verdict->is_harmless =
            !call->verdict->finding && (call->function->id == CALL_clRetainDevice ||
                                        call->function->id == CALL_clReleaseDevice);
        PAST_LIMIT(CL_INVALID_OPERATION,
                   "test CL_PLATFORM_VERSION, and call the older function where there is one",
                   "needs OpenCL %u.%u, and the platform has %u.%u", needed / 100, needed / 10 % 10,
                   version / 100, version / 10 % 10);
    }
    if (!is_provided(call, handle, version < needed))
        WITHHOLD(call, "device-limit", CL_INVALID_OPERATION, "", "is not provided by this driver");
}
