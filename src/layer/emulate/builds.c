/* Builds programs as the device of --as-device would, and hides from queries what that adds to
 * their source and options. */
#include "diagnostics/remarks.h"
#include "layer/call/building.h"
#include "layer/objects/emulation.h"
#include "layer/twins/units.h"

/* The driver has judged the program's arguments, and joined its strings. */
static void remake_with_prologue(struct call *call,
                                 const struct clCreateProgramWithSource_args *args)
{
    SCOPED struct text given = {0}, source = {0};
    QUERY_BYTES(&given, clGetProgramInfo, call->result, CL_PROGRAM_SOURCE);
    driver.clReleaseProgram(call->result);
    add_prologue(args->context, &source);
    text_add(&source, without_byte_order_mark(span_of(&given)).bytes);
    const char *whole = source.failed ? NULL : source.bytes;
    call->result = driver.clCreateProgramWithSource(args->context, 1, &whole, NULL, &call->status);
}

/* A finding about the first thing that the build needs and the profile lacks; or NULL. */
static json_t *refusal_of(const struct building *building, cl_device_id device)
{
    const struct profile *profile = emulated_profile();
    const int asked = version_asked(building->options);
    if (!profile_compiles(profile, asked) && asked > 120)
        return finding_new("device-limit", SEVERITY_ERROR,
                           "asks for OpenCL C %d.%d, which %s lacks", asked / 100, asked / 10 % 10,
                           profile->name);
    SCOPED struct text failure = {0};
    json_auto_t *remarks = remarks_on(building->program, device, TOPIC_NEED, &failure);
    EACH_ITEM (remark, remarks) {
        if (is_unmet(remark, profile)) {
            json_t *finding = finding_of_remark("device-limit", SEVERITY_ERROR, remark);
            finding_set(finding, "message", "failed: %s, which %s lacks", string_at(remark, "text"),
                        profile->name);
            return finding;
        }
    }
    return NULL;
}

/* The driver itself fails a refused build, so that it has a log, a status and a callback. */
static void build(struct call *call)
{
    SCOPED_BUILDING building = building_of(call);
    SCOPED struct text options = {0};
    EACH_IN (cl_device_id, device, building.devices)
        if (!call->refusal)
            call->refusal = refusal_of(&building, *device);
    add_emulation_options(building.options, &options);
    if (call->refusal)
        text_add(&options, FAILING_OPTION);
    if (building.program)
        call_continue_with_pointer(call, parameter_named(call->function, "options"),
                                   text_string(&options));
    else
        call_continue(call);
}

/* `own` is NULL if the driver's answer has nothing to hide. */
static void answer_with(struct call *call, const char *own)
{
    if (own)
        answer_query(call, (struct span){own, strlen(own) + 1});
    else
        call_continue(call);
}

static void query_program(struct call *call, const struct clGetProgramInfo_args *args)
{
    SCOPED struct text source = {0};
    if (args->param_name == CL_PROGRAM_SOURCE)
        QUERY_BYTES(&source, clGetProgramInfo, args->program, args->param_name);
    const char *end = strstr(text_string(&source), PROLOGUE_END);
    answer_with(call, end && starts_with(source.bytes, PROLOGUE_START) ? end + strlen(PROLOGUE_END)
                                                                       : NULL);
}

static void query_build(struct call *call, const struct clGetProgramBuildInfo_args *args)
{
    SCOPED struct text options = {0};
    if (args->param_name == CL_PROGRAM_BUILD_OPTIONS)
        QUERY_BYTES(&options, clGetProgramBuildInfo, args->program, args->device, args->param_name);
    char *mark = strstr(text_string(&options), &OPTIONS_MARK[1]);
    if (mark)
        mark[mark > options.bytes ? -1 : 0] = '\0';
    answer_with(call, mark ? options.bytes : NULL);
}

void observe_emulated_builds(void)
{
    if (!emulated_profile())
        return;
    ON_SUCCESS(clCreateProgramWithSource, remake_with_prologue);
    hook_builds(PHASE_AROUND, build);
    AROUND(clGetProgramInfo, query_program);
    AROUND(clGetProgramBuildInfo, query_build);
}
