/* Captures launches. Whether one has an error shows only afterwards, so each is drafted first. */
#include "capture/capture.h"
#include "base/files.h"
#include "layer/call/waiting.h"
#include "layer/describe/describe.h"
#include "layer/objects/handles.h"
#include "os/clock.h"
#include "os/strings.h"

#include <utlist.h>

enum { USUAL_LIMIT = 100, LONGEST_WAIT_MS = 200, MOST_FINDINGS = 32 };

struct recording {
    const struct launching *launching;
    unsigned long long number;
    struct text draft, places, refusal; /* there is no draft where only checksums are wanted */
    json_t *capture, *findings;
    struct recording *next;
};

static const struct settings *settings;
static struct os_pattern *pattern; /* of the kernels that are wanted, or NULL */
static struct os_lock lock;        /* of the list, and of its findings */
static struct recording *recordings;
static _Thread_local int callback_depth;

static const char *name_of(const struct recording *recording)
{
    return text_string(&recording->launching->kernel->name);
}

static void watch_finding(const json_t *finding)
{
    struct recording *recording;
    if (severity_named(string_at(finding, "severity")) != SEVERITY_ERROR)
        return;
    OS_HOLD(&lock);
    LL_FOREACH (recordings, recording)
        if (strcmp(string_at(finding, "kernel"), name_of(recording)) == 0 &&
            json_array_size(recording->findings) < MOST_FINDINGS)
            json_array_append_new(recording->findings, captured_finding(finding));
}

/* Waiting for what a user event holds up, or in the driver's own thread, may never end. */
static bool await_turn(const struct launching *call, struct text *refusal)
{
    cl_event marker;
    cl_int state = CL_QUEUED;
    if (callback_depth) {
        text_add(refusal, "it was launched from an event's callback");
        return false;
    }
    if (driver.clEnqueueMarkerWithWaitList(call->queue, call->waits.count, call->waits.events,
                                           &marker) != CL_SUCCESS)
        return false;
    driver.clFlush(call->queue);
    for (int waited = 0; has_open_user_events() && state > CL_COMPLETE && waited < LONGEST_WAIT_MS;
         waited++) {
        os_sleep(waited ? 1000 : 0);
        state = event_state(marker);
    }
    const bool is_held = has_open_user_events() && state > CL_COMPLETE;
    const bool has_turn = !is_held && driver.clWaitForEvents(1, &marker) == CL_SUCCESS;
    if (is_held)
        text_add(refusal, "it may be waiting for a user event");
    driver.clReleaseEvent(marker);
    return has_turn;
}

/* A line for `clsan compare`: the launch's number, its kernel, the state, and each checksum. */
static void add_digest(const struct recording *recording, const char *state)
{
    SCOPED struct text line = {0};
    if (!*settings->digests)
        return;
    text_format(&line, "%llu %s %s", recording->number, name_of(recording), state);
    EACH_AT (memory, recording->capture, "memory")
        text_format(&line, " %s", string_at(json_object_get(memory, state), "xxh3"));
    text_add(&line, "\n");
    append_file(settings->digests, span_of(&line));
}

static bool save_state(struct recording *recording, const char *state)
{
    EACH_AT (memory, recording->capture, "memory") {
        char name[64];
        snprintf(name, sizeof name, "%s-%zu.bin", state, memory_index);
        json_t *entry =
            save_contents(recording->launching->queue,
                          &((const struct captured_bytes *)recording->places.bytes)[memory_index],
                          recording->draft.bytes, name, 0, &recording->refusal);
        if (!entry)
            return false;
        /* What the launch left as it was is kept once. */
        json_t *before = json_object_get(memory, "before");
        if (before && recording->draft.length &&
            json_equal(json_object_get(before, "xxh3"), json_object_get(entry, "xxh3"))) {
            SCOPED struct text path = text_new("%s/%s", recording->draft.bytes, name);
            os_remove(text_string(&path));
            json_object_update(entry, before);
        }
        json_object_set_new(memory, state, entry);
    }
    add_digest(recording, state);
    if (recording->draft.length && !capture_save(recording->draft.bytes, recording->capture))
        text_format(&recording->refusal, "writing it failed: %s", strerror(errno));
    return !recording->refusal.length;
}

static void discard(struct recording *recording)
{
    if (recording->refusal.length)
        send_notice("a launch of `%s` cannot be captured: %s", name_of(recording),
                    recording->refusal.bytes);
    if (recording->draft.length)
        os_remove_folder(recording->draft.bytes);
    json_decref(recording->capture);
    json_decref(recording->findings);
    text_free(&recording->draft);
    text_free(&recording->places);
    text_free(&recording->refusal);
}

/* With an error or without. */
static bool is_wanted(const struct recording *recording)
{
    for (size_t i = 0; i < COUNT_OF(settings->chosen); i++)
        if (settings->chosen[i] == recording->number)
            return true;
    return pattern && os_pattern_find(pattern, name_of(recording), NULL, 0);
}

static bool is_within_limit(void)
{
    static atomic_flag was_told;
    const unsigned limit = settings->capture_limit ? settings->capture_limit : USUAL_LIMIT;
    if (session->captured >= limit && !atomic_flag_test_and_set(&was_told))
        send_notice("no more launches are captured after %u; --capture-limit sets that", limit);
    return session->captured < limit;
}

static bool draft(struct recording *recording)
{
    const struct launching *call = recording->launching;
    text_format(&recording->draft, "%s/" DRAFT_PREFIX "%d-%llu", settings->captures,
                session->command, recording->number);
    if (!os_make_folder(text_string(&recording->draft), false)) {
        text_format(&recording->refusal, "making its folder failed: %s", strerror(errno));
        return false;
    }
    recording->capture = describe_program(program_of(call->kernel), call->device,
                                          recording->draft.bytes, true, &recording->refusal);
    set_integer(recording->capture, "launch", recording->number);
    if (recording->capture &&
        describe_arguments(call, recording->capture, &recording->places, &recording->refusal))
        describe_types(call, recording->capture, &recording->refusal);
    return !recording->refusal.length;
}

/* False if the launch is not captured. It waits for what the launch waits for. */
static bool begin(struct recording *recording)
{
    const struct launching *call = recording->launching;
    const bool drafts =
        *settings->captures &&
        (is_wanted(recording) || (!*settings->captured_kernels && !*settings->chosen)) &&
        is_within_limit();
    if (!drafts && !*settings->digests)
        return false;
    late_findings.request();
    if (!(drafts ? draft(recording)
                 : describe_arguments(call, recording->capture = json_object(), &recording->places,
                                      &recording->refusal)) ||
        !await_turn(call, &recording->refusal) || !save_state(recording, "before"))
        return false;
    /* The findings of earlier launches must not count for this one. */
    late_findings.collect();
    OS_HOLD(&lock);
    LL_PREPEND(recordings, recording);
    return true;
}

static void publish(struct recording *recording)
{
    SCOPED struct text name = capture_name((long long)recording->number, name_of(recording)),
                       path = {0};
    if (!capture_publish(recording->draft.bytes, settings->captures, text_string(&name), &path))
        text_format(&recording->refusal, "renaming its folder failed: %s", strerror(errno));
    else if (session->captured++ == 0)
        snprintf(session->first_capture, sizeof session->first_capture, "%s",
                 os_file_name(path.bytes));
}

/* Waits for the launch, and keeps its capture if that is wanted. `event` is NULL if it failed. */
static void end(struct recording *recording, cl_event event)
{
    const bool has_run = event && driver.clWaitForEvents(1, &event) == CL_SUCCESS;
    if (event) {
        /* The launch's fault buffer is read behind it. */
        late_findings.request();
        if (!has_open_user_events())
            driver.clFinish(recording->launching->queue);
        late_findings.collect();
    }
    os_lock(&lock);
    LL_DELETE(recordings, recording);
    os_unlock(&lock);
    const bool is_kept = event && recording->draft.length &&
                         (is_wanted(recording) || !has_run || json_array_size(recording->findings));
    json_object_set(recording->capture, "findings", recording->findings);
    if (has_run && (is_kept || *settings->digests))
        save_state(recording, "after");
    if (is_kept && !recording->refusal.length)
        publish(recording);
    RELEASE(event);
}

static void record_launch(struct call *call)
{
    const struct launching launching = launching_of(call);
    struct recording recording = {&launching, .findings = json_array()};
    recording.number = is_known_launch(&launching) && launching.global ? ++session->numbered : 0;
    const bool is_recorded = recording.number && begin(&recording);
    if (is_recorded)
        end(&recording, call_continue_for_event(call));
    discard(&recording);
    if (!is_recorded)
        call_continue(call);
}

struct callback {
    void (*function)(cl_event, cl_int, void *);
    void *data;
};

static void call_back(cl_event event, cl_int status, void *data)
{
    const struct callback callback = *(struct callback *)data;
    free(data);
    callback_depth++;
    callback.function(event, status, callback.data);
    callback_depth--;
}

static void set_callback(struct call *call, const struct clSetEventCallback_args *given)
{
    struct clSetEventCallback_args args = *given;
    struct callback *callback = args.pfn_notify ? malloc(sizeof *callback) : NULL;
    if (callback) {
        *callback = (struct callback){args.pfn_notify, args.user_data};
        args.pfn_notify = call_back;
        args.user_data = callback;
    }
    call_continue_with(call, &args);
    if (call->status != CL_SUCCESS)
        free(callback);
}

/* What a new buffer happens to hold must not tell two devices apart. */
static void create_cleared(struct call *call, const struct clCreateBuffer_args *given)
{
    struct clCreateBuffer_args args = *given;
    void *zeros =
        args.host_ptr || !args.size || args.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)
            ? NULL
            : calloc(1, args.size);
    if (zeros) {
        args.flags |= CL_MEM_COPY_HOST_PTR;
        args.host_ptr = zeros;
    }
    call_continue_with(call, &args);
    free(zeros);
}

void observe_captures(void)
{
    if (!*session->settings.captures && !*session->settings.digests)
        return;
    settings = &session->settings;
    if (*settings->captured_kernels)
        pattern = os_pattern_new(settings->captured_kernels, NULL, 0);
    finding_listener = watch_finding;
    hook_launches(PHASE_AROUND, record_launch);
    AROUND(clSetEventCallback, set_callback);
    if (*settings->digests)
        AROUND(clCreateBuffer, create_cleared);
}
