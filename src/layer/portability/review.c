#include "layer/portability/review.h"

#include "layer/emulate/demands.h"
#include "layer/twins/units.h"
#include "lint/judge.h"
#include "protocol/rewriting.h"

json_t *remarks_on(struct program *program, cl_device_id device, const char *topics,
                   struct text *refusal)
{
    const struct target target = {program->context, device};
    struct text recipe = {0}, units = {0}, question = {0}, reply = {0};
    program_recipe(program, device, &recipe);
    const struct span stored = field_at(span_of(&recipe), RECIPE_UNITS);
    text_add(refusal, field_at(span_of(&recipe), RECIPE_REFUSAL).bytes);
    text_add_bytes(&units, stored.bytes, stored.length);
    fields_add_string(&question, topics);
    if (!refusal->length && complete_units(target, &units, refusal)) {
        while (amend_units(target, &units))
            continue;
        ask_rewriter("lint", span_of(&question), field_at(span_of(&units), 0), true, &reply,
                     refusal);
    }
    json_t *remarks = json_loads(field_at(span_of(&reply), 0).bytes, JSON_ALLOW_NUL, NULL);
    text_free(&recipe);
    text_free(&units);
    text_free(&question);
    text_free(&reply);
    return remarks;
}

bool refuses_build(struct program *program, cl_device_id device, const char *options)
{
    const struct profile *profile = worn_profile();
    const int asked = version_asked(options);
    if (!profile)
        return false;
    if (!profile_compiles(profile, asked) && asked > 120)
        return refuse_as_device(CL_BUILD_PROGRAM_FAILURE,
                                finding_new("device-limit", SEVERITY_ERROR,
                                            "asks for OpenCL C %d.%d, which %s lacks", asked / 100,
                                            asked / 10 % 10, profile->name));
    struct text refusal = {0};
    json_t *remarks = remarks_on(program, device, TOPIC_NEED, &refusal), *remark, *finding = NULL;
    size_t index;
    json_array_foreach (remarks, index, remark) {
        if (!finding && is_unmet(remark, profile)) {
            finding = finding_of_remark("device-limit", SEVERITY_ERROR, remark);
            finding_set(finding, "message", "failed: %s, which %s lacks", string_at(remark, "text"),
                        profile->name);
        }
    }
    json_decref(remarks);
    text_free(&refusal);
    return finding && refuse_as_device(CL_BUILD_PROGRAM_FAILURE, finding);
}

/* A host that has asked about the device may have chosen this source, and these options, for it. */
void doubt_build(struct program *program, cl_device_id device, const char *options)
{
    if (!(session->settings.checks & GROUP_PORTABILITY))
        return;
    struct text refusal = {0};
    json_t *remarks = remarks_on(program, device, TOPIC_DOUBT, &refusal), *item;
    json_t *findings =
        has_asked_abilities || has_asked_vendor ? json_array() : doubt_options(options);
    size_t index;
    json_array_foreach (remarks, index, item)
        if (strcmp(string_at(item, "topic"), TOPIC_DOUBT) == 0 &&
            !(json_object_get(item, "ability") &&
              (has_asked_abilities || (has_asked_vendor && !*string_at(item, "ability")))))
            json_array_append_new(findings,
                                  finding_of_remark("non-portable", SEVERITY_WARNING, item));
    if (!remarks)
        json_array_append_new(findings, finding_new("unchecked", SEVERITY_NOTE,
                                                    "a program was not checked for portability: %s",
                                                    text_string(&refusal)));
    json_array_foreach (findings, index, item)
        send_at_call(json_incref(item),
                     json_array_size(json_object_get(item, "source")) ? "built" : NULL);
    json_decref(findings);
    json_decref(remarks);
    text_free(&refusal);
}
