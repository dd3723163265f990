#include "layer/twins/twin.h"

#include "base/store.h"
#include "layer/twins/questions.h"
#include "layer/twins/units.h"
#include "layer/twins/variants.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"

#define SETTLED_UNITS "settled-units"

static void destroy(struct object *object)
{
    struct twin *twin = (struct twin *)object;
    object_drop(twin->history);
    object_drop(twin->schedule);
    object_drop(twin->solutions);
    free_variants(twin);
    manifest_free(&twin->manifest);
    text_free(&twin->kernel);
    text_free(&twin->refusal);
    text_free(&twin->reply);
    text_free(&twin->link_options);
    text_free(&twin->unit_options);
}

static const struct object_class twin_class = {.size = sizeof(struct twin), .destroy = destroy};

static void read_reply(struct twin *twin)
{
    const struct problem *problem = &twin->manifest.problem;
    if (!manifest_read(&twin->manifest, span_of(&twin->reply)))
        text_add(&twin->refusal, NO_MEMORY_FOR_TWIN);
    for (size_t i = 0; i < problem->term_count; i++)
        if (problem->terms[i].operation == TERM_ARGUMENT)
            twin->term_regions |=
                region_bit(region_of_argument((size_t)problem->terms[i].value / GIVEN_BYTES));
    twin->has_wide_atomics = has_native_extension(twin->on.device, "cl_khr_int64_base_atomics");
}

/* Amending ends, because each round settles more of the names that the files test, or of the
 * rewriter's questions. A refusal is not kept, since its cause may pass; so the units that it has
 * led to are, to spare later runs the rounds. */
static void ask_for_twin(struct twin *twin, struct span wanted, struct text *units)
{
    SCOPED struct text key = text_new("%s %s", session->stamp, wanted.bytes), settled = {0};
    size_t rounds = 0;
    add_device_identity(&key, twin->on.device);
    fields_add(&key, span_of(units));
    if (!key.failed && store_get(session->cache, SETTLED_UNITS, span_of(&key), &settled)) {
        text_free(units);
        text_add_bytes(units, settled.bytes, settled.length);
    }
    for (; !ask_rewriter("rewrite", wanted, span_of(units), true, &twin->reply, &twin->refusal) &&
           (amend_units(twin->on, units) || answer_questions(twin->on, wanted, units));
         rounds++)
        text_free(&twin->refusal);
    if (rounds && !twin->refusal.length && !key.failed)
        store_put(session->cache, SETTLED_UNITS, span_of(&key), span_of(units));
}

/* The program's other kernels start from the units as this leaves them. */
static void rewrite(struct twin *twin, struct build_inputs *inputs)
{
    const bool is_cpu =
        NATIVE_QUERY(cl_device_type, clGetDeviceInfo, twin->on.device, CL_DEVICE_TYPE) &
        CL_DEVICE_TYPE_CPU;
    SCOPED struct text wanted = text_new(
        "%s %u", text_string(&twin->kernel),
        (session->settings.checks & (GROUPS_ON_DEVICE | GROUP_HAZARD)) |
            (session->settings.kernel_timeout > 0 ? REWRITE_STOPPABLE : 0) |
            (is_cpu ? REWRITE_FOR_CPU : 0) | (session->settings.traces ? REWRITE_TRACES : 0));
    if (complete_units(twin->on, &inputs->units, &twin->refusal))
        ask_for_twin(twin, span_of(&wanted), &inputs->units);
    twin->is_linked = inputs->is_linked;
    text_add(&twin->link_options, text_string(&inputs->link_options));
    for (struct span list = span_of(&inputs->units), unit; fields_take(&list, &unit);)
        fields_add(&twin->unit_options, field_at(field_at(unit, UNIT_ORDER), ORDER_OPTIONS));
    if (!twin->refusal.length)
        read_reply(twin);
}

static struct twin *twin_new(struct device_context on, const char *kernel, const char *refusal)
{
    struct twin *twin = object_new(&twin_class, NULL);
    if (twin) {
        twin->on = on;
        text_add(&twin->kernel, kernel);
        text_add(&twin->refusal, refusal);
    }
    return twin;
}

static struct twin *twin_in(struct build *build, cl_context context, const char *kernel)
{
    EACH_IN (struct twin *, known, build->twins)
        if (manifest_kernel(&(*known)->manifest, kernel) ||
            strcmp(text_string(&(*known)->kernel), kernel) == 0)
            return object_hold(*known);
    HELD struct twin *twin = twin_new((struct device_context){context, build->device}, kernel,
                                      text_string(&build->inputs.refusal));
    if (twin && !twin->refusal.length)
        rewrite(twin, &build->inputs);
    return twin && objects_append(&build->twins, twin) ? object_hold(twin) : NULL;
}

struct twin *twin_for(struct program *program, cl_device_id device, const char *kernel)
{
    const struct device_context nowhere = {0};
    if (!program)
        return twin_new(nowhere, kernel, "clsan did not see its program made");
    OS_HOLD(&program->lock);
    struct build *build = program_build(program, device);
    return build ? twin_in(build, program->context, kernel)
                 : twin_new(nowhere, kernel, "clsan did not see its program built");
}

/* Every twin of the units as they were has the same guard, so none of them has been built. */
bool twin_amend(struct program *program, struct twin *twin)
{
    bool is_listed = false;
    if (twin->is_final)
        return false;
    OS_HOLD(&program->lock);
    struct build *build = program_build(program, twin->on.device);
    EACH_IN (struct twin *, listed, build->twins)
        is_listed |= *listed == twin;
    twin->is_final = is_listed && !amend_units(twin->on, &build->inputs.units);
    if (is_listed && !twin->is_final)
        objects_drop(&build->twins);
    return !twin->is_final;
}
