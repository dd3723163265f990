/* Finds a thread that touches the result of its own non-blocking read or map, and only later learns
 * that the command is complete. No call shows that, so a watchpoint is set on the result. */
#pragma once
#include "layer/call/call.h"
#include "layer/hazards/order.h"

/* For a non-blocking command that has been entered. It does nothing for one with no such result. */
void watch_result(struct call *call, struct command *command);
