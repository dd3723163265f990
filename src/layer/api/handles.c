/* Each handle must be a live object of its type, and all of a call's must share a context. */
#include "layer/api/rules.h"

static atomic_bool has_divided_a_device;

static const char *name_of(enum handle_type type)
{
    return class_of_handle(type)   ? class_of_handle(type)->name
           : type == HANDLE_DEVICE ? "device"
                                   : "platform";
}

static bool read_word(const void *address, void **word)
{
    return copy_if_mapped((void *)word, address, sizeof *word);
}

/* Every object of a driver's begins with the address of a dispatch table that has its functions. */
static bool looks_like_object(const void *handle)
{
    void *table, *function;
    if (!read_word(handle, &table) ||
        !read_word((char *)table + offsetof(cl_icd_dispatch, clGetDeviceInfo), &function))
        return false;
    EACH_PLATFORM (platform, driver)
        if ((void *)(*(cl_icd_dispatch **)platform)->clGetDeviceInfo == function)
            return true;
    return false;
}

/* Whether the object is listed as a platform, as a device, or as neither. */
static enum handle_type listed_as(const void *handle)
{
    cl_device_id devices[MOST_DEVICES];
    EACH_PLATFORM (platform, driver) {
        cl_uint found = 0;
        if ((void *)platform == handle)
            return HANDLE_PLATFORM;
        if (*(void *const *)platform == *(void *const *)handle)
            driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &found);
        for (cl_uint j = 0; j < found && j < MOST_DEVICES; j++)
            if ((void *)devices[j] == handle)
                return HANDLE_DEVICE;
    }
    return HANDLE_NONE;
}

/* An extension, a layer below or clCreateSubDevices can make objects that were never published. */
static bool could_be_unseen(enum handle_type type, const void *handle)
{
    if (type == HANDLE_COMMAND_BUFFER && makes_objects_unseen)
        return is_mapped(handle, 1) && !is_in_quarantine(handle);
    if (!looks_like_object(handle) || is_in_quarantine(handle))
        return false;
    const enum handle_type listed = listed_as(handle);
    return listed ? listed == type
                  : makes_objects_unseen || has_divided_a_device || !add_history(NULL, handle);
}

/* Platforms and devices are few, and are passed again and again. */
static bool is_platform_or_device(enum handle_type type, void *handle)
{
    static _Atomic(void *) seen[2][61];
    _Atomic(void *) *slot = &seen[type == HANDLE_DEVICE][(uintptr_t)handle / 16 % COUNT_OF(*seen)];
    if (*slot != handle && !could_be_unseen(type, handle))
        return false;
    *slot = handle;
    return true;
}

/* Where a query is about a kernel, its only device need not be named. Nor need a command buffer's
 * only queue. */
static bool may_be_null(const struct function *function, enum handle_type type)
{
    if ((type == HANDLE_QUEUE && function->records) ||
        (type == HANDLE_DEVICE && IS(clSharedMemAllocINTEL)))
        return true;
    return type == HANDLE_PLATFORM
               ? function->id != CALL_clUnloadPlatformCompiler
               : type == HANDLE_DEVICE && function->parameters->handle == HANDLE_KERNEL;
}

static bool is_wait_list(const struct function *function, enum handle_type type)
{
    return type == HANDLE_EVENT && parameter_with(function, ROLE_EVENT);
}

static cl_int code_for(const struct function *function, enum handle_type type)
{
    return is_wait_list(function, type) ? CL_INVALID_EVENT_WAIT_LIST : handle_types[type].invalid;
}

static bool holds_handle(const void *address, const struct object_class *class)
{
    void *word;
    HELD struct object *object = read_word(address, &word) ? object_find(class, word) : NULL;
    return object;
}

bool check_handle(struct call *call, enum handle_type type, void *handle, const char *role)
{
    const struct object_class *class = class_of_handle(type);
    const cl_int code = code_for(call->function, type);
    HELD struct object *object = object_find(NULL, handle);
    role = role ? role : name_of(type);
    if (object ? object->class == class : !handle && may_be_null(call->function, type))
        return true;
    if (!handle) {
        /* Code that cleans up often releases what it never made, as it would call free(NULL). */
        call->verdict->is_harmless = call->function->releases;
        add_failure(WITHHOLD(call, "invalid-handle", code, "", "is given NULL for its %s", role),
                    type);
        return false;
    }
    if (object && object->class->name)
        violation(call, "invalid-handle", code, "", "is given the handle of the %s for its %s",
                  object->class->name, role);
    else if (class && (!makes_objects_unseen || is_in_quarantine(handle)) &&
             add_history(NULL, handle))
        describe_released(call, code, role, handle);
    else if (class ? could_be_unseen(type, handle) : is_platform_or_device(type, handle))
        return true;
    else
        violation(call, "invalid-handle", code,
                  class && holds_handle(handle, class)
                      ? "that is the address of a variable which holds one; leave out the `&`"
                      : "",
                  "is given %p for its %s, which is no %s", handle, role,
                  looks_like_object(handle) ? name_of(type) : "OpenCL object");
    withhold(call, code, NULL);
    return false;
}

void check_same_context(struct call *call, const struct object *one, const struct object *other)
{
    const struct object *own = context_of(one), *foreign = context_of(other);
    if (!one || !other || !own || !foreign || own == foreign)
        return;
    /* A driver would take another's object for one of its own. */
    call->verdict->is_withheld |=
        !call->verdict->finding && *(void *const *)one->handle != *(void *const *)other->handle;
    json_t *finding =
        violation(call, "invalid-handle", CL_INVALID_CONTEXT, "",
                  "mixes %s %s and %s %s from different contexts", article(one->class->name),
                  one->class->name, article(other->class->name), other->class->name);
    finding_add_note(finding, &own->made, "the %s's context was made at", one->class->name);
    finding_add_note(finding, &foreign->made, "the %s's context was made at", other->class->name);
}

static bool needs_entries(const struct function *function, enum handle_type type)
{
    return IS(clCreateContext) || IS(clCreateProgramWithBinary) ||
           IS(clCreateProgramWithBuiltInKernels) || IS(clWaitForEvents) ||
           IS(clCreateCommandBufferKHR) || IS(clEnqueueWaitForEvents) ||
           (IS(clLinkProgram) && type == HANDLE_PROGRAM) ||
           (IS(clEnqueueMigrateMemObjects) && type == HANDLE_MEMORY);
}

static void check_list(struct call *call, const struct call_parameter *parameter)
{
    const enum handle_type type = parameter->handle;
    const struct function *function = call->function;
    const struct object *first = call_first_object(call);
    const size_t count = call_number(call, parameter - 1);
    void *const *list = call_pointer(call, parameter);
    const cl_int code =
        is_wait_list(function, type) ? CL_INVALID_EVENT_WAIT_LIST : CL_INVALID_VALUE;
    if (!list && count)
        WITHHOLD(call, "api-error", code, "",
                 "is given a count of %zu for a list of %ss that is NULL", count, name_of(type));
    else if (list && !count && is_wait_list(function, type))
        MISTAKE(code, "an empty wait list must be NULL", "is given a wait list with a count of 0");
    else if (!count && (list || needs_entries(function, type)))
        FATAL_MISTAKE(code, needs_entries(function, type) ? "" : "an empty list must be NULL",
                      "is given a list of %ss with a count of 0", name_of(type));
    else if (list && !is_mapped((const void *)list, count * sizeof *list))
        WITHHOLD(call, "host-memory", code, "",
                 "is given a list of %zu %ss that runs into unmapped memory", count, name_of(type));
    HELD struct object *head =
        list && count && !call->verdict->is_withheld ? object_find(NULL, *list) : NULL;
    for (size_t i = 0; list && i < count && !call->verdict->is_withheld; i++) {
        HELD struct object *object = object_find(NULL, list[i]);
        if (!list[i])
            WITHHOLD(call, "invalid-handle", code_for(function, type), "",
                     "is given NULL as entry %zu of its list of %ss", i, name_of(type));
        else if (check_handle(call, type, list[i], NULL))
            check_same_context(call, first ? first : head, object);
    }
}

SHARED_RULE(CHECKS, true, check_handles)
{
    const struct object *first = call_first_object(call);
    EACH_PARAMETER (parameter, call->function) {
        if (!parameter->handle || call->verdict->is_withheld)
            continue;
        const struct object *object = call_object(call, parameter);
        if (parameter->role != ROLE_HANDLE)
            check_list(call, parameter);
        else if (!object)
            check_handle(call, parameter->handle, call_pointer(call, parameter), NULL);
        else if (object != first)
            check_same_context(call, first, object);
    }
}

/* It lives on for the sake of another object, which owns the reference that would go. */
SHARED_RULE(CHECKS, function->releases, check_release)
{
    const struct call_parameter *parameter = call->function->parameters;
    const struct object *object = call_object(call, parameter);
    if (object && !object->references)
        add_history(WITHHOLD(call, "invalid-handle", handle_types[parameter->handle].invalid, "",
                             "releases %s %s that has been released already",
                             article(object->class->name), object->class->name),
                    object->handle);
}

RULE(CHECKS, clCreateSubDevices, note_division)
{
    if (args->out_devices)
        has_divided_a_device = true;
}
