#include "layer/twins/twin.h"

#include "finding/kinds.h"
#include "layer/launch/reports.h"
#include "layer/objects/devices.h"
#include "layer/record/triage.h"
#include "layer/shadows/trails.h"
#include "layer/twins/units.h"
#include "layer/twins/variants.h"
#include "protocol/rewriting.h"

#include <utlist.h>

enum {
    REPLY_MANIFEST,
    REPLY_TEXTS,
    REPLY_SITES,
    REPLY_TERMS,
    REPLY_CLAIMS,
    REPLY_TOUCHES,
    REPLY_GUARDS
};

static void destroy(struct object *object)
{
    struct twin *twin = (struct twin *)object;
    free_spare_reports(twin);
    free_variants(twin);
    json_decref(twin->manifest);
    text_free(&twin->kernel);
    text_free(&twin->refusal);
    text_free(&twin->reply);
    text_free(&twin->recipe);
    text_free(&twin->terms);
    text_free(&twin->claims);
    text_free(&twin->touches);
    text_free(&twin->guards);
    text_free(&twin->targets.variables);
    free_idle_trails(twin->target.context);
}

static const struct object_class twin_class = {.size = sizeof(struct twin), .destroy = destroy};

static struct text units_of(const struct build *build)
{
    const struct span stored = field_at(span_of(&build->recipe), RECIPE_UNITS);
    struct text units = {0};
    text_add_bytes(&units, stored.bytes, stored.length);
    return units;
}

/* The program's other kernels start from these. It takes them. */
static void keep_units(struct build *build, struct text *units)
{
    struct text recipe = {0};
    fields_add_string(&recipe, "");
    fields_add(&recipe, field_at(span_of(&build->recipe), RECIPE_LINK));
    fields_add(&recipe, span_of(units));
    text_free(units);
    text_free(&build->recipe);
    build->recipe = recipe;
}

static void read_reply(struct twin *twin)
{
    const struct span reply = span_of(&twin->reply), manifest = field_at(reply, REPLY_MANIFEST);
    struct text *const arrays[] = {&twin->terms, &twin->claims, &twin->touches, &twin->guards};
    struct text extensions = {0};
    twin->manifest = json_loadb(manifest.bytes, manifest.length, 0, NULL);
    for (struct span sites = field_at(reply, REPLY_SITES), site; fields_take(&sites, &site);)
        twin->site_count++;
    read_targets(twin->manifest, &twin->targets);
    /* The checks run on the real device, whatever --as-device hides from the program. */
    size_t size = 0;
    native_driver.clGetDeviceInfo(twin->target.device, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    native_driver.clGetDeviceInfo(twin->target.device, CL_DEVICE_EXTENSIONS, size,
                                  text_grow(&extensions, size), NULL);
    twin->has_wide_atomics = word_in("cl_khr_int64_base_atomics", text_string(&extensions));
    text_free(&extensions);
    bool has_failed = twin->targets.variables.failed;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        const struct span array = field_at(reply, REPLY_TERMS + (int)i);
        text_add_bytes(arrays[i], array.bytes, array.length);
        has_failed |= arrays[i]->failed;
    }
    const struct term *terms = (const void *)twin->terms.bytes;
    for (size_t i = 0; i < twin->terms.length / sizeof *terms; i++)
        if (terms[i].operation == TERM_ARGUMENT)
            twin->in_terms |= 1UL << target_of_argument((size_t)terms[i].value);
    if (has_failed)
        text_add(&twin->refusal, "there is no memory for its checked copy");
}

/* Amending ends, because each round settles more of the names that the files test. */
static void make(struct twin *twin, struct build *build)
{
    struct text units = units_of(build), wanted = {0};
    text_format(&wanted, "%s %u", text_string(&twin->kernel),
                (session->settings.checks & (GROUPS_ON_DEVICE | GROUP_HAZARD)) |
                    (session->settings.kernel_timeout > 0 ? REWRITE_STOPPABLE : 0));
    if (complete_units(twin->target, &units, &twin->refusal))
        while (!ask_rewriter("rewrite", span_of(&wanted), span_of(&units), true, &twin->reply,
                             &twin->refusal) &&
               amend_units(twin->target, &units))
            text_free(&twin->refusal);
    fields_add(&twin->recipe, field_at(span_of(&build->recipe), RECIPE_LINK));
    for (struct span list = span_of(&units), unit; fields_take(&list, &unit);)
        fields_add(&twin->recipe, field_at(field_at(unit, UNIT_ORDER), ORDER_OPTIONS));
    keep_units(build, &units);
    read_reply(twin);
    text_free(&wanted);
}

static struct twin *twin_new(struct target target, const char *kernel, const char *refusal)
{
    struct twin *twin = object_new(&twin_class, NULL);
    if (twin) {
        twin->target = target;
        text_add(&twin->kernel, kernel);
        text_add(&twin->refusal, refusal);
        pthread_mutex_init(&twin->building, NULL);
    }
    return twin;
}

static struct twin *twin_in(struct build *build, cl_context context, const char *kernel)
{
    struct twin *twin;
    LL_FOREACH (build->twins, twin)
        if (twin_arguments(twin, kernel) || strcmp(text_string(&twin->kernel), kernel) == 0)
            return object_hold(twin);
    twin = twin_new((struct target){context, build->device}, kernel,
                    field_at(span_of(&build->recipe), RECIPE_REFUSAL).bytes);
    if (!twin)
        return NULL;
    if (!twin->refusal.length)
        make(twin, build);
    LL_APPEND(build->twins, twin);
    return object_hold(twin);
}

struct twin *twin_for(struct program *program, cl_device_id device, const char *kernel)
{
    struct twin *twin;
    if (!program)
        return twin_new((struct target){0}, kernel, "clsan did not see its program made");
    pthread_mutex_lock(&program->lock);
    struct build *build = program_build(program, device);
    twin = build ? twin_in(build, program->context, kernel)
                 : twin_new((struct target){0}, kernel, "clsan did not see its program built");
    pthread_mutex_unlock(&program->lock);
    return twin;
}

/* Every twin of the units as they were has the same guard, so none of them has been built. */
bool twin_amend(struct program *program, struct twin *twin)
{
    if (twin->is_final)
        return false;
    pthread_mutex_lock(&program->lock);
    struct build *build = program_build(program, twin->target.device);
    struct text units = units_of(build);
    const struct twin *listed = build->twins;
    while (listed && listed != twin)
        listed = listed->next;
    twin->is_final = listed && !amend_units(twin->target, &units);
    if (listed && !twin->is_final)
        build_drop_twins(build);
    keep_units(build, &units);
    pthread_mutex_unlock(&program->lock);
    return !twin->is_final;
}

const json_t *twin_arguments(const struct twin *twin, const char *kernel)
{
    return json_object_get(json_object_get(twin->manifest, "kernels"), kernel);
}

bool twin_shares_variables(const struct twin *twin)
{
    return twin && json_is_true(json_object_get(twin->manifest, "shared"));
}

struct span twin_texts(const struct twin *twin)
{
    return field_at(span_of(&twin->reply), REPLY_TEXTS);
}

json_t *twin_site(const struct twin *twin, unsigned number)
{
    const struct span site = field_at(field_at(span_of(&twin->reply), REPLY_SITES), (int)number);
    return json_loadb(site.bytes, site.length, JSON_ALLOW_NUL, NULL);
}

json_t *watched_site(const struct twin *twin, unsigned number)
{
    return twin_site(twin, (unsigned)json_integer_value(
                               json_array_get(json_object_get(twin->manifest, "watched"), number)));
}
