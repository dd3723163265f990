#include "layer/record/compilations.h"

#include "base/store.h"
#include "capture/capture.h"
#include "layer/record/calls.h"
#include "layer/record/describe.h"
#include "os/clock.h"
#include "protocol/rewriting.h"

#include <errno.h>
#include <stdio.h>
#include <xxhash.h>

enum {
    LAUNCHES_REMEMBERED = 8192,
    SAMPLED_BYTES = 128,
    KEY_BYTES = sizeof session->compilations->key
};

static _Thread_local struct current_launch *current;

static struct compilation *claim(struct text *folder)
{
    for (int i = 0; !session->settings.is_nested && i < COMPILATION_SLOTS; i++) {
        if (claim_slot(&session->compilations[i].pid)) {
            text_format(folder, COMPILATION_FOLDER, session_folder(), i);
            os_make_folder(text_string(folder), true);
            return &session->compilations[i];
        }
    }
    return NULL;
}

static void enter_stage(struct compilation *compilation, enum stage stage)
{
    compilation->since = os_seconds();
    compilation->stage = stage;
}

void compilation_ends(struct compilation *compilation)
{
    if (compilation) {
        compilation->stage = STAGE_NONE;
        compilation->pid = 0;
    }
}

static bool save_stack(const char *folder)
{
    struct stack stack;
    struct text text = {0};
    stack_capture(&stack);
    json_t *frames = stack_json(&stack);
    text_add_json(&text, frames, JSON_COMPACT);
    json_t *entry = capture_write_file(folder, COMPILATION_STACK, span_of(&text));
    const bool is_saved = entry;
    json_decref(frames);
    json_decref(entry);
    text_free(&text);
    return is_saved;
}

/* `launching` is NULL for a build. */
static struct compilation *begin(struct program *program, cl_device_id device,
                                 const struct launching *launching, bool compiles_only)
{
    const int saved = errno;
    struct text folder = {0}, refusal = {0}, places = {0};
    struct compilation *compilation = claim(&folder);
    json_t *capture = compilation
                          ? describe_program(program, device, text_string(&folder), false, &refusal)
                          : NULL;
    if (compiles_only)
        json_object_set_new(capture, "link_options", json_string("-create-library"));
    /* A launch that cannot be described still has a program that can. */
    if (capture && launching && !describe_arguments(launching, capture, &places, &refusal)) {
        json_object_del(capture, "kernel");
        json_object_del(capture, "range");
    }
    if (capture && save_stack(text_string(&folder)) &&
        capture_save(text_string(&folder), capture)) {
        *compilation->key = '\0';
        enter_stage(compilation, launching ? STAGE_LAUNCH : STAGE_BUILD);
    } else {
        compilation_ends(compilation);
        compilation = NULL;
    }
    json_decref(capture);
    text_free(&folder);
    text_free(&refusal);
    text_free(&places);
    errno = saved;
    return compilation;
}

struct compilation *build_begins(struct program *program, cl_device_id device, bool compiles_only)
{
    return begin(program, device, NULL, compiles_only);
}

/* A twin follows from its kernel's source, the device and the version of clsan. */
static void write_key(const struct launching *call, char key[static KEY_BYTES])
{
    struct build_inputs inputs = program_inputs(program_of(call->kernel), call->device);
    struct text all = {0};
    for (struct span units = span_of(&inputs.units), unit; fields_take(&units, &unit);) {
        fields_add(&all, field_at(field_at(unit, UNIT_ORDER), ORDER_OPTIONS));
        fields_add(&all, field_at(field_at(unit, UNIT_ORDER), ORDER_SOURCE));
        fields_add(&all, field_at(unit, UNIT_FILES));
    }
    text_format(&all, "%s %s", text_string(&call->kernel->name), session->stamp);
    add_device_identity(&all, call->device);
    snprintf(key, KEY_BYTES, "%016llx", (unsigned long long)XXH3_64bits(all.bytes, all.length));
    build_inputs_free(&inputs);
    text_free(&all);
}

static void begin_for_launch(struct current_launch *launch)
{
    const struct launching *call = launch->launching;
    launch->compilation = begin(program_of(call->kernel), call->device, call, false);
    if (launch->compilation)
        write_key(call, launch->compilation->key);
}

/* Programs that make a new kernel object for each launch are common, and a handle is reused. */
static bool is_first(const struct launching *call)
{
    static atomic_ullong seen[LAUNCHES_REMEMBERED];
    const struct program *program = program_of(call->kernel);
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

bool launch_begins(struct current_launch *launch, const struct launching *launching)
{
    *launch = (struct current_launch){.launching = launching, .outer = current};
    current = launch;
    if (is_first(launching))
        begin_for_launch(launch);
    return launch->compilation;
}

static void end_when_running(cl_event event, cl_int status, void *compilation)
{
    (void)event, (void)status;
    compilation_ends(compilation);
}

void launch_ends(struct current_launch *launch, cl_event event)
{
    current = launch->outer;
    if (launch->compilation &&
        (!event || driver.clSetEventCallback(event, CL_RUNNING, end_when_running,
                                             launch->compilation) != CL_SUCCESS))
        compilation_ends(launch->compilation);
}

bool twin_build_begins(void)
{
    char key[KEY_BYTES];
    struct text entry = {0};
    if (!current)
        return true;
    write_key(current->launching, key);
    const bool has_crashed =
        store_get(session->cache, CRASHING_TWINS, (struct span){key, strlen(key)}, &entry);
    text_free(&entry);
    if (!has_crashed && !current->compilation)
        begin_for_launch(current);
    if (!has_crashed && current->compilation)
        enter_stage(current->compilation, STAGE_TWIN);
    return !has_crashed;
}

void twin_build_ends(void)
{
    if (current && current->compilation)
        enter_stage(current->compilation, STAGE_LAUNCH);
}
