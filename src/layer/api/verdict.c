/* Decides what is said of a call: nothing, a finding, or one that a later success makes a note. */
#include "finding/codes.h"
#include "layer/api/call.h"

#include <unistd.h>

json_t *object_to(struct call *call, const char *kind, cl_int code, const char *hint,
                  const char *format, ...)
{
    if (call->finding)
        return NULL;
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    call->finding = finding_new(kind, SEVERITY_ERROR, "%s %s", call->name, text_string(&message));
    call->code = code;
    finding_set(call->finding, "hint", "%s", hint);
    text_free(&message);
    return call->finding;
}

json_t *withheld(struct call *call, cl_int code, json_t *finding)
{
    call->is_withheld = true;
    call->code = call->code ? call->code : code;
    return finding;
}

/* Programs find out what a device can do by trying it, and then trying something else. */
static bool may_be_a_trial(const struct call *call)
{
    switch (call->status) {
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILE_PROGRAM_FAILURE:
    case CL_LINK_PROGRAM_FAILURE:
    case CL_INVALID_BUILD_OPTIONS:
    case CL_INVALID_BINARY:
    case CL_INVALID_KERNEL_NAME:
    case CL_INVALID_QUEUE_PROPERTIES:
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case CL_INVALID_IMAGE_SIZE:
    case CL_INVALID_BUFFER_SIZE:
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_DEVICE_NOT_AVAILABLE:
        return true;
    default:
        return call->status && strcmp(string_at(call->finding, "kind"), "device-limit") == 0;
    }
}

/* PyOpenCL looks for a kernel under the name of any attribute that a program object lacks. */
static bool asks_for_an_attribute(const struct call *call)
{
    const char *name = call->arguments[1].pointer;
    return call->function == ID_clCreateKernel && call->status == CL_INVALID_KERNEL_NAME && name &&
           *name == '_';
}

/* What takes the place of a failed call: a launch of the same kernel, a build of any program, or
 * else the same function. */
static json_t *trial_of(const struct call *call)
{
    const bool launches = call->function == ID_clEnqueueNDRangeKernel;
    const bool builds = call->function == ID_clCreateProgramWithBinary;
    return json_textf("%d %s %p", getpid(), builds ? "clBuildProgram" : call->name,
                      launches ? call->arguments[1].pointer : NULL);
}

static void explain_failure(struct call *call)
{
    static rule_family *const explanations[] = {
        explain_query,      explain_context_call, explain_queue_call, explain_buffer_call,
        explain_image_call, explain_transfer,     explain_svm_call,   explain_launch,
        explain_build,      explain_program_call, explain_handles,    explain_exhaustion};
    for (size_t i = 0; i < COUNT_OF(explanations) && !call->finding && !call->is_probe; i++)
        explanations[i](call);
    const cl_int status = call->status;
    const bool is_limit = status == CL_OUT_OF_RESOURCES ||
                          status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                          status == CL_IMAGE_FORMAT_NOT_SUPPORTED ||
                          status == CL_INVALID_QUEUE_PROPERTIES || status == CL_INVALID_IMAGE_SIZE;
    if (!call->is_probe)
        object_to(call, is_limit ? "device-limit" : "api-error", status, "", "failed: %s",
                  code_numbered(status)->meaning);
}

static void add_outcome(const struct call *call)
{
    const char *name = code_numbered(call->status)->name;
    if (call->letters[-1] == 'v')
        finding_add_note(call->finding, NULL,
                         call->is_withheld ? "clsan kept the call from the driver"
                         : call->status    ? "the driver returned NULL"
                                           : "the call went to the driver");
    else if (call->is_withheld)
        finding_add_note(call->finding, NULL,
                         "clsan kept the call from the driver, and returned %s (%d)", name,
                         call->status);
    else if (call->status)
        finding_add_note(call->finding, NULL, "the driver returned %s (%d)", name, call->status);
    else if (call->code && strcmp(string_at(call->finding, "kind"), "host-memory") != 0)
        finding_add_note(call->finding, NULL,
                         "this driver let it pass; the specification asks for %s",
                         code_numbered(call->code)->name);
}

/* At one place, findings that differ only in their numbers are the same. */
static void set_key(json_t *finding, const char *function)
{
    struct text key = {0};
    text_add(&key, function);
    for (const char *at = string_at(finding, "message") + strlen(function); *at;) {
        const size_t words = strcspn(at, "0123456789");
        text_add_bytes(&key, at, words);
        at += words + strspn(at + words, "0123456789abcdefx");
    }
    finding_set(finding, "key", "%s", text_string(&key));
    text_free(&key);
}

static void complete(json_t *finding, const struct call *call)
{
    struct stack stack;
    stack_capture(&stack);
    set_key(finding, call->name);
    finding_set_stack(finding, &stack);
}

void forewarn(struct call *call)
{
    if (!call->finding || call->is_harmless)
        return;
    json_t *finding = json_deep_copy(call->finding);
    finding_add_note(finding, NULL, "the call went to the driver, and never returned");
    complete(finding, call);
    session_send(json_pack("{so so}", "caller", json_textf("%d", gettid()), "risk", finding));
    call->is_forewarned = true;
}

void conclude_call(struct call *call)
{
    enum { MOST_EXCUSES = 64 };
    /* How many more successes of each function are told to the command. */
    static atomic_int owed[FUNCTIONS];
    if (call->is_forewarned)
        session_send(json_pack("{so}", "caller", json_textf("%d", gettid())));
    if (call->status != CL_SUCCESS) {
        explain_failure(call);
        note_failure(call);
    } else if (owed[call->function] > 0) {
        owed[call->function]--;
        session_send(json_pack("{so}", "excuses", trial_of(call)));
    }
    if (!call->finding)
        return;
    if (call->is_harmless || asks_for_an_attribute(call)) {
        finding_set(call->finding, "severity", "%s", severity_name(SEVERITY_NOTE));
    } else if (may_be_a_trial(call)) {
        json_object_set_new(call->finding, "trial", trial_of(call));
        owed[call->function == ID_clCreateProgramWithBinary ? ID_clBuildProgram : call->function] =
            MOST_EXCUSES;
    }
    add_outcome(call);
    complete(call->finding, call);
    session_send(call->finding);
}
