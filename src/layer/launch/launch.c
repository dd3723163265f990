#include "layer/launch/launch.h"

#include "layer/launch/batches.h"
#include "layer/launch/watchdog.h"
#include "layer/tracing/reruns.h"
#include "layer/wording/launch.h"
#include "os/clock.h"

/* The array of a plan's arguments, which launches that wait in a queue can share. */
struct launch_arguments {
    atomic_size_t users;
    struct launch_argument items[];
};

/* The array of its shadows lies behind it. */
struct launch *launch_new(struct kernel *kernel, cl_device_id device, const struct range *range)
{
    struct launch *launch =
        calloc(1, sizeof *launch + kernel->count * sizeof(struct argument_init));
    struct launch_arguments *arguments =
        calloc(1, sizeof *arguments + kernel->count * sizeof *arguments->items);
    if (!launch || !arguments) {
        free(launch);
        free(arguments);
        return NULL;
    }
    arguments->users = 1;
    *launch = (struct launch){
        .plan = {.kernel = object_hold(kernel), .range = *range, .arguments = arguments->items},
        .arguments = arguments,
        .shadows.arguments = (struct argument_init *)(launch + 1),
        .device = device,
        .slowdown = 1,
        .made_at = os_seconds()};
    stack_capture(&launch->stack);
    return launch;
}

static void give_back_memory(struct launch *launch)
{
    shadows_release(&launch->shadows, launch->plan.kernel->count);
    fault_buffer_give_back(launch->faults);
    launch->faults = NULL;
}

void launch_unbind(struct launch *launch)
{
    give_back_memory(launch);
    plan_release(&launch->plan);
}

static void drop_arguments(struct launch *launch)
{
    if (--launch->arguments->users)
        return;
    plan_release(&launch->plan);
    free(launch->arguments);
}

bool share_arguments(struct launch *launch, const struct launch *other)
{
    const size_t size = launch->plan.kernel->count * sizeof *launch->plan.arguments;
    if (launch->plan.kernel != other->plan.kernel ||
        memcmp(launch->plan.arguments, other->plan.arguments, size) != 0)
        return false;
    drop_arguments(launch);
    launch->arguments = other->arguments;
    launch->arguments->users++;
    launch->plan.arguments = launch->arguments->items;
    return true;
}

void launch_free(struct launch *launch)
{
    give_back_memory(launch);
    drop_arguments(launch);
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
    send_with_stack(finding, stack);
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
