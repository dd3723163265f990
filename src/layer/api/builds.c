/* Programs that do not build, with the driver's log at the user's line. */
#include "layer/api/call.h"
#include "layer/twins/remarks.h"
#include "lint/log.h"
#include "lint/remarks.h"

enum { MOST_LOG_LINES = 8, LONGEST_LINE = 200 };

/* Gives the device whose log it is, or NULL. */
static cl_device_id add_log(cl_program program, struct text *log)
{
    struct text devices = {0};
    cl_device_id failed = NULL;
    QUERY_BYTES(&devices, clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    for (size_t i = 0; i < devices.length / sizeof(cl_device_id) && !*text_string(log); i++) {
        cl_device_id device = ((cl_device_id *)devices.bytes)[i];
        if (QUERY(cl_build_status, clGetProgramBuildInfo, program, device,
                  CL_PROGRAM_BUILD_STATUS) != CL_BUILD_ERROR)
            continue;
        failed = device;
        text_free(log);
        QUERY_BYTES(log, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    }
    text_free(&devices);
    return failed;
}

static void add_headers(const struct call *call, struct text *list)
{
    const cl_program *headers = call->arguments[5].pointer;
    const char *const *names = call->arguments[6].pointer;
    for (size_t i = 0; call->function == ID_clCompileProgram && i < call->arguments[4].number;
         i++) {
        HELD struct program *header =
            headers && names && names[i] ? object_find(&program_class, headers[i]) : NULL;
        if (header) {
            fields_add_string(list, names[i]);
            fields_add(list, span_of(&header->source));
        }
    }
}

static bool tells_of_error(const char *line)
{
    return strcasestr(line, "error") && !strstr(line, "warning: ") && !strstr(line, " generated") &&
           !starts_with(line, "In file included");
}

/* A line with a place is shown with the user's name for the file. Gives the first error's place. */
static json_t *add_log_lines(struct call *call, char *log, const struct compiled *compiled)
{
    json_t *first = NULL;
    int shown = 0;
    for (char *line; shown < MOST_LOG_LINES && (line = strsep(&log, "\r\n"));) {
        if (!*line || (!call->finding && !tells_of_error(line)))
            continue;
        struct text message = {0};
        json_t *site = read_log_line(line, compiled, &message);
        if (!call->finding)
            object_to(call, "build-error", call->status, "", "failed: %.*s", LONGEST_LINE,
                      text_string(&message));
        if (site)
            finding_add_note(call->finding, NULL, "log: %s:%lld:%lld: %.*s",
                             string_at(site, "file"), integer_at(site, "line"),
                             integer_at(site, "column"), LONGEST_LINE, text_string(&message));
        else
            finding_add_note(call->finding, NULL, "log: %.*s", LONGEST_LINE, line);
        first = first || !tells_of_error(line) ? first : json_incref(site);
        shown++;
        json_decref(site);
        text_free(&message);
    }
    return first;
}

/* Clang's first error is added where it says something else, and gives the place if the log has
 * none. */
static json_t *add_clangs_view(struct call *call, struct program *program, cl_device_id device)
{
    struct text refusal = {0};
    json_t *remarks = remarks_on(program, device, TOPIC_ERROR, &refusal);
    const json_t *remark = json_array_get(remarks, 0);
    json_t *site = json_incref(json_object_get(remark, "site"));
    const char *message = string_at(remark, "text");
    if (site && !strstr(string_at(call->finding, "message"), message))
        finding_add_note(call->finding, NULL, "Clang: %s:%lld:%lld: %.*s", string_at(site, "file"),
                         integer_at(site, "line"), integer_at(site, "column"), LONGEST_LINE,
                         message);
    else if (remarks && !remark)
        finding_set(call->finding, "hint",
                    "Clang accepts this source, so look at the options, at what is "
                    "declared and never defined, and at this driver's own limits");
    json_decref(remarks);
    text_free(&refusal);
    return site;
}

static void explain_log(struct call *call)
{
    const bool links = call->function == ID_clLinkProgram;
    cl_program handle = links ? call->result : call->arguments[0].pointer;
    struct program *program = links ? NULL : call->objects[0];
    const char *options = call->arguments[3].pointer;
    struct text log = {0}, headers = {0};
    cl_device_id device = handle ? add_log(handle, &log) : NULL;
    const bool has_source = program && program->has_source;
    add_headers(call, &headers);
    const struct compiled compiled = {has_source ? text_string(&program->file) : "",
                                      has_source ? span_of(&program->source) : (struct span){"", 0},
                                      span_of(&headers)};
    json_t *site = add_log_lines(call, log.bytes, &compiled);
    object_to(call, "build-error", call->status, "", "failed%s%.*s",
              *text_string(&log) ? ": " : ", with an empty log", LONGEST_LINE, text_string(&log));
    json_t *clangs = has_source && device ? add_clangs_view(call, program, device) : NULL;
    if (site || clangs)
        finding_add_source(call->finding, site ? site : clangs, "%s", "");
    if (options && *options)
        finding_add_note(call->finding, NULL, "options: %.*s", LONGEST_LINE, options);
    json_decref(site);
    json_decref(clangs);
    text_free(&log);
    text_free(&headers);
}

/* A call that --as-device made fail, and that no other rule explains. */
static void explain_refusal(struct call *call)
{
    json_t *refusal = NULL;
    if (refusal) {
        json_t *finding =
            object_to(call, string_at(refusal, "kind"), call->status, string_at(refusal, "hint"),
                      "%s", string_at(refusal, "message"));
        json_object_set(finding, "source", json_object_get(refusal, "source"));
    }
    json_decref(refusal);
}

void explain_build(struct call *call)
{
    struct text names = {0};
    explain_refusal(call);
    if (call->finding)
        return;
    if (call->status == CL_BUILD_PROGRAM_FAILURE || call->status == CL_COMPILE_PROGRAM_FAILURE ||
        call->status == CL_LINK_PROGRAM_FAILURE) {
        explain_log(call);
    } else if (call->function == ID_clCreateKernel && call->status == CL_INVALID_KERNEL_NAME &&
               call->arguments[1].pointer) {
        QUERY_BYTES(&names, clGetProgramInfo, call->arguments[0].pointer, CL_PROGRAM_KERNEL_NAMES);
        json_t *finding = object_to(call, "api-error", call->status, "",
                                    "asks for kernel `%s`, which the program does not have",
                                    (const char *)call->arguments[1].pointer);
        finding_set(finding, "hint", "its kernels are: %s",
                    *text_string(&names) ? names.bytes : "none");
    }
    text_free(&names);
}
