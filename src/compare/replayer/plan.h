/* A capture as the launcher takes it. */
#pragma once
#include "base/json.h"
#include "compare/replayer/launch.h"

/* `capture` is from capture_open. Its files' names get `prefix`. The plan points into the capture,
 * and into memory that stays until the process ends. */
struct launch_plan plan_of(const json_t *capture, const char *prefix);
