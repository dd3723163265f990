/* Takes each call through its rules, the driver, and the explanations of a refusal. */
#include "layer/api/rules.h"

/* A rule may rely on those before it: on live handles, and on pointers that can be followed. */
static const char *const files[] = {"/handles.c",  "/pointers.c",  "/transfers.c", "/maps.c",
                                    "/versions.c", "/contexts.c",  "/queues.c",    "/buffers.c",
                                    "/images.c",   "/samplers.c",  "/svm.c",       "/arguments.c",
                                    "/launches.c", "/builds.c",    "/programs.c",  "/sharing.c",
                                    "/queries.c",  "/callbacks.c", "/probes.c",    "/refusals.c"};

static struct text all_rules, rules[FUNCTION_COUNT];

void add_rule(struct rule rule)
{
    text_add_bytes(&all_rules, &rule, sizeof rule);
}

static void pass_on(struct call *call)
{
    const struct object *released = call->function->releases ? call_first_object(call) : NULL;
    if (call->function->releases)
        keep_address(call_pointer(call, call->function->parameters));
    const bool is_announced = announce_finding(call);
    call_continue(call);
    if (is_announced)
        send_call_returned();
    if (released && !released->references)
        note_release(released);
}

static void check_call(struct call *call)
{
    struct verdict verdict = {0};
    call->verdict = &verdict;
    EACH_IN (const struct rule, rule, rules[call->function->id])
        if (rule->when & CHECKS && !verdict.is_withheld)
            hook_run(&rule->hook, call);
    if (verdict.is_withheld)
        call->status = verdict.code;
    else
        pass_on(call);
    verdict.is_probe = call->status == CL_DEVICE_NOT_FOUND ||
                       call->status == CL_PLATFORM_NOT_FOUND_KHR ||
                       call->status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    EACH_IN (const struct rule, rule, rules[call->function->id])
        if (rule->when & FOLLOWS ||
            (call->status && rule->when & EXPLAINS && !verdict.finding && !verdict.is_probe))
            hook_run(&rule->hook, call);
    conclude_call(call);
    call->verdict = NULL;
}

static size_t place_of(const struct rule *rule)
{
    size_t file = 0;
    while (file < COUNT_OF(files) && !ends_with(rule->file, files[file]))
        file++;
    return file << 16 | (size_t)rule->line;
}

static int by_place(const void *a, const void *b)
{
    return (place_of(a) > place_of(b)) - (place_of(a) < place_of(b));
}

void observe_api(void)
{
    if (!(session->settings.checks & GROUP_API))
        return;
    text_sort(&all_rules, sizeof(struct rule), by_place);
    EACH_FUNCTION (function) {
        EACH_IN (const struct rule, rule, all_rules)
            if (rule->applies(function))
                text_add_bytes(&rules[function->id], rule, sizeof *rule);
        if (!starts_with(function->name, "clGetExtension"))
            add_hook(PHASE_AROUND, function->id, check_call);
    }
}
