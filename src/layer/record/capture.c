#include "layer/record/capture.h"

#include "base/files.h"
#include "capture/capture.h"
#include "finding/finding.h"
#include "layer/call/waiting.h"
#include "layer/objects/handles.h"
#include "layer/record/contents.h"
#include "os/clock.h"
#include "os/strings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

enum { USUAL_LIMIT = 100, LONGEST_WAIT_MS = 200, MOST_FINDINGS = 32 };

struct recording {
    const struct launching *launching;
    unsigned long long number;
    bool is_wanted;                     /* with an error or without */
    struct text draft, places, refusal; /* there is no draft where only checksums are wanted */
    json_t *capture, *findings;
    struct recording *next;
};

static const struct settings *settings; /* NULL unless launches are recorded */
static struct os_pattern *pattern;      /* of the kernels that are wanted, or NULL */
static struct os_lock lock;             /* of the list, and of its findings */
static struct recording *recordings;
static _Thread_local int callback_depth;

static void watch_finding(const json_t *finding)
{
    struct recording *recording;
    if (severity_named(string_at(finding, "severity")) != SEVERITY_ERROR)
        return;
    os_lock(&lock);
    LL_FOREACH (recordings, recording)
        if (strcmp(string_at(finding, "kernel"),
                   text_string(&recording->launching->kernel->name)) == 0 &&
            json_array_size(recording->findings) < MOST_FINDINGS)
            json_array_append_new(recording->findings, captured_finding(finding));
    os_unlock(&lock);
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
    struct text line = {0};
    const json_t *memory;
    size_t index;
    if (!*settings->digests)
        return;
    text_format(&line, "%llu %s %s", recording->number,
                text_string(&recording->launching->kernel->name), state);
    json_array_foreach (json_object_get(recording->capture, "memory"), index, memory)
        text_format(&line, " %s", string_at(json_object_get(memory, state), "xxh3"));
    text_add(&line, "\n");
    append_file(settings->digests, span_of(&line));
    text_free(&line);
}

static bool save_state(struct recording *recording, const char *state)
{
    json_t *memory;
    size_t index;
    json_array_foreach (json_object_get(recording->capture, "memory"), index, memory) {
        char name[64];
        snprintf(name, sizeof name, "%s-%zu.bin", state, index);
        json_t *entry =
            save_contents(recording->launching->queue,
                          &((const struct captured_bytes *)recording->places.bytes)[index],
                          recording->draft.bytes, name, &recording->refusal);
        if (!entry)
            return false;
        /* What the launch left as it was is kept once. */
        json_t *before = json_object_get(memory, "before");
        if (before && recording->draft.length &&
            json_equal(json_object_get(before, "xxh3"), json_object_get(entry, "xxh3"))) {
            struct text path = {0};
            text_format(&path, "%s/%s", recording->draft.bytes, name);
            remove(text_string(&path));
            text_free(&path);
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
        send_notice("a launch of `%s` cannot be captured: %s",
                    text_string(&recording->launching->kernel->name), recording->refusal.bytes);
    if (recording->draft.length)
        os_remove_folder(recording->draft.bytes);
    json_decref(recording->capture);
    json_decref(recording->findings);
    text_free(&recording->draft);
    text_free(&recording->places);
    text_free(&recording->refusal);
    free(recording);
}

static bool is_wanted(const struct launching *call, unsigned long long number)
{
    for (size_t i = 0; i < COUNT_OF(settings->chosen); i++)
        if (settings->chosen[i] == number)
            return true;
    return pattern && os_pattern_find(pattern, text_string(&call->kernel->name), NULL, 0);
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
    json_object_set_new(recording->capture, "launch", json_integer((json_int_t)recording->number));
    if (recording->capture &&
        describe_arguments(call, recording->capture, &recording->places, &recording->refusal))
        describe_types(call, recording->capture, &recording->refusal);
    return !recording->refusal.length;
}

struct recording *recording_begin(const struct launching *call)
{
    if (!settings)
        return NULL;
    const unsigned long long number = ++session->numbered;
    const bool wanted = is_wanted(call, number);
    const bool drafts = *settings->captures &&
                        (wanted || (!*settings->captured_kernels && !*settings->chosen)) &&
                        is_within_limit();
    struct recording *recording =
        drafts || *settings->digests ? calloc(1, sizeof *recording) : NULL;
    if (!recording)
        return NULL;
    *recording = (struct recording){
        .launching = call, .number = number, .is_wanted = wanted, .findings = json_array()};
    late_findings.request();
    if (!drafts)
        recording->capture = json_object();
    if (!(drafts ? draft(recording)
                 : describe_arguments(call, recording->capture, &recording->places,
                                      &recording->refusal)) ||
        !await_turn(call, &recording->refusal) || !save_state(recording, "before")) {
        discard(recording);
        return NULL;
    }
    /* The findings of earlier launches must not count for this one. */
    late_findings.collect();
    os_lock(&lock);
    LL_PREPEND(recordings, recording);
    os_unlock(&lock);
    return recording;
}

static void publish(struct recording *recording)
{
    struct text name = {0}, path = {0};
    text_format(&name, "%04llu-%s", recording->number,
                text_string(&recording->launching->kernel->name));
    if (!capture_publish(recording->draft.bytes, settings->captures, text_string(&name), &path))
        text_format(&recording->refusal, "renaming its folder failed: %s", strerror(errno));
    else if (session->captured++ == 0)
        snprintf(session->first_capture, sizeof session->first_capture, "%s",
                 os_file_name(path.bytes));
    text_free(&name);
    text_free(&path);
}

void recording_end(struct recording *recording, cl_event event)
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
                         (recording->is_wanted || !has_run || json_array_size(recording->findings));
    json_object_set(recording->capture, "findings", recording->findings);
    if (has_run && (is_kept || *settings->digests))
        save_state(recording, "after");
    if (is_kept && !recording->refusal.length)
        publish(recording);
    discard(recording);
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

void hook_captures(void)
{
    if (!*session->settings.captures && !*session->settings.digests)
        return;
    settings = &session->settings;
    if (*settings->captured_kernels)
        pattern = os_pattern_new(settings->captured_kernels, NULL, 0);
    finding_listener = watch_finding;
    AROUND(clSetEventCallback, set_callback);
    if (*settings->digests)
        AROUND(clCreateBuffer, create_cleared);
}
