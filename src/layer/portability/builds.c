/* Warns of what another driver may refuse in a program that has built. */
#include "diagnostics/remarks.h"
#include "layer/call/building.h"
#include "layer/call/findings.h"
#include "layer/twins/units.h"

/* A host that has asked what the device has, or who made it, may have chosen this source and these
 * options for it. */
static atomic_bool has_asked_abilities, has_asked_vendor;

static void note_query(const struct clGetDeviceInfo_args *args)
{
    const cl_device_info name = args->param_name;
    if (name == CL_DEVICE_EXTENSIONS || name == CL_DEVICE_EXTENSIONS_WITH_VERSION ||
        name == CL_DEVICE_OPENCL_C_FEATURES || name == CL_DEVICE_DOUBLE_FP_CONFIG ||
        name == CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE ||
        name == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE || name == CL_DEVICE_HALF_FP_CONFIG)
        has_asked_abilities = true;
    if (name == CL_DEVICE_VENDOR || name == CL_DEVICE_VENDOR_ID)
        has_asked_vendor = true;
}

static void warn_of_doubts(const struct building *building)
{
    SCOPED struct text refusal = {0};
    json_auto_t *remarks = remarks_on(building->program, *(cl_device_id *)building->devices.bytes,
                                      TOPIC_DOUBT, &refusal);
    json_auto_t *findings =
        has_asked_abilities || has_asked_vendor ? json_array() : doubt_options(building->options);
    EACH_ITEM (item, remarks)
        if (strcmp(string_at(item, "topic"), TOPIC_DOUBT) == 0 &&
            !(json_object_get(item, "ability") &&
              (has_asked_abilities || (has_asked_vendor && !*string_at(item, "ability")))))
            json_array_append_new(findings,
                                  finding_of_remark("non-portable", SEVERITY_WARNING, item));
    if (!remarks)
        json_array_append_new(findings, finding_new("unchecked", SEVERITY_NOTE,
                                                    "a program was not checked for portability: %s",
                                                    text_string(&refusal)));
    EACH_ITEM (item, findings)
        send_at_call(json_incref(item), items_at(item, "source") ? "built" : NULL);
}

static void build(struct call *call)
{
    SCOPED_BUILDING building = building_of(call);
    call_continue(call);
    if (call->status == CL_SUCCESS && building.devices.length)
        warn_of_doubts(&building);
}

void observe_portable_builds(void)
{
    if (!(session->settings.checks & GROUP_PORTABILITY))
        return;
    BEFORE(clGetDeviceInfo, note_query);
    hook_builds(PHASE_AROUND, build);
}
