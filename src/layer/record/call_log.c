/* --log-calls. A call's arguments go out before the driver has it, which may never return. */
#include "layer/record/call_text.h"

static void log_call(struct call *call)
{
    SCOPED struct text given = {0}, result = {0};
    const int saved = errno;
    add_call(&given, call);
    errno = saved;
    send_logged_call(span_of(&given), false);
    call_continue(call);
    add_result(&result, call);
    send_logged_call(span_of(&result), true);
}

void observe_call_log(void)
{
    HOOK_EACH(PHASE_AROUND, session->settings.logs_calls, log_call);
}
