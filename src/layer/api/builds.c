/* Programs that do not build, with the driver's log at the user's line. */
#include "base/options.h"
#include "diagnostics/build_log.h"
#include "diagnostics/remarks.h"
#include "layer/api/rules.h"
#include "layer/call/building.h"
#include "layer/twins/units.h"
#include "protocol/remarks.h"

/* A finding must fit in one message to the command. */
enum { MOST_ERRORS = 8, MOST_LOG_BYTES = 48 << 10, BYTES_FOR_A_NOTE = 32 };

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

/* Where the first error's line begins; or the log itself, if no line has that word. */
static char *first_error(char *log)
{
    for (char *at = log; *at; at = (char *)next_line(at)) {
        SCOPED struct text line = text_new("%.*s", (int)strcspn(at, "\r\n"), at);
        if (is_error_line(text_string(&line)))
            return at;
    }
    return log;
}

/* A line with a place is shown with the user's name for the file. A long log is ended between two
 * errors. Gives the first error's place. */
static json_t *add_log_lines(struct call *call, char *log, const struct compiled *compiled)
{
    json_t *first = NULL;
    size_t errors = 0, bytes = 0, left_out = 0;
    for (char *line; (line = split_off(&log, "\r\n"));) {
        if (!line[strspn(line, " \t")])
            continue;
        errors += is_error_line(line) && !isspace((unsigned char)*line);
        if (errors > MOST_ERRORS || bytes > MOST_LOG_BYTES) {
            left_out++;
            continue;
        }
        bytes += strlen(line) + BYTES_FOR_A_NOTE;
        SCOPED struct text message = {0};
        json_auto_t *site = read_log_line(line, compiled, &message);
        violation(call, "build-error", call->status, "", "failed: %s", text_string(&message));
        if (site)
            finding_add_note(call->verdict->finding, NULL, "log: %s:%lld:%lld: %s",
                             string_at(site, "file"), integer_at(site, "line"),
                             integer_at(site, "column"), text_string(&message));
        else
            finding_add_note(call->verdict->finding, NULL, "log: %s", line);
        first = first || !is_error_line(line) ? first : json_incref(site);
    }
    if (left_out)
        finding_add_note(call->verdict->finding, NULL, "the log goes on for %zu more line%s",
                         left_out, plural(left_out));
    return first;
}

/* Clang's first error is added where it says something else, and gives the place if the log has
 * none. That it finds no error is news only if the driver has not said what is wrong. */
static json_t *add_clangs_view(json_t *finding, struct program *program, cl_device_id device,
                               bool has_log)
{
    SCOPED struct text refusal = {0};
    json_auto_t *remarks = remarks_on(program, device, TOPIC_ERROR, &refusal);
    const json_t *remark = json_array_get(remarks, 0);
    json_t *site = json_incref(json_object_get(remark, "site"));
    const char *message = string_at(remark, "text");
    if (site && !strstr(string_at(finding, "message"), message))
        finding_add_note(finding, NULL, "Clang: %s:%lld:%lld: %s", string_at(site, "file"),
                         integer_at(site, "line"), integer_at(site, "column"), message);
    if (*string_at(remark, "hint"))
        set_hint(finding, "%s", string_at(remark, "hint"));
    else if (remarks && !remark && !has_log)
        set_hint(finding, "Clang finds no error in this source, so the cause is in the options or "
                          "in this driver");
    return site;
}

/* As the driver got them. */
static struct text options_of(const struct call *call)
{
    const struct function *function = call->function;
    return options_joined(call_pointer_named(call, "options"),
                          IS_BUILD ? session->settings.build_options : "");
}

static void note_added_options(const struct call *call, json_t *finding)
{
    const struct function *function = call->function;
    if (IS_BUILD && *session->settings.build_options)
        finding_add_note(finding, NULL, "--build-options added: %s",
                         session->settings.build_options);
}

/* In many locales, printf writes 0.5 as 0,5. */
static void hint_at_decimal_comma(json_t *finding, const char *options, const json_t *site)
{
    SCOPED struct text words = {0},
                       line = text_new("%s%s%s", string_at(site, "before"),
                                       string_at(site, "marked"), string_at(site, "after"));
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);) {
        char name[64];
        int end = 0;
        if (sscanf(word.bytes, "-D%63[^=]=%*[-0-9],%*[-+0-9efF]%n", name, &end) == 1 && end &&
            !word.bytes[end] && strstr(text_string(&line), name))
            set_hint(finding,
                     "`%s` has a comma for its decimal point, as printf writes under some locales",
                     word.bytes);
    }
}

SHARED_RULE(EXPLAINS, parameter_named(function, "options"), explain_log)
{
    const bool links = call->function->id == CALL_clLinkProgram;
    cl_program handle = links ? call->result : call_pointer_named(call, "program");
    struct program *program = links ? NULL : call_first_object(call);
    if (call->status != CL_BUILD_PROGRAM_FAILURE && call->status != CL_COMPILE_PROGRAM_FAILURE &&
        call->status != CL_LINK_PROGRAM_FAILURE)
        return;
    SCOPED struct text log = {0}, headers = {0}, options = options_of(call);
    cl_device_id device = handle ? add_log(handle, &log) : NULL;
    const bool has_source = program && program->has_source;
    add_given_headers(call, &headers);
    const struct compiled compiled = {has_source ? text_string(&program->file) : "",
                                      has_source ? span_of(&program->source) : (struct span){"", 0},
                                      span_of(&headers)};
    json_auto_t *site = log.bytes ? add_log_lines(call, first_error(log.bytes), &compiled) : NULL;
    const bool has_log = call->verdict->finding;
    violation(call, "build-error", call->status, "", "failed, with an empty log");
    json_t *finding = call->verdict->finding;
    json_auto_t *clangs =
        has_source && device ? add_clangs_view(finding, program, device, has_log) : NULL;
    if (site || clangs)
        finding_add_source(finding, site ? site : clangs, "%s", "");
    hint_at_decimal_comma(finding, text_string(&options), site ? site : clangs);
    if (options.length)
        finding_add_note(finding, NULL, "options: %s", options.bytes);
    note_added_options(call, finding);
}

SHARED_RULE(EXPLAINS, parameter_named(function, "options"), explain_options)
{
    if (call->status != CL_INVALID_BUILD_OPTIONS && call->status != CL_INVALID_COMPILER_OPTIONS &&
        call->status != CL_INVALID_LINKER_OPTIONS)
        return;
    SCOPED struct text options = options_of(call), unspecified = {0};
    if (!options.length)
        return;
    json_t *finding = MISTAKE(call->status, "",
                              "is given options that the driver does not take: %s", options.bytes);
    json_auto_t *doubts = doubt_options(options.bytes);
    EACH_ITEM (doubt, doubts)
        text_format(&unspecified, "%s`%s`", doubt_index ? ", " : "", string_at(doubt, "key"));
    if (unspecified.length)
        set_hint(finding, "the specification does not have %s", unspecified.bytes);
    note_added_options(call, finding);
}

SHARED_RULE(EXPLAINS, function->parameters->handle == HANDLE_PROGRAM, explain_unbuilt)
{
    const struct object *program = call_first_object(call);
    SCOPED struct text log = {0};
    if (!program || call->status != CL_INVALID_PROGRAM_EXECUTABLE)
        return;
    const bool has_failed = add_log(program->handle, &log);
    json_t *finding = MISTAKE(
        call->status, has_failed ? "" : "call clBuildProgram first, even for a binary",
        "is given a program %s", has_failed ? "whose build failed" : "that has not been built");
    finding_add_note(finding, &program->made, "the program was made at");
}
