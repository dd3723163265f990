/* Warns of an argument that is set to something other than zero, and that its kernel never reads.
 */
#include "layer/call/findings.h"
#include "layer/call/launching.h"
#include "layer/wording/launch.h"
#include "layer/wording/wording.h"

static bool is_zero(const struct argument *argument, const struct parameter *parameter)
{
    if (parameter->kind == PARAMETER_POINTER && parameter->space == SPACE_LOCAL)
        return !argument->size;
    EACH_IN (const char, byte, argument->bytes)
        if (*byte)
            return false;
    return !argument->pointer;
}

static void add_setting(struct text *out, const struct argument *argument, enum value_type type)
{
    uint64_t bits = 0;
    const size_t size = argument->bytes.length;
    if (type == VALUE_NONE || !size || size > sizeof bits)
        return;
    memcpy(&bits, argument->bytes.bytes, size);
    const uint64_t sign = UINT64_C(1) << (size * 8 - 1);
    text_add(out, " to ");
    add_value(out, type == VALUE_SIGNED ? (bits ^ sign) - sign : bits, type);
}

static void warn(const struct call *call, const struct plan *plan, size_t index,
                 const struct unread_parameter *unread)
{
    const struct site *site = &plan->twin->manifest.sites.rows[unread->site];
    const char *name = argument_name(plan, index);
    SCOPED struct text setting = {0};
    add_setting(&setting, &plan->kernel->arguments[index], site->value_types[0]);
    json_t *finding = finding_new("unused-argument", SEVERITY_WARNING,
                                  "kernel `%s` never reads its argument `%s`, which is set%s",
                                  plan->signature->name, name, text_string(&setting));
    add_site_source(finding, site, "%s",
                    unread->is_named ? "only assigned to, or passed to functions that ignore it"
                                     : "never used");
    finding_set(finding, "hint", "use it or, if it is not needed, say so with `(void)%s;`", name);
    finding_set(finding, "kernel", "%s", plan->signature->name);
    finding_set(finding, "key", "%s", name);
    add_current_launch(finding, call->launch_number, plan);
    send_at_call(finding, "launched");
}

static void check_launch(struct call *call)
{
    if (!call->ran_twin)
        return;
    const struct launching launching = launching_of(call);
    const struct range range = range_of_launch(call);
    OS_HOLD(&launching.kernel->lock);
    const struct plan *plan = plan_of(launching.kernel, launching.device, &range);
    for (size_t i = 0; plan && i < plan->twin->manifest.unread.count; i++) {
        const struct manifest *manifest = &plan->twin->manifest;
        const struct unread_parameter *unread = &manifest->unread.rows[i];
        const size_t index = (size_t)unread->parameter - plan->signature->first;
        const struct parameter *parameter = manifest_parameter(manifest, plan->signature, index);
        if (parameter && !is_zero(&plan->kernel->arguments[index], parameter))
            warn(call, plan, index, unread);
    }
}

void observe_unused_arguments(void)
{
    if (session->settings.checks & GROUP_SUSPECT)
        hook_launches(PHASE_SUCCESS, check_launch);
}
