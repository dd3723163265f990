#include "base/files.h"
#include "layer/twins/macros.h"
#include "layer/twins/variants.h"
#include "os/process.h"

struct compile_listener compile_listener;

/* Gives the program if it has built, and else releases it and says why not. */
static cl_program if_built(struct device_context on, cl_program program, cl_int status,
                           struct text *refusal)
{
    enum { LONGEST_COMPLAINT = 200 };
    SCOPED struct text log = {0};
    if (status == CL_SUCCESS)
        return program;
    if (program)
        QUERY_BYTES(&log, clGetProgramBuildInfo, program, on.device, CL_PROGRAM_BUILD_LOG);
    const char *error = find_any_case(text_string(&log), "error");
    const size_t length = error ? strcspn(error, "\n") : 0;
    text_format(refusal, "the driver did not build its checked copy (%d%s%.*s)", status,
                error ? ", " : "", (int)(length < LONGEST_COMPLAINT ? length : LONGEST_COMPLAINT),
                error ? error : "");
    RELEASE(program);
    return NULL;
}

/* For those who work on the rewriter. */
static void keep_for_study(struct span text)
{
    static atomic_uint count;
    char *folder OS_FREED = os_variable("CLSAN_KEEP_TWINS");
    if (folder) {
        SCOPED struct text path = text_new("%s/twin-%d-%u.cl", folder, os_process_id(), count++);
        replace_file(text_string(&path), text);
    }
}

static cl_program compile_one(struct device_context on, struct span text, const char *options,
                              bool is_whole, struct text *refusal)
{
    cl_int status;
    keep_for_study(text);
    cl_program program =
        driver.clCreateProgramWithSource(on.context, 1, &text.bytes, NULL, &status);
    if (program)
        status = is_whole ? driver.clBuildProgram(program, 1, &on.device, options, NULL, NULL)
                          : driver.clCompileProgram(program, 1, &on.device, options, 0, NULL, NULL,
                                                    NULL, NULL);
    return if_built(on, program, status, refusal);
}

cl_program compile_twin(const struct twin *twin, const char *prefix, const char *extra_option,
                        struct text *refusal)
{
    struct span texts = twin->manifest.texts, unit_options = span_of(&twin->unit_options);
    SCOPED struct text parts = {0};
    cl_program program = NULL;
    if (compile_listener.begin && !compile_listener.begin())
        text_add(refusal, "its checked copy crashed this driver's compiler in an earlier run");
    for (struct span text; !refusal->length && fields_take(&texts, &text);) {
        SCOPED struct text options = {0}, source = {0};
        text_format(&source, "%s%s", prefix, text.bytes);
        add_twin_options(&options, fields_next(&unit_options).bytes);
        text_format(&options, " -w %s", extra_option);
        program = compile_one(twin->on, span_of(&source), text_string(&options), !twin->is_linked,
                              refusal);
        if (program && twin->is_linked)
            text_add_bytes(&parts, (void *)&program, sizeof(cl_program));
    }
    if (twin->is_linked && !refusal->length) {
        SCOPED struct text options = {0};
        cl_int status;
        add_twin_options(&options, text_string(&twin->link_options));
        program = driver.clLinkProgram(twin->on.context, 1, &twin->on.device, options.bytes,
                                       parts.length / sizeof(cl_program), (cl_program *)parts.bytes,
                                       NULL, NULL, &status);
        program = if_built(twin->on, program, status, refusal);
    }
    EACH_IN (cl_program, part, parts)
        driver.clReleaseProgram(*part);
    if (compile_listener.end)
        compile_listener.end();
    return program;
}
