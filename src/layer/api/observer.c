/* Takes each call through its rules, the driver, and the explanations of a refusal. */
#include "layer/api/history.h"
#include "layer/api/rules.h"
#include "layer/call/observers.h"

/* Arrays of hooks. */
static struct text rules[FUNCTION_COUNT], explanations[FUNCTION_COUNT];

/* An extension's function is judged only once it has a rule that takes its `args`. */
static bool has_own_rules[FUNCTION_COUNT];

void add_rule(enum function_id id, struct hook rule)
{
    text_add_bytes(&rules[id], &rule, sizeof rule);
    has_own_rules[id] |= rule.takes_args;
}

void add_explanation(enum function_id id, struct hook explanation)
{
    text_add_bytes(&explanations[id], &explanation, sizeof explanation);
    has_own_rules[id] |= explanation.takes_args;
}

static void pass_on(struct call *call)
{
    const struct call_parameter *first = call->function->parameters;
    const struct object *released = call->function->releases ? call_object(call, first) : NULL;
    if (call->function->releases)
        keep_address(call_pointer(call, first));
    const bool is_announced = announce_finding(call);
    call_continue(call);
    if (is_announced)
        send_call_returned();
    if (released && !released->references)
        note_release(released);
}

static void judge(struct call *call)
{
    struct verdict verdict = {0};
    call->verdict = &verdict;
    EACH_IN (const struct hook, rule, rules[call->function->id])
        if (!verdict.is_withheld)
            hook_run(rule, call);
    if (verdict.is_withheld)
        call->status = verdict.code;
    else
        pass_on(call);
    if (call->status != CL_SUCCESS)
        EACH_IN (const struct hook, explanation, explanations[call->function->id])
            if (!verdict.finding && !verdict.is_probe)
                hook_run(explanation, call);
    conclude_call(call);
    call->verdict = NULL;
}

static void explain_absence(struct call *call)
{
    call->verdict->is_probe = call->status == CL_DEVICE_NOT_FOUND ||
                              call->status == CL_PLATFORM_NOT_FOUND_KHR ||
                              call->status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

/* A call that another observer made fail, as --as-device does. */
static void explain_refusal(struct call *call)
{
    const json_t *refusal = call->refusal;
    if (refusal)
        json_object_set(violation(call, string_at(refusal, "kind"), call->status,
                                  string_at(refusal, "hint"), "%s", string_at(refusal, "message")),
                        "source", json_object_get(refusal, "source"));
}

static void explain_any_call(void (*explanation)(struct call *))
{
    EACH_FUNCTION (function)
        add_explanation(function->id, ANY_CALL_HOOK(explanation));
}

/* A rule may rely on those before it: on live handles, and on pointers that can be followed. */
void observe_api(void)
{
    if (!(session->settings.checks & GROUP_API))
        return;
    explain_any_call(explain_absence);
    add_handle_rules();
    add_pointer_rules();
    add_transfer_rules();
    add_map_rules();
    add_version_rules();
    add_context_rules();
    add_queue_rules();
    add_buffer_rules();
    add_image_rules();
    add_sampler_rules();
    add_svm_rules();
    add_argument_rules();
    add_launch_rules();
    explain_any_call(explain_refusal);
    add_build_rules();
    add_program_rules();
    add_sharing_rules();
    add_query_rules();
    explain_any_call(explain_released);
    explain_any_call(explain_exhaustion);
    EACH_FUNCTION (function)
        if (function->extension_entry ? has_own_rules[function->id]
                                      : !starts_with(function->name, "clGetExtension"))
            add_hook(PHASE_AROUND, function->id, judge);
}
