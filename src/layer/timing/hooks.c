#include "finding/kinds.h"
#include "layer/pausing.h"
#include "layer/timing/timing.h"

cl_icd_dispatch untimed;

void hook_performance(cl_icd_dispatch *table)
{
    hook_pauses(table);
    untimed = *table;
    /* The watchdog's check reads each launch's time too. */
    if (session->settings.reporting.times_commands || session->settings.checks & GROUP_SYNC)
        hook_queue_profiling(table);
    if (!session->settings.reporting.times_commands)
        return;
    hook_timed_transfers(table);
    hook_timed_host_calls(table);
    hook_timed_launches(table);
}
