/* Decides what is said of a call: nothing, a finding, or one that a later success makes a note. */
#include "finding/codes.h"
#include "layer/api/rules.h"
#include "layer/call/findings.h"
#include "os/process.h"

json_t *violation(struct call *call, const char *kind, cl_int code, const char *hint,
                  const char *format, ...)
{
    if (call->verdict->finding)
        return NULL;
    SCOPED struct text message = {0};
    TEXT_ADD_ARGUMENTS(&message, format);
    call->verdict->finding =
        finding_new(kind, SEVERITY_ERROR, "%s %s", call->function->name, text_string(&message));
    call->verdict->code = code;
    finding_set(call->verdict->finding, "hint", "%s", hint);
    return call->verdict->finding;
}

json_t *withhold(struct call *call, cl_int code, json_t *finding)
{
    call->verdict->is_withheld = true;
    call->verdict->code = call->verdict->code ? call->verdict->code : code;
    return finding;
}

/* Programs find out what a device can do by trying it, and then trying something else. */
static bool may_be_retried(const struct call *call)
{
    static const cl_int statuses[] = {CL_BUILD_PROGRAM_FAILURE,
                                      CL_COMPILE_PROGRAM_FAILURE,
                                      CL_LINK_PROGRAM_FAILURE,
                                      CL_INVALID_BUILD_OPTIONS,
                                      CL_INVALID_BINARY,
                                      CL_INVALID_KERNEL_NAME,
                                      CL_INVALID_QUEUE_PROPERTIES,
                                      CL_IMAGE_FORMAT_NOT_SUPPORTED,
                                      CL_INVALID_IMAGE_SIZE,
                                      CL_INVALID_BUFFER_SIZE,
                                      CL_INVALID_WORK_GROUP_SIZE,
                                      CL_INVALID_WORK_ITEM_SIZE,
                                      CL_MEM_OBJECT_ALLOCATION_FAILURE,
                                      CL_OUT_OF_HOST_MEMORY,
                                      CL_DEVICE_NOT_AVAILABLE};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (call->status == statuses[i])
            return true;
    return call->status && strcmp(string_at(call->verdict->finding, "kind"), "device-limit") == 0;
}

/* What takes the place of a failed call: a launch of the same kernel, a build of any program, or
 * else the same function. */
static enum function_id retried_function(const struct call *call)
{
    return call->function->id == CALL_clCreateProgramWithBinary ? CALL_clBuildProgram
                                                                : call->function->id;
}

static json_t *key_of(const struct function *function, void *kernel)
{
    return json_textf("%d %s %p", os_process_id(), function->name, kernel);
}

static json_t *retry_key(const struct call *call)
{
    const struct clEnqueueNDRangeKernel_args *launch =
        call->function->id == CALL_clEnqueueNDRangeKernel ? call->args : NULL;
    return key_of(&functions[retried_function(call)], launch ? launch->kernel : NULL);
}

void excuse_probe(const struct function *function)
{
    json_auto_t *key = key_of(function, NULL);
    if (key)
        send_retry_succeeded(json_string_value(key), true);
}

static void explain_by_code(struct call *call)
{
    const cl_int status = call->status;
    const bool is_limit = status == CL_OUT_OF_RESOURCES ||
                          status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                          status == CL_IMAGE_FORMAT_NOT_SUPPORTED ||
                          status == CL_INVALID_QUEUE_PROPERTIES || status == CL_INVALID_IMAGE_SIZE;
    if (!call->verdict->is_probe)
        violation(call, is_limit ? "device-limit" : "api-error", status, "", "failed: %s",
                  code_numbered(status)->meaning);
}

static void add_outcome(json_t *finding, const struct call *call)
{
    const char *name = code_numbered(call->status)->name;
    if (call->function->returns == RETURNS_NOTHING || call->function->id == CALL_clSVMAlloc)
        finding_add_note(finding, NULL,
                         call->verdict->is_withheld ? "clsan kept the call from the driver"
                         : call->status             ? "the driver returned NULL"
                                                    : "the call went to the driver");
    else if (call->verdict->is_withheld)
        finding_add_note(finding, NULL, "clsan kept the call from the driver, and returned %s (%d)",
                         name, call->status);
    else if (call->status)
        finding_add_note(finding, NULL, "the driver returned %s (%d)", name, call->status);
    else if (call->verdict->code && strcmp(string_at(finding, "kind"), "host-memory") != 0)
        finding_add_note(finding, NULL, "this driver let it pass; the specification asks for %s",
                         code_numbered(call->verdict->code)->name);
}

/* At one place, findings that differ only in their numbers are the same. */
static void set_key(json_t *finding, const char *function)
{
    SCOPED struct text key = text_new("%s", function);
    for (const char *at = string_at(finding, "message") + strlen(function); *at;) {
        const size_t words = strcspn(at, "0123456789");
        text_add_bytes(&key, at, words);
        at += words + strspn(at + words, "0123456789abcdefx");
    }
    finding_set(finding, "key", "%s", text_string(&key));
}

bool announce_finding(const struct call *call)
{
    if (!call->verdict->finding || call->verdict->is_harmless)
        return false;
    struct stack stack;
    stack_capture(&stack);
    set_key(call->verdict->finding, call->function->name);
    if (is_repeat(call->verdict->finding, &stack))
        return false;
    hint_at_arguments(call);
    json_t *finding = json_deep_copy(call->verdict->finding);
    finding_add_note(finding, NULL, "the call went to the driver, and never returned");
    finding_set_stack(finding, &stack);
    send_risky_call(finding);
    return true;
}

void conclude_call(struct call *call)
{
    enum { MOST_RETRIES = 64 };
    /* How many more successes of each function are told to the command, as possible retries. */
    static atomic_int retries_to_send[FUNCTION_COUNT];
    const struct verdict *verdict = call->verdict;
    if (call->status != CL_SUCCESS) {
        explain_by_code(call);
        note_failure(call->function,
                     verdict->finding ? string_at(verdict->finding, "message") : NULL);
    } else if (retries_to_send[call->function->id] > 0) {
        retries_to_send[call->function->id]--;
        json_auto_t *key = retry_key(call);
        if (key)
            send_retry_succeeded(json_string_value(key), false);
    }
    if (!verdict->finding)
        return;
    if (verdict->is_harmless) {
        finding_set(verdict->finding, "severity", "%s", severity_name(SEVERITY_NOTE));
    } else if (may_be_retried(call)) {
        json_object_set_new(verdict->finding, "retry_key", retry_key(call));
        retries_to_send[retried_function(call)] = MOST_RETRIES;
    }
    hint_at_arguments(call);
    add_outcome(verdict->finding, call);
    set_key(verdict->finding, call->function->name);
    send_at_call(verdict->finding, NULL);
}
