/* Records builds and launches as the driver gets them: for a capture, and in case it crashes. */
#include "layer/call/building.h"
#include "layer/record/calls.h"
#include "layer/record/capture.h"
#include "layer/record/compilations.h"
#include "layer/twins/compile.h"

static void record_build(struct call *call)
{
    struct building building = building_of(call);
    struct compilation *compilation = NULL;
    EACH_IN (cl_device_id, device, building.devices)
        if (!compilation)
            compilation = build_begins(building.program, *device,
                                       call->function->id == CALL_clCompileProgram);
    text_free(&building.devices);
    call_continue(call);
    compilation_ends(compilation);
}

static void record_launch(struct call *call)
{
    const struct launching launching = launching_of(call);
    if (!is_known_launch(&launching) || !launching.global) {
        call_continue(call);
        return;
    }
    cl_event own = NULL;
    struct recording *recording = recording_begin(&launching);
    struct current_launch current;
    const bool may_compile = launch_begins(&current, &launching);
    cl_event *event = launching.event || !(recording || may_compile) ? launching.event : &own;
    note_in_flight(&launching);
    call_continue_with_event(call, event);
    cl_event launched = call->status == CL_SUCCESS && event ? *event : NULL;
    launch_ends(&current, launched);
    if (recording)
        recording_end(recording, launched);
    if (own)
        driver.clReleaseEvent(own);
}

void observe_builds_and_launches(void)
{
    compile_listener = (struct compile_listener){twin_build_begins, twin_build_ends};
    hook_builds(PHASE_AROUND, record_build);
    hook_launches(PHASE_AROUND, record_launch);
    hook_captures();
}
