#include "layer/call/halting.h"

#include "layer/call/call.h"
#include "os/process.h"

static _Thread_local unsigned calls_entered;

void halt_if_due(void)
{
    if (!session->is_halting || calls_entered)
        return;
    /* What the program has printed so far helps to place the error. */
    os_flush_output();
    await_halt();
}

static void halt_after_call(struct call *call)
{
    calls_entered++;
    call_continue(call);
    calls_entered--;
    halt_if_due();
}

void observe_halts(void)
{
    HOOK_EACH(PHASE_AROUND, session->settings.halts, halt_after_call);
}
