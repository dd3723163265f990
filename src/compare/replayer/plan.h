/* A capture as the launcher takes it. */
#pragma once
#include "base/json.h"
#include "compare/replayer/launch.h"

/* `capture` is from capture_open. Its files' names get `prefix`. The plan points into the capture,
 * to which this adds a member that keeps what else it needs. */
struct launch_plan plan_of(json_t *capture, const char *prefix);
