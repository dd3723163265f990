/* How a process ends. What os/process.h calls a signal is here the code of an exception, which
 * becomes the exit status of the process that it ends. */
#pragma once

/* What clsan ends a child with: STATUS_PROCESS_IS_TERMINATING. */
#define ENDED_BY_CLSAN 0xC000010AU
