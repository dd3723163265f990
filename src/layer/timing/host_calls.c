/* Times the calls that do their work on the host: building, allocating and freeing. */
#include "layer/call/building.h"
#include "layer/objects/context.h"
#include "layer/timing/activities.h"
#include "layer/timing/spans.h"
#include "os/clock.h"

#include <xxhash.h>

static struct time_span time_call(struct call *call)
{
    const int64_t start = os_nanoseconds();
    call_continue(call);
    return (struct time_span){
        .called = start, .queued = start, .start = start, .length = os_nanoseconds() - start};
}

/* `source_hash` is 0 but for a build from source. */
static void note_call(const struct call *call, enum activity_class class, struct time_span time,
                      size_t bytes, uint64_t source_hash)
{
    const char *name = call->function->name;
    struct stack stack = {0};
    json_t *description;
    if (class != CLASS_RELEASE)
        stack_capture(&stack);
    const uint64_t call_site = XXH3_64bits((const void *)stack.frames, sizeof stack.frames);
    time.track = os_thread_id();
    time.bytes = (int64_t)(bytes & INT64_MAX);
    time.activity =
        activity_for(KEY_OF((uintptr_t)name, call_site, source_hash), class, name, &description);
    if (description && source_hash && !flag_at(description, "is_mixed"))
        json_object_set_new(description, "program",
                            json_textf("%llx", (unsigned long long)source_hash));
    if (description)
        send_activity(description);
    add_span(&(struct timed_command){.span = time});
}

/* A program with no source, or with headers, has a hash like no other's. */
static void time_build(struct call *call)
{
    struct program *program = call_first_object(call);
    SCOPED_BUILDING building = building_of(call);
    SCOPED struct text all = {0};
    add_given_headers(call, &all);
    const struct time_span time = time_call(call);
    uint64_t hash = 0;
    if (call->status != CL_SUCCESS)
        return;
    if (building.program && !all.length) {
        fields_add(&all, span_of(&program->source));
        fields_add_string(&all, building.options);
        fields_add(&all, span_of(&building.devices));
        hash = XXH3_64bits(all.bytes, all.length);
    }
    if (program)
        program->hash = hash ? hash : (uint64_t)time.start;
    note_call(call, CLASS_BUILD, time, 0, hash);
}

static void time_link(struct call *call)
{
    const struct time_span time = time_call(call);
    if (call->result)
        note_call(call, CLASS_BUILD, time, 0, 0);
}

static void time_allocation(struct call *call)
{
    const struct time_span time = time_call(call);
    if (call->result)
        note_call(call, CLASS_ALLOCATION, time,
                  call->function->makes
                      ? QUERY(size_t, clGetMemObjectInfo, call->result, CL_MEM_SIZE)
                      : call_number_named(call, "size"),
                  0);
}

/* Only the last release frees anything. */
static void time_release(struct call *call, const struct clReleaseMemObject_args *args)
{
    const struct memory *memory = args->objects.memobj;
    const bool is_last = memory && memory->object.references == 1 && !memory->facts.is_part;
    const struct time_span time = time_call(call);
    if (is_last)
        note_call(call, CLASS_RELEASE, time, memory->facts.size, 0);
}

static void time_free(struct call *call)
{
    note_call(call, CLASS_RELEASE, time_call(call), 0, 0);
}

/* An event that is not yet read would keep the context from being destroyed. */
static void release_events(const struct clReleaseContext_args *args)
{
    if (args->objects.context && args->objects.context->object.references == 1)
        send_ended_spans();
}

void observe_allocation_times(void)
{
    if (!session->settings.times_commands)
        return;
    AROUND(clCreateBuffer, time_allocation);
    AROUND(clCreateBufferWithProperties, time_allocation);
    AROUND(clCreateImage, time_allocation);
    AROUND(clCreateImage2D, time_allocation);
    AROUND(clSVMAlloc, time_allocation);
    AROUND(clReleaseMemObject, time_release);
    AROUND(clSVMFree, time_free);
    BEFORE(clReleaseContext, release_events);
}

/* It lies inside the other observers, so that their work on a program is left out. */
void observe_build_times(void)
{
    if (!session->settings.times_commands)
        return;
    hook_builds(PHASE_AROUND, time_build);
    AROUND(clLinkProgram, time_link);
}
