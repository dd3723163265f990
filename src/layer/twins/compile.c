#include "base/files.h"
#include "base/store.h"
#include "layer/twins/binaries.h"
#include "layer/twins/macros.h"
#include "layer/twins/variants.h"
#include "os/process.h"
#include "protocol/rewriting.h"

#define REFUSALS "twin-refusal"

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
    cl_program program =
        driver.clCreateProgramWithSource(on.context, 1, &text.bytes, NULL, &status);
    if (program)
        status = is_whole ? driver.clBuildProgram(program, 1, &on.device, options, NULL, NULL)
                          : driver.clCompileProgram(program, 1, &on.device, options, 0, NULL, NULL,
                                                    NULL, NULL);
    return if_built(on, program, status, refusal);
}

/* `parts` has the source and the options of each unit in turn. */
static cl_program compile_parts(const struct twin *twin, struct span parts, const char *options,
                                struct text *refusal)
{
    SCOPED struct text objects = {0};
    cl_program program = NULL;
    for (struct span source; !refusal->length && fields_take(&parts, &source);) {
        program =
            compile_one(twin->on, source, fields_next(&parts).bytes, !twin->is_linked, refusal);
        if (program && twin->is_linked)
            text_add_bytes(&objects, (void *)&program, sizeof(cl_program));
    }
    if (twin->is_linked && !refusal->length) {
        cl_int status;
        program = driver.clLinkProgram(twin->on.context, 1, &twin->on.device, options,
                                       objects.length / sizeof(cl_program),
                                       (cl_program *)objects.bytes, NULL, NULL, &status);
        program = if_built(twin->on, program, status, refusal);
    }
    EACH_IN (cl_program, object, objects)
        driver.clReleaseProgram(*object);
    return program;
}

/* Of all refusals, only that of the guard on macros is sure to come again. */
static cl_program load_or_compile(const struct twin *twin, struct span parts, struct text *refusal)
{
    SCOPED struct text key = {0}, options = {0};
    if (twin->is_linked)
        add_twin_options(&options, text_string(&twin->link_options));
    else
        text_add(&options, field_at(parts, 1).bytes);
    add_device_identity(&key, twin->on.device);
    fields_add(&key, span_of(&options));
    fields_add(&key, parts);
    if (key.failed || options.failed) {
        text_add(refusal, NO_MEMORY_FOR_TWIN);
        return NULL;
    }
    cl_program program = load_binary(twin->on, span_of(&key), text_string(&options));
    if (program || store_get(session->cache, REFUSALS, span_of(&key), refusal))
        return program;
    program = compile_parts(twin, parts, text_string(&options), refusal);
    if (program)
        keep_binary(twin->on, span_of(&key), program);
    else if (strstr(text_string(refusal), GUARD_ERROR))
        store_put(session->cache, REFUSALS, span_of(&key), span_of(refusal));
    return program;
}

cl_program compile_twin(const struct twin *twin, const char *prefix, const char *extra_option,
                        struct text *refusal)
{
    struct span texts = twin->manifest.texts, unit_options = span_of(&twin->unit_options);
    SCOPED struct text parts = {0};
    cl_program program = NULL;
    for (struct span text; fields_take(&texts, &text);) {
        SCOPED struct text options = {0}, source = text_new("%s", prefix);
        text_add_bytes(&source, text.bytes, text.length);
        add_twin_options(&options, fields_next(&unit_options).bytes);
        text_format(&options, " -w %s", extra_option);
        keep_for_study(span_of(&source));
        fields_add(&parts, span_of(&source));
        fields_add(&parts, span_of(&options));
        parts.failed |= source.failed || options.failed;
    }
    if (compile_listener.begin && !compile_listener.begin())
        text_add(refusal, "its checked copy crashed this driver's compiler in an earlier run");
    else if (parts.failed)
        text_add(refusal, NO_MEMORY_FOR_TWIN);
    else
        program = load_or_compile(twin, span_of(&parts), refusal);
    if (compile_listener.end)
        compile_listener.end();
    return program;
}
