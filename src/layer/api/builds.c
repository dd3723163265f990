/* Programs that do not build, with the driver's log at the user's line. */
#include "diagnostics/build_log.h"
#include "layer/api/rules.h"
#include "layer/call/building.h"
#include "layer/twins/units.h"
#include "protocol/remarks.h"

enum { MOST_LOG_LINES = 8, LONGEST_LINE = 200 };

/* A call that another observer made fail, as --as-device does, has no log of the driver's. */
SHARED_RULE(EXPLAINS, true, explain_refusal)
{
    const json_t *refusal = call->refusal;
    if (refusal)
        json_object_set(violation(call, string_at(refusal, "kind"), call->status,
                                  string_at(refusal, "hint"), "%s", string_at(refusal, "message")),
                        "source", json_object_get(refusal, "source"));
}

/* Gives the device whose log it is, or NULL if no build has failed. */
static cl_device_id add_log(cl_program program, struct text *log)
{
    SCOPED struct text devices = {0};
    cl_device_id failed = NULL;
    QUERY_BYTES(&devices, clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    EACH_IN (cl_device_id, device, devices) {
        if (*text_string(log) || QUERY(cl_build_status, clGetProgramBuildInfo, program, *device,
                                       CL_PROGRAM_BUILD_STATUS) != CL_BUILD_ERROR)
            continue;
        failed = *device;
        text_free(log);
        QUERY_BYTES(log, clGetProgramBuildInfo, program, failed, CL_PROGRAM_BUILD_LOG);
    }
    return failed;
}

static bool is_error_line(const char *line)
{
    return find_any_case(line, "error") && !strstr(line, "warning: ") &&
           !strstr(line, " generated") && !starts_with(line, "In file included");
}

/* A line with a place is shown with the user's name for the file. Gives the first error's place. */
static json_t *add_log_lines(struct call *call, char *log, const struct compiled *compiled)
{
    json_t *first = NULL;
    int shown = 0;
    for (char *line; shown < MOST_LOG_LINES && (line = split_off(&log, "\r\n"));) {
        if (!*line || (!call->verdict->finding && !is_error_line(line)))
            continue;
        SCOPED struct text message = {0};
        json_auto_t *site = read_log_line(line, compiled, &message);
        violation(call, "build-error", call->status, "", "failed: %.*s", LONGEST_LINE,
                  text_string(&message));
        if (site)
            finding_add_note(call->verdict->finding, NULL, "log: %s:%lld:%lld: %.*s",
                             string_at(site, "file"), integer_at(site, "line"),
                             integer_at(site, "column"), LONGEST_LINE, text_string(&message));
        else
            finding_add_note(call->verdict->finding, NULL, "log: %.*s", LONGEST_LINE, line);
        first = first || !is_error_line(line) ? first : json_incref(site);
        shown++;
    }
    return first;
}

/* Clang's first error is added where it says something else, and gives the place if the log has
 * none. */
static json_t *add_clangs_view(struct call *call, struct program *program, cl_device_id device)
{
    SCOPED struct text refusal = {0};
    json_auto_t *remarks = remarks_on(program, device, TOPIC_ERROR, &refusal);
    const json_t *remark = json_array_get(remarks, 0);
    json_t *site = json_incref(json_object_get(remark, "site"));
    const char *message = string_at(remark, "text");
    if (site && !strstr(string_at(call->verdict->finding, "message"), message))
        finding_add_note(call->verdict->finding, NULL, "Clang: %s:%lld:%lld: %.*s",
                         string_at(site, "file"), integer_at(site, "line"),
                         integer_at(site, "column"), LONGEST_LINE, message);
    if (*string_at(remark, "hint"))
        finding_set(call->verdict->finding, "hint", "%s", string_at(remark, "hint"));
    else if (remarks && !remark)
        finding_set(call->verdict->finding, "hint",
                    "Clang accepts this source, so look at the options, at what is "
                    "declared and never defined, and at this driver's own limits");
    return site;
}

SHARED_RULE(EXPLAINS, parameter_named(function, "options"), explain_log)
{
    const bool links = call->function->id == CALL_clLinkProgram;
    cl_program handle = links ? call->result : call_pointer_named(call, "program");
    struct program *program = links ? NULL : call_first_object(call);
    const char *options = call_pointer_named(call, "options");
    SCOPED struct text log = {0}, headers = {0};
    if (call->status != CL_BUILD_PROGRAM_FAILURE && call->status != CL_COMPILE_PROGRAM_FAILURE &&
        call->status != CL_LINK_PROGRAM_FAILURE)
        return;
    cl_device_id device = handle ? add_log(handle, &log) : NULL;
    const bool has_source = program && program->has_source;
    add_given_headers(call, &headers);
    const struct compiled compiled = {has_source ? text_string(&program->file) : "",
                                      has_source ? span_of(&program->source) : (struct span){"", 0},
                                      span_of(&headers)};
    json_auto_t *site = add_log_lines(call, log.bytes, &compiled);
    violation(call, "build-error", call->status, "", "failed%s%.*s",
              *text_string(&log) ? ": " : ", with an empty log", LONGEST_LINE, text_string(&log));
    json_auto_t *clangs = has_source && device ? add_clangs_view(call, program, device) : NULL;
    if (site || clangs)
        finding_add_source(call->verdict->finding, site ? site : clangs, "%s", "");
    if (options && *options)
        finding_add_note(call->verdict->finding, NULL, "options: %.*s", LONGEST_LINE, options);
}

SHARED_RULE(EXPLAINS, parameter_named(function, "options"), explain_options)
{
    const char *options = call_pointer_named(call, "options");
    if (options &&
        (call->status == CL_INVALID_BUILD_OPTIONS || call->status == CL_INVALID_COMPILER_OPTIONS ||
         call->status == CL_INVALID_LINKER_OPTIONS))
        MISTAKE(call->status, "vendors' options work only on their own drivers",
                "is given options that the driver does not take: %s", options);
}

SHARED_RULE(EXPLAINS, function->parameters->handle == HANDLE_PROGRAM, explain_unbuilt)
{
    const struct object *program = call_first_object(call);
    SCOPED struct text log = {0};
    if (!program || call->status != CL_INVALID_PROGRAM_EXECUTABLE)
        return;
    const bool has_failed = add_log(program->handle, &log);
    json_t *finding = MISTAKE(call->status,
                              has_failed ? "test the status of clBuildProgram"
                                         : "call clBuildProgram first, even for a binary",
                              "is given a program %s",
                              has_failed ? "whose build failed" : "that has not been built");
    finding_add_note(finding, &program->made, "the program was made at");
}
