/* Before the driver's compiler gets work, that work is put where the command finds it if the
 * process dies: see protocol/in_flight.h. No memory object's data is copied for this. */
#include "base/store.h"
#include "capture/capture.h"
#include "layer/call/building.h"
#include "layer/describe/describe.h"
#include "layer/record/calls.h"
#include "layer/twins/variants.h"
#include "os/clock.h"
#include "protocol/rewriting.h"

#include <xxhash.h>

enum {
    LAUNCHES_REMEMBERED = 8192,
    SAMPLED_BYTES = 128,
    KEY_BYTES = sizeof session->compilations->key
};

/* The launch that this thread is in. A callback may launch within a launch. */
static _Thread_local struct current_launch {
    const struct launching *launching;
    struct compilation *compilation;
} current;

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

static void compilation_ends(struct compilation *compilation)
{
    if (compilation) {
        compilation->stage = STAGE_NONE;
        compilation->pid = 0;
    }
}

static bool save_stack(const char *folder)
{
    struct stack stack;
    SCOPED struct text text = {0};
    stack_capture(&stack);
    json_auto_t *frames = stack_json(&stack);
    text_add_json(&text, frames, JSON_COMPACT);
    json_auto_t *entry = capture_write_file(folder, COMPILATION_STACK, span_of(&text));
    return entry;
}

/* `launching` is NULL for a build. */
static struct compilation *begin(struct program *program, cl_device_id device,
                                 const struct launching *launching, bool compiles_only)
{
    const int saved = errno;
    SCOPED struct text folder = {0}, refusal = {0}, places = {0};
    struct compilation *compilation = claim(&folder);
    json_auto_t *capture =
        compilation ? describe_program(program, device, text_string(&folder), false, &refusal)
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
        compilation->has_turn = false;
        snprintf(compilation->kernel, sizeof compilation->kernel, "%s",
                 launching ? text_string(&launching->kernel->name) : "");
        enter_stage(compilation, launching ? STAGE_LAUNCH : STAGE_BUILD);
    } else {
        compilation_ends(compilation);
        compilation = NULL;
    }
    errno = saved;
    return compilation;
}

/* A twin follows from its kernel's source, the device and the version of clsan. */
static void write_key(const struct launching *call, char key[static KEY_BYTES])
{
    SCOPED_INPUTS inputs = program_inputs(program_of(call->kernel), call->device);
    SCOPED struct text all = {0};
    for (struct span units = span_of(&inputs.units), unit; fields_take(&units, &unit);) {
        fields_add(&all, field_at(field_at(unit, UNIT_ORDER), ORDER_OPTIONS));
        fields_add(&all, field_at(field_at(unit, UNIT_ORDER), ORDER_SOURCE));
        fields_add(&all, field_at(unit, UNIT_FILES));
    }
    text_format(&all, "%s %s", text_string(&call->kernel->name), session->stamp);
    add_device_identity(&all, call->device);
    snprintf(key, KEY_BYTES, "%016llx", (unsigned long long)XXH3_64bits(all.bytes, all.length));
}

static void begin_for_launch(void)
{
    const struct launching *call = current.launching;
    current.compilation = begin(program_of(call->kernel), call->device, call, false);
    if (current.compilation)
        write_key(call, current.compilation->key);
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

static void end_when_running(cl_event event, cl_int status, void *compilation)
{
    (void)event, (void)status;
    compilation_ends(compilation);
}

static void mark_turn(cl_event event, cl_int status, void *compilation)
{
    (void)event, (void)status;
    ((struct compilation *)compilation)->has_turn = true;
}

/* Some drivers compile when a kernel is first launched with a local size. */
static void record_launch(struct call *call)
{
    const struct launching launching = launching_of(call);
    const struct current_launch outer = current;
    cl_event own = NULL;
    current = (struct current_launch){
        is_known_launch(&launching) && launching.global ? &launching : NULL, NULL};
    if (current.launching && is_first(&launching))
        begin_for_launch();
    if (current.launching)
        note_in_flight(&launching);
    cl_event *event = launching.event || !current.compilation ? launching.event : &own;
    call_continue_with_event(call, event);
    if (current.compilation && call->ran_twin && event && is_cpu(launching.device))
        driver.clSetEventCallback(*event, CL_SUBMITTED, mark_turn, current.compilation);
    if (current.compilation && (call->status || !event ||
                                driver.clSetEventCallback(*event, CL_RUNNING, end_when_running,
                                                          current.compilation) != CL_SUCCESS))
        compilation_ends(current.compilation);
    RELEASE(own);
    current = outer;
}

static void record_build(struct call *call)
{
    SCOPED_BUILDING building = building_of(call);
    struct compilation *compilation = NULL;
    EACH_IN (cl_device_id, device, building.devices)
        if (!compilation)
            compilation =
                begin(building.program, *device, NULL, call->function->id == CALL_clCompileProgram);
    call_continue(call);
    compilation_ends(compilation);
}

static bool twin_build_begins(void)
{
    char key[KEY_BYTES];
    SCOPED struct text entry = {0};
    if (!current.launching)
        return true;
    write_key(current.launching, key);
    const bool has_crashed =
        store_get(session->cache, CRASHING_TWINS, (struct span){key, strlen(key)}, &entry);
    if (!has_crashed && !current.compilation)
        begin_for_launch();
    if (!has_crashed && current.compilation)
        enter_stage(current.compilation, STAGE_TWIN);
    return !has_crashed;
}

static void twin_build_ends(void)
{
    if (current.compilation)
        enter_stage(current.compilation, STAGE_LAUNCH);
}

void observe_compilations(void)
{
    compile_listener = (struct compile_listener){twin_build_begins, twin_build_ends};
    hook_builds(PHASE_AROUND, record_build);
    hook_launches(PHASE_AROUND, record_launch);
}
