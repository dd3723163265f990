/* Asks the command to trace a launch for its findings' values: see supervise/values.c. */
#pragma once
#include "layer/tracing/snapshot.h"

/* `findings` are all that the launch is about to send. Each with an "occurrence" that is new to
 * this process gets a "rerun":
 *
 *   folder     the name of a capture, in the session's folder
 *   items      the work-items to trace, and `item`, the index of its own among them
 *   groups     the checks that are on
 *   doubtful   what may differ in the rerun: see DEPENDS_ in protocol/debug_info.h */
void ask_for_rerun(json_t *findings, struct snapshot *snapshot, uint64_t scope);
