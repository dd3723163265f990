/* Warns of a call that needs more than all devices have, unless the program has asked first. */
#include "layer/call/findings.h"
#include "layer/call/observers.h"
#include "layer/plan/requirements.h"
#include "protocol/session.h"

static atomic_bool was_asked[LIMITS];

static void note_device_query(struct call *call, const struct clGetDeviceInfo_args *args)
{
    (void)call;
    for (int i = 0; i < LIMITS; i++)
        if (limit_facts[i].query == args->param_name)
            was_asked[i] = true;
}

static void note_group_query(struct call *call, const struct clGetKernelWorkGroupInfo_args *args)
{
    (void)call;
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

void observe_portable_limits(void)
{
    if (!(session->settings.checks & GROUP_PORTABILITY))
        return;
    BEFORE(clGetDeviceInfo, note_device_query);
    BEFORE(clGetKernelWorkGroupInfo, note_group_query);
    hook_requirements(judge_call);
}
