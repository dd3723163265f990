/* The ways in which a capture's source is built, to see which of them matter. */
#pragma once
#include "base/json.h"

/* The last is for telling a miscompilation from the effect of fusing a multiply with an add. */
enum mode { MODE_CAPTURED, MODE_PLAIN, MODE_UNOPTIMISED, MODE_FAST_MATH, MODE_UNFUSED, MODES };

/* Appends a unit's options in that mode. */
void add_mode_options(enum mode mode, const char *captured, struct text *options);

/* Which of the next three the capture's own mode amounts to; MODE_CAPTURED if none. */
enum mode captured_mode(const json_t *capture);

/* A few words, or the option that makes the difference. */
const char *mode_name(enum mode mode);
