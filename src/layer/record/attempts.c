#include "layer/record/attempts.h"

#include "base/store.h"
#include "capture/capture.h"
#include "layer/objects/devices.h"
#include "layer/record/describe.h"
#include "protocol/rewriting.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { LAUNCHES_REMEMBERED = 8192, SAMPLED_BYTES = 128 };

static char home[PATH_MAX];
static _Thread_local struct watched_launch *current;

void attempts_live_in(const char *session_folder)
{
    snprintf(home, sizeof home, "%s", session_folder ? session_folder : "");
}

static struct attempt *claim(struct text *folder)
{
    for (int i = 0; whereabouts && !session->settings.triage.is_trial && i < ATTEMPT_SLOTS; i++) {
        int nobody = 0;
        if (atomic_compare_exchange_strong(&whereabouts->attempts[i].pid, &nobody, own_pid())) {
            text_format(folder, ATTEMPT_FOLDER, home, i);
            mkdir(text_string(folder), 0700);
            return &whereabouts->attempts[i];
        }
    }
    return NULL;
}

static void enter_stage(struct attempt *attempt, enum stage stage)
{
    attempt->since = monotonic_seconds();
    attempt->stage = stage;
}

void attempt_end(struct attempt *attempt)
{
    if (attempt) {
        attempt->stage = STAGE_NONE;
        attempt->pid = 0;
    }
}

static bool save_stack(const char *folder)
{
    struct stack stack;
    struct text text = {0};
    stack_capture(&stack);
    json_t *frames = stack_json(&stack);
    text_add_json(&text, frames, JSON_COMPACT);
    json_t *entry = capture_write_file(folder, ATTEMPT_STACK, span_of(&text));
    const bool is_saved = entry;
    json_decref(frames);
    json_decref(entry);
    text_free(&text);
    return is_saved;
}

/* `launching` is NULL for a build. */
static struct attempt *begin(struct program *program, cl_device_id device,
                             const struct launching *launching, bool compiles_only)
{
    const int saved = errno;
    struct text folder = {0}, refusal = {0}, places = {0};
    struct attempt *attempt = claim(&folder);
    json_t *capture =
        attempt ? describe_program(program, device, text_string(&folder), false, &refusal) : NULL;
    if (compiles_only)
        json_object_set_new(capture, "link_options", json_string("-create-library"));
    /* A launch that cannot be described still has a program that can. */
    if (capture && launching && !describe_arguments(launching, capture, &places, &refusal)) {
        json_object_del(capture, "kernel");
        json_object_del(capture, "range");
    }
    if (capture && save_stack(text_string(&folder)) &&
        capture_save(text_string(&folder), capture)) {
        *attempt->key = '\0';
        enter_stage(attempt, launching ? STAGE_LAUNCH : STAGE_BUILD);
    } else {
        attempt_end(attempt);
        attempt = NULL;
    }
    json_decref(capture);
    text_free(&folder);
    text_free(&refusal);
    text_free(&places);
    errno = saved;
    return attempt;
}

struct attempt *attempt_build(struct program *program, cl_device_id device, bool compiles_only)
{
    return begin(program, device, NULL, compiles_only);
}

/* A twin follows from its kernel's source, the device and the version of clsan. */
static void write_key(const struct launching *call,
                      char key[static sizeof whereabouts->attempts->key])
{
    struct program *program = (struct program *)call->kernel->object.parent;
    struct text recipe = {0}, all = {0};
    if (program)
        program_recipe(program, call->device, &recipe);
    for (struct span units = field_at(span_of(&recipe), RECIPE_UNITS), unit;
         fields_take(&units, &unit);) {
        fields_add(&all, field_at(field_at(unit, UNIT_ORDER), ORDER_OPTIONS));
        fields_add(&all, field_at(field_at(unit, UNIT_ORDER), ORDER_SOURCE));
        fields_add(&all, field_at(unit, UNIT_FILES));
    }
    text_format(&all, "%s %s", text_string(&call->kernel->name), session->stamp);
    add_device_identity(&all, call->device);
    snprintf(key, sizeof whereabouts->attempts->key, "%016llx",
             (unsigned long long)XXH3_64bits(all.bytes, all.length));
    text_free(&recipe);
    text_free(&all);
}

static void begin_watched(struct watched_launch *watched)
{
    const struct launching *call = watched->launching;
    watched->attempt =
        begin((struct program *)call->kernel->object.parent, call->device, call, false);
    if (watched->attempt)
        write_key(call, watched->attempt->key);
}

/* Programs that make a new kernel object for each launch are common, and a handle is reused. */
static bool is_first(const struct launching *call)
{
    static atomic_ullong seen[LAUNCHES_REMEMBERED];
    const struct program *program = (struct program *)call->kernel->object.parent;
    if (!program)
        return false;
    const struct span source = span_of(&program->source);
    const size_t sampled = source.length < SAMPLED_BYTES ? source.length : SAMPLED_BYTES;
    uintptr_t facts[] = {0,
                         0,
                         0,
                         (uintptr_t)program,
                         (uintptr_t)call->device,
                         source.length,
                         XXH3_64bits(source.bytes + source.length - sampled, sampled)};
    for (cl_uint i = 0; call->local && i < call->dimensions; i++)
        facts[i] = call->local[i];
    const unsigned long long hash = XXH3_64bits_withSeed(
        facts, sizeof facts, XXH3_64bits(call->kernel->name.bytes, call->kernel->name.length));
    return seen[hash % LAUNCHES_REMEMBERED] != hash &&
           atomic_exchange(&seen[hash % LAUNCHES_REMEMBERED], hash) != hash;
}

bool attempt_launch_begin(struct watched_launch *watched, const struct launching *launching)
{
    *watched = (struct watched_launch){.launching = launching, .outer = current};
    current = watched;
    if (is_first(launching))
        begin_watched(watched);
    return watched->attempt;
}

static void end_when_running(cl_event event, cl_int status, void *attempt)
{
    (void)event, (void)status;
    attempt_end(attempt);
}

void attempt_launch_end(struct watched_launch *watched, cl_event event)
{
    current = watched->outer;
    if (watched->attempt &&
        (!event || driver.clSetEventCallback(event, CL_RUNNING, end_when_running,
                                             watched->attempt) != CL_SUCCESS))
        attempt_end(watched->attempt);
}

bool attempt_twin_begin(void)
{
    char key[sizeof whereabouts->attempts->key];
    struct text mark = {0};
    if (!current)
        return true;
    write_key(current->launching, key);
    const bool is_shunned =
        store_get(session->cache, SHUNNED_SHELF, (struct span){key, strlen(key)}, &mark);
    text_free(&mark);
    if (!is_shunned && !current->attempt)
        begin_watched(current);
    if (!is_shunned && current->attempt)
        enter_stage(current->attempt, STAGE_TWIN);
    return !is_shunned;
}

void attempt_twin_end(void)
{
    if (current && current->attempt)
        enter_stage(current->attempt, STAGE_LAUNCH);
}
