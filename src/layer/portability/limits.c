/* Warns of a call that needs more than all devices have, unless the program has asked first. */
#include "layer/call/findings.h"
#include "layer/call/launching.h"
#include "layer/plan/requirements.h"

static atomic_bool was_asked[LIMITS];

static void note_device_query(const struct clGetDeviceInfo_args *args)
{
    for (int i = 0; i < LIMITS; i++)
        if (limit_facts[i].query == args->param_name)
            was_asked[i] = true;
}

static void note_group_query(const struct clGetKernelWorkGroupInfo_args *args)
{
    if (args->param_name == CL_KERNEL_WORK_GROUP_SIZE)
        was_asked[LIMIT_GROUP] = true;
}

static void judge_amount(enum limit limit, cl_ulong amount, const char *things)
{
    const unsigned long long usual = portable_limit(limit), asked = amount;
    if (!usual || asked <= usual || was_asked[limit])
        return;
    json_t *finding = finding_new("non-portable", SEVERITY_WARNING,
                                  "the program uses %llu %s, and a device may allow only %llu",
                                  asked, things, usual);
    finding_set(finding, "hint", "ask for %s first, and stay within it",
                limit == LIMIT_GROUP ? "CL_KERNEL_WORK_GROUP_SIZE" : limit_facts[limit].name);
    finding_set(finding, "key", "%s", limit_facts[limit].name);
    send_at_call(finding, NULL);
}

static void judge_call(struct call *call)
{
    struct requirements found = {.note = judge_amount};
    find_requirements(&found, call);
    json_decref(found.refusal);
}

/* From OpenCL 2.1 on, a launch with no work-items succeeds and does nothing. */
static void judge_empty_launch(struct call *call, const struct clEnqueueNDRangeKernel_args *args)
{
    const struct range range = range_of_launch(call);
    size_t empty = 0;
    while (empty < range.dimensions && range.global[empty])
        empty++;
    if (empty == range.dimensions)
        return;
    json_t *finding = finding_new(
        "non-portable", SEVERITY_WARNING,
        "clEnqueueNDRangeKernel is given a global size of 0 in dimension %zu, which drivers before "
        "OpenCL 2.1 refuse with CL_INVALID_GLOBAL_WORK_SIZE",
        empty);
    if (args->objects.kernel)
        finding_set(finding, "kernel", "%s", text_string(&args->objects.kernel->name));
    finding_set(finding, "hint", "skip the launch when there are no work-items");
    finding_set(finding, "key", "empty launch");
    send_at_call(finding, NULL);
}

void observe_portable_limits(void)
{
    if (!(session->settings.checks & GROUP_PORTABILITY))
        return;
    BEFORE(clGetDeviceInfo, note_device_query);
    BEFORE(clGetKernelWorkGroupInfo, note_group_query);
    hook_requirements(judge_call);
    ON_SUCCESS(clEnqueueNDRangeKernel, judge_empty_launch);
}
