#include "layer/launch/launch.h"

#include "layer/launch/batches.h"
#include "layer/launch/watchdog.h"
#include "layer/tracing/reruns.h"
#include "layer/wording/launch.h"
#include "os/clock.h"

/* The arrays of its plan and of its shadows lie behind it. */
struct launch *launch_new(struct kernel *kernel, cl_device_id device, const struct range *range)
{
    const size_t each = sizeof(struct launch_argument) + sizeof(struct argument_init);
    struct launch *launch = calloc(1, sizeof *launch + kernel->count * each);
    if (!launch)
        return NULL;
    struct launch_argument *arguments = (struct launch_argument *)(launch + 1);
    *launch = (struct launch){
        .plan = {.kernel = object_hold(kernel), .range = *range, .arguments = arguments},
        .shadows.arguments = (struct argument_init *)(arguments + kernel->count),
        .device = device,
        .slowdown = 1,
        .made_at = os_seconds()};
    stack_capture(&launch->stack);
    return launch;
}

void launch_unbind(struct launch *launch)
{
    shadows_release(&launch->shadows, launch->plan.kernel->count);
    plan_release(&launch->plan);
    fault_buffer_give_back(launch->faults);
    launch->faults = NULL;
}

void launch_free(struct launch *launch)
{
    launch_unbind(launch);
    RELEASE(launch->ran);
    object_drop(launch->plan.twin);
    object_drop(launch->plan.kernel);
    text_free(&launch->values);
    free(launch->told);
    free(launch);
}

void send_about_launch(json_t *finding, const char *kernel, const struct stack *stack,
                       const char *key)
{
    finding_set(finding, "kernel", "%s", kernel);
    if (key)
        finding_set(finding, "key", "%s", key);
    finding_set(finding, "verb", "launched");
    finding_set_stack(finding, stack);
    session_send(finding);
}

void send_launch_finding(json_t *finding, const struct launch *launch, const char *key)
{
    add_launch(finding, launch->number, &launch->plan, launch->faults ? &launch->values : NULL);
    send_about_launch(finding, launch_name(launch), &launch->stack, key);
}

void hold_finding(struct launch *launch, json_t *finding)
{
    launch->findings = launch->findings ? launch->findings : json_array();
    json_array_append_new(launch->findings, finding);
}

void send_held_findings(struct launch *launch, bool is_over)
{
    enum { TRACING_SLOWDOWN = 50 };
    json_auto_t *findings = launch->findings;
    if (!findings)
        return;
    launch->findings = NULL;
    snapshots_in_progress++;
    struct snapshot snapshot = {&launch->plan, &launch->values, launch->time, .is_over = is_over};
    if (may_meet_watchdog(launch, TRACING_SLOWDOWN))
        text_add(&snapshot.refusal, "a traced launch might run into the device's watchdog");
    ask_for_rerun(findings, &snapshot, launch->stack.scope);
    text_free(&snapshot.refusal);
    EACH_ITEM (finding, findings)
        send_launch_finding(json_incref(finding), launch, NULL);
    snapshots_in_progress--;
}

static void send_unchecked(const char *kernel, const struct stack *stack, const json_t *site,
                           const char *message)
{
    json_t *finding = finding_new("unchecked", SEVERITY_NOTE, "kernel `%s` %s", kernel, message);
    if (site)
        finding_add_source(finding, site, "not checked");
    send_about_launch(finding, kernel, stack, message);
}

void note_unchecked(struct launch *launch, const json_t *site, const char *format, ...)
{
    SCOPED struct text message = {0};
    TEXT_ADD_ARGUMENTS(&message, format);
    launch->is_partial = true;
    send_unchecked(launch_name(launch), &launch->stack, site, text_string(&message));
}

void count_foreign_launch(cl_kernel handle, const char *reason)
{
    SCOPED struct text name = {0}, message = {0};
    struct stack stack;
    stack_capture(&stack);
    if (handle)
        QUERY_BYTES(&name, clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
    text_format(&message, "ran unchecked: %s", reason);
    session->launches++;
    session->unchecked++;
    send_unchecked(handle ? text_string(&name) : "(unnamed)", &stack, NULL, text_string(&message));
}
