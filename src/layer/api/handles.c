/* Each handle must be a live object of its type, and all of a call's must share a context. */
#include "layer/objects/handles.h"
#include "layer/api/call.h"
#include "layer/objects/context.h"
#include "layer/objects/kernel.h"

#include <ctype.h>
#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 64 };

static atomic_bool has_divided_a_device;

static const struct kind {
    const struct object_class *class;
    const char *name;
    cl_int code;
    char letter;
} kinds[] = {{NULL, "platform", CL_INVALID_PLATFORM, 'P'},
             {NULL, "device", CL_INVALID_DEVICE, 'D'},
             {&context_class, "context", CL_INVALID_CONTEXT, 'C'},
             {&queue_class, "queue", CL_INVALID_COMMAND_QUEUE, 'Q'},
             {&memory_class, "memory object", CL_INVALID_MEM_OBJECT, 'M'},
             {&sampler_class, "sampler", CL_INVALID_SAMPLER, 'S'},
             {&program_class, "program", CL_INVALID_PROGRAM, 'R'},
             {&kernel_class, "kernel", CL_INVALID_KERNEL, 'K'},
             {&event_class, "event", CL_INVALID_EVENT, 'E'}};

static const struct kind *kind_of(char letter)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].letter == letter)
            return &kinds[i];
    return NULL;
}

const struct object_class *class_of_letter(char letter)
{
    return kind_of(letter) ? kind_of(letter)->class : NULL;
}

/* Whether the address of a word can be followed. If the system will not say, it is assumed to. */
static bool read_word(const void *address, void **word)
{
    const struct iovec to = {(void *)word, sizeof *word}, from = {(void *)address, sizeof *word};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) >= 0)
        return true;
    if (errno == EFAULT || !is_mapped(address, sizeof *word))
        return false;
    memcpy((void *)word, address, sizeof *word);
    return true;
}

/* Every object of a driver's begins with the address of a dispatch table that has its functions. */
static bool looks_like_object(const void *handle)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    void *table, *function;
    if (!read_word(handle, &table) ||
        !read_word((char *)table + offsetof(cl_icd_dispatch, clGetDeviceInfo), &function))
        return false;
    driver.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
        if ((void *)(*(cl_icd_dispatch **)platforms[i])->clGetDeviceInfo == function)
            return true;
    return false;
}

/* 'P' or 'D' for an object that is listed as a platform or as a device, and else 0. */
static char listed_as(const void *handle)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    driver.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
        if ((void *)platforms[i] == handle)
            return 'P';
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        cl_uint found = 0;
        if (*(void *const *)platforms[i] == *(void *const *)handle)
            driver.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &found);
        for (cl_uint j = 0; j < found && j < MOST_DEVICES; j++)
            if ((void *)devices[j] == handle)
                return 'D';
    }
    return 0;
}

/* An extension, a layer below or clCreateSubDevices can make objects that were never published. */
static bool could_be_unseen(char letter, const void *handle)
{
    if (!looks_like_object(handle) || is_in_quarantine(handle))
        return false;
    const char sort = listed_as(handle);
    return sort ? sort == letter
                : makes_objects_unseen || has_divided_a_device || !add_history(NULL, handle);
}

/* Platforms and devices are few, and are passed again and again. */
static bool is_platform_or_device(char letter, void *handle)
{
    static _Atomic(void *) seen[2][61];
    _Atomic(void *) *slot = &seen[letter == 'D'][(uintptr_t)handle / 16 % COUNT_OF(*seen)];
    if (*slot != handle && !could_be_unseen(letter, handle))
        return false;
    *slot = handle;
    return true;
}

static const char *article(const char *noun)
{
    return strchr("aeiou", *noun) ? "an" : "a";
}

/* Where a query is about a kernel, its only device need not be named. */
static bool may_be_null(const struct call *call, char letter)
{
    return letter == 'P' ? call->function != ID_clUnloadPlatformCompiler
                         : letter == 'D' && *call->letters == 'K';
}

bool refuse_handle(struct call *call, char letter, void *handle, const char *role)
{
    const struct kind *kind = kind_of(letter);
    const cl_int code =
        letter == 'E' && strchr(call->letters, 'o') ? CL_INVALID_EVENT_WAIT_LIST : kind->code;
    HELD struct object *object = object_find(NULL, handle);
    role = role ? role : kind->name;
    if (object ? object->class == kind->class : !handle && may_be_null(call, letter))
        return false;
    if (!handle) {
        /* Code that cleans up often releases what it never made, as it would call free(NULL). */
        call->is_harmless = call->letters[-1] == 'x';
        add_failure(WITHHOLD(call, "invalid-handle", code,
                             "test the status of the call that was to make it",
                             "is given NULL for its %s", role),
                    letter);
        return true;
    }
    if (object && object->class->name)
        WITHHOLD(call, "invalid-handle", code, "check the order of the arguments",
                 "is given the handle of the %s for its %s", object->class->name, role);
    else if (kind->class && (!makes_objects_unseen || is_in_quarantine(handle)) &&
             add_history(NULL, handle))
        add_history(
            WITHHOLD(call, "invalid-handle", code,
                     "release an object once, after its last use; retain it for each further owner",
                     "is given %s %s that has been released", article(role), role),
            handle);
    else if (kind->class ? could_be_unseen(letter, handle) : is_platform_or_device(letter, handle))
        return false;
    else
        WITHHOLD(call, "invalid-handle", code,
                 "the variable may never have been set, or has been overwritten",
                 "is given %p for its %s, which is no %s", handle, role,
                 looks_like_object(handle) ? kind->name : "OpenCL object");
    return true;
}

void refuse_strangers(struct call *call, const struct object *one, const struct object *other)
{
    const struct object *own = context_of(one), *foreign = context_of(other);
    if (!one || !other || !own || !foreign || own == foreign)
        return;
    /* A driver would take another's object for one of its own. */
    call->is_withheld |=
        !call->finding && *(void *const *)one->handle != *(void *const *)other->handle;
    json_t *finding = object_to(
        call, "invalid-handle", CL_INVALID_CONTEXT,
        "an object works only in the context that it was made in; make it again in this one",
        "mixes %s %s and %s %s from different contexts", article(one->class->name),
        one->class->name, article(other->class->name), other->class->name);
    finding_add_note(finding, &own->made, "the %s's context was made at", one->class->name);
    finding_add_note(finding, &foreign->made, "the %s's context was made at", other->class->name);
}

static bool needs_entries(const struct call *call, char letter)
{
    switch (call->function) {
    case ID_clCreateContext:
    case ID_clCreateProgramWithBinary:
    case ID_clCreateProgramWithBuiltInKernels:
    case ID_clWaitForEvents:
    case ID_clEnqueueWaitForEvents:
        return true;
    default:
        return (call->function == ID_clLinkProgram && letter == 'R') ||
               (call->function == ID_clEnqueueMigrateMemObjects && letter == 'M');
    }
}

static void check_list(struct call *call, int index)
{
    const char letter = (char)toupper(call->letters[index]);
    const size_t count = call->arguments[index - 1].number;
    void *const *list = (void *const *)call->arguments[index].pointer;
    const bool is_wait_list = letter == 'E' && strchr(call->letters, 'o');
    const cl_int code = is_wait_list ? CL_INVALID_EVENT_WAIT_LIST : CL_INVALID_VALUE;
    if (!list && count)
        WITHHOLD(call, "api-error", code, "pass the list, or a count of 0",
                 "is given a count of %zu for a list of %ss that is NULL", count,
                 kind_of(letter)->name);
    else if (list && !count && is_wait_list)
        MISTAKE(code, "an empty wait list must be NULL", "is given a wait list with a count of 0");
    else if (!count && (list || needs_entries(call, letter)))
        FATAL_MISTAKE(code,
                      needs_entries(call, letter) ? "it needs at least one"
                                                  : "an empty list must be NULL",
                      "is given a list of %ss with a count of 0", kind_of(letter)->name);
    else if (list && !is_mapped((const void *)list, count * sizeof *list))
        WITHHOLD(call, "host-memory", code, "check the count",
                 "is given a list of %zu %ss that runs into unmapped memory", count,
                 kind_of(letter)->name);
    HELD struct object *head =
        list && count && !call->is_withheld ? object_find(NULL, *list) : NULL;
    for (size_t i = 0; list && i < count && !call->is_withheld; i++) {
        HELD struct object *object = object_find(NULL, list[i]);
        if (!list[i])
            WITHHOLD(call, "invalid-handle", is_wait_list ? code : kind_of(letter)->code,
                     "test the status of the call that was to make it",
                     "is given NULL as entry %zu of its list of %ss", i, kind_of(letter)->name);
        else if (!refuse_handle(call, letter, list[i], NULL))
            refuse_strangers(call, call->objects[0] ? call->objects[0] : head, object);
    }
}

void check_handles(struct call *call)
{
    const struct object *first = call->objects[0];
    if (call->function == ID_clCreateSubDevices && POINTER(3))
        has_divided_a_device = true;
    for (int i = 0; call->letters[i] && !call->is_withheld; i++) {
        const char letter = call->letters[i];
        if (strchr("dmre", letter))
            check_list(call, i);
        else if (call->objects[i])
            refuse_strangers(call, first, call->objects[i]);
        else if (kind_of(letter))
            refuse_handle(call, letter, call->arguments[i].pointer, NULL);
    }
    /* It lives on for the sake of another object, which owns the reference that would go. */
    if (call->letters[-1] == 'x' && first && !first->references)
        add_history(WITHHOLD(call, "invalid-handle", kind_of(*call->letters)->code,
                             "release an object once for its making and once for each retain",
                             "releases %s %s that has been released already",
                             article(first->class->name), first->class->name),
                    first->handle);
}

/* Only some drivers let a program use an object that lives on for the sake of another. An event
 * lives on for its callback, which is given it and is not to blame. */
void explain_handles(struct call *call)
{
    for (int i = 0; call->letters[i]; i++) {
        const struct object *object = call->objects[i];
        if (!object || object->references || call->status != kind_of(call->letters[i])->code)
            continue;
        call->is_harmless |= object->class == &event_class;
        add_history(
            object_to(
                call, "invalid-handle", call->status,
                "release an object once, after its last use; retain it for each further owner",
                "is given %s %s that has been released", article(object->class->name),
                object->class->name),
            object->handle);
    }
}
