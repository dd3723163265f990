#include "layer/twins/compile.h"

#include "base/files.h"
#include "layer/record/attempts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void refuse(struct target target, cl_program program, cl_int status, struct text *refusal)
{
    enum { LONGEST_COMPLAINT = 200 };
    struct text log = {0};
    if (program)
        QUERY_BYTES(&log, clGetProgramBuildInfo, program, target.device, CL_PROGRAM_BUILD_LOG);
    const char *error = strcasestr(text_string(&log), "error");
    const size_t length = error ? strcspn(error, "\n") : 0;
    text_format(refusal, "the driver did not build its checked copy (%d%s%.*s)", status,
                error ? ", " : "", (int)(length < LONGEST_COMPLAINT ? length : LONGEST_COMPLAINT),
                error ? error : "");
    text_free(&log);
    if (program)
        driver.clReleaseProgram(program);
}

/* For those who work on the rewriter. */
static void keep_for_study(struct span text)
{
    static atomic_uint count;
    const char *folder = getenv("CLSAN_KEEP_TWINS");
    struct text path = {0};
    if (folder) {
        text_format(&path, "%s/twin-%d-%u.cl", folder, getpid(), count++);
        replace_file(text_string(&path), text);
    }
    text_free(&path);
}

static cl_program compile_one(struct target target, struct span text, const char *options,
                              bool is_whole, struct text *refusal)
{
    cl_int status;
    keep_for_study(text);
    cl_program program =
        driver.clCreateProgramWithSource(target.context, 1, &text.bytes, NULL, &status);
    if (program)
        status = is_whole ? driver.clBuildProgram(program, 1, &target.device, options, NULL, NULL)
                          : driver.clCompileProgram(program, 1, &target.device, options, 0, NULL,
                                                    NULL, NULL, NULL);
    if (status == CL_SUCCESS)
        return program;
    refuse(target, program, status, refusal);
    return NULL;
}

static cl_program link_all(struct target target, const struct text *parts, const char *given,
                           struct text *refusal)
{
    struct text options = {0};
    cl_int status;
    add_twin_options(&options, given);
    cl_program program = driver.clLinkProgram(target.context, 1, &target.device, options.bytes,
                                              parts->length / sizeof(cl_program),
                                              (cl_program *)parts->bytes, NULL, NULL, &status);
    text_free(&options);
    if (status == CL_SUCCESS)
        return program;
    refuse(target, program, status, refusal);
    return NULL;
}

cl_program compile_twin(struct target target, struct span recipe, struct span texts,
                        const char *prefix, const char *extra_option, struct text *refusal)
{
    const struct span link = fields_next(&recipe);
    struct text parts = {0};
    cl_program program = NULL;
    if (!attempt_twin_begin())
        text_add(refusal, "its checked copy crashed this driver's compiler in an earlier run");
    for (struct span text; !refusal->length && fields_take(&texts, &text);) {
        struct text options = {0}, source = {0};
        text_format(&source, "%s%s", prefix, text.bytes);
        add_twin_options(&options, fields_next(&recipe).bytes);
        text_format(&options, " -w %s", extra_option);
        program =
            compile_one(target, span_of(&source), text_string(&options), !link.length, refusal);
        text_free(&source);
        text_free(&options);
        if (program && link.length)
            text_add_bytes(&parts, (void *)&program, sizeof(cl_program));
    }
    if (link.length)
        program = refusal->length ? NULL : link_all(target, &parts, link.bytes + 1, refusal);
    for (size_t i = 0; i < parts.length / sizeof(cl_program); i++)
        driver.clReleaseProgram(((cl_program *)parts.bytes)[i]);
    text_free(&parts);
    attempt_twin_end();
    return program;
}
