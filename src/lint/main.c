/* clsan-lint BUILD_OPTIONS FILE...: what `clsan lint` runs as its program. It needs no device, and
 * sends its findings as the layer does. */
#include "base/files.h"
#include "base/options.h"
#include "diagnostics/build_log.h"
#include "diagnostics/remarks.h"
#include "protocol/programs.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"
#include "protocol/session.h"

/* With no profile, a file is read as by a device that has all that is common. */
static const char common_abilities[] =
    " cl_khr_fp64 cl_khr_fp16 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "cl_khr_3d_image_writes cl_khr_depth_images cl_khr_subgroups __opencl_c_fp64 "
    "__opencl_c_subgroups __opencl_c_3d_image_writes __opencl_c_generic_address_space "
    "__opencl_c_program_scope_global_variables __opencl_c_work_group_collective_functions";

static const struct profile *profile;

static void judge_amount(const json_t *remark)
{
    const enum limit limit = (enum limit)integer_at(remark, "limit");
    const cl_ulong amount = (cl_ulong)integer_at(remark, "amount"), usual = portable_limit(limit);
    json_t *finding;
    if (profile_lacks(profile, limit, amount)) {
        finding = finding_of_remark("device-limit", SEVERITY_ERROR, remark);
        finding_set(finding, "message", "%s, and %s allows %llu", string_at(remark, "text"),
                    profile->name, (unsigned long long)profile->limits[limit]);
    } else if (usual && amount > usual) {
        finding = finding_of_remark("non-portable", SEVERITY_WARNING, remark);
        finding_set(finding, "message", "%s, and a device may allow only %llu",
                    string_at(remark, "text"), (unsigned long long)usual);
    } else {
        return;
    }
    finding_set(finding, "hint", "use less, or size it by %s", limit_facts[limit].name);
    session_send(finding);
}

static void judge_error(json_t *remark, const struct compiled *compiled)
{
    SCOPED struct text message = {0};
    if (json_object_get(remark, "log"))
        json_object_set_new(remark, "site",
                            read_log_line(string_at(remark, "text"), compiled, &message));
    json_t *finding = finding_of_remark("build-error", SEVERITY_ERROR, remark);
    if (message.length)
        finding_set(finding, "message", "%s", message.bytes);
    if (strstr(text_string(&message), "file not found"))
        finding_set(finding, "hint", "name its folder as in `clsan lint FILE.cl -- -I FOLDER`");
    session_send(finding);
}

/* An ability that the profile lacks is an error, and is not a warning besides. */
static void judge(json_t *remark, const struct compiled *compiled, json_t *lacking)
{
    const char *topic = string_at(remark, "topic"), *ability = string_at(remark, "ability");
    if (strcmp(topic, TOPIC_ERROR) == 0) {
        judge_error(remark, compiled);
    } else if (strcmp(topic, TOPIC_UNDEFINED) == 0) {
        session_send(finding_of_remark("build-error", SEVERITY_ERROR, remark));
    } else if (json_object_get(remark, "limit")) {
        judge_amount(remark);
    } else if (*profile->name && is_unmet(remark, profile)) {
        json_t *finding = finding_of_remark("device-limit", SEVERITY_ERROR, remark);
        finding_set(finding, "message", "%s, which %s lacks", string_at(remark, "text"),
                    profile->name);
        set_flag(lacking, ability);
        session_send(finding);
    } else if (strcmp(topic, TOPIC_DOUBT) == 0 && !json_object_get(lacking, ability)) {
        session_send(finding_of_remark("non-portable", SEVERITY_WARNING, remark));
    }
}

/* A file's own folder is searched for what it includes, as if the host passed that with -I. */
static bool ask_for_remarks(const struct compiled *compiled, const char *options,
                            struct text *reply, struct text *refusal)
{
    SCOPED struct text abilities = text_new("%s%s", basic_abilities, common_abilities);
    SCOPED struct text macros = {0}, first = {0}, all = {0}, order = {0}, unit = {0};
    char *folder = os_working_folder();
    const int name_at = (int)(os_file_name(compiled->name) - compiled->name);
    const int asked = version_asked(options), version = asked ? asked : 120;
    write_macros(*profile->name ? profile->abilities : text_string(&abilities),
                 *profile->name  ? profile->version
                 : version > 300 ? version
                                 : 300,
                 version, &macros);
    const char *finite = finite_math_option(options);
    if (finite)
        text_format(&macros, "__FINITE_MATH_ONLY__=1\n%s",
                    strstr(finite, "relaxed") ? "__FAST_RELAXED_MATH__=1\n" : "");
    fields_add_string(&first, session->settings.is_nested ? TOPIC_ERROR TOPIC_UNDEFINED
                                                          : TOPIC_ERROR TOPIC_NEED TOPIC_DOUBT);
    fields_add(&first, span_of(&macros));
    text_format(&all, "%s -I\"%.*s\"", options, name_at > 1 ? name_at - 1 : 1,
                name_at ? compiled->name : ".");
    fields_add_string(&order, compiled->name);
    fields_add_string(&order, folder ? folder : "/");
    fields_add(&order, span_of(&all));
    fields_add_string(&order, "64");
    fields_add(&order, compiled->source);
    fields_add_string(&order, "");
    fields_add(&unit, span_of(&order));
    free(folder);
    return ask_rewriter("lint", span_of(&first), span_of(&unit), false, reply, refusal);
}

static bool refuse(const char *path, const char *reason)
{
    json_t *finding =
        finding_new("unchecked", SEVERITY_NOTE, "`%s` was not checked: %s", path, reason);
    finding_set(finding, "key", "%s", path);
    session_send(finding);
    return false;
}

static bool lint_file(const char *path, const char *options)
{
    SCOPED struct text source = {0}, reply = {0}, refusal = {0};
    if (!read_file(path, SOURCE_LIMIT, &source))
        return refuse(path, errno == EFBIG    ? "it is longer than the limit of 16 MiB"
                            : errno == EINVAL ? "it is not a regular file"
                                              : strerror(errno));
    if (source.length > 1 && memchr(source.bytes, '\0', source.length - 1))
        return refuse(path, "it has NUL bytes, as UTF-16 and binaries do, and no driver would "
                            "read it whole; save it as UTF-8");
    const struct compiled compiled = {path, span_of(&source), {"", 0}};
    if (!ask_for_remarks(&compiled, options, &reply, &refusal))
        return refuse(path, text_string(&refusal));
    json_auto_t *remarks = json_loads(field_at(span_of(&reply), 0).bytes, JSON_ALLOW_NUL, NULL);
    json_auto_t *lacking = json_object();
    EACH_ITEM (remark, remarks)
        judge(remark, &compiled, lacking);
    return true;
}

static void judge_options(const char *options)
{
    json_auto_t *findings = doubt_options(options);
    EACH_ITEM (finding, findings)
        session_send(json_incref(finding));
    const int asked = version_asked(options);
    if (*profile->name && !profile_compiles(profile, asked))
        session_send(finding_new("device-limit", SEVERITY_ERROR,
                                 "-cl-std asks for OpenCL C %d.%d, which %s lacks", asked / 100,
                                 asked / 10 % 10, profile->name));
}

int main(int count, char **arguments)
{
    int status = EXIT_SUCCESS;
    if (count < 3 || !session_join())
        return EXIT_SETUP;
    session->attached++;
    profile = &session->settings.profile;
    SCOPED struct text options = options_joined(arguments[1], session->settings.build_options);
    judge_options(text_string(&options));
    for (int i = 2; i < count; i++)
        status = lint_file(arguments[i], text_string(&options)) ? status : EXIT_USAGE;
    return status;
}
