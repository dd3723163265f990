/* Answers a "survey" request: what a typical work-item of one launch does, and how often. */
#pragma once
#include "base/fields.h"

/* `launch` is the launch's message of protocol/timing.h. The reply gets one field of JSON, in which
 * a place has the members of place_json and `count` is for one work-item:
 *
 *   kernel       the place of its name
 *   rounds       passes through its innermost loops
 *   accesses     [{place, count, argument, name, bytes, writes, offset, item_step, loop_step}]: of
 *                global memory. The steps are in bytes, from one work-item to the next and from one
 *                pass of the nearest loop to the next; either is missing if it is not known, and
 *                the second if the loop has a barrier
 *   operations   [{place, count, name, is_double, exponent}]: on doubles, and calls of pow.
 *                `name` is "+" for any cheap operator, "/" or the built-in's
 *   structs      [{place, count, name, bytes, is_argument, is_changed}]: that are passed by value
 *
 * What only data decides is not counted, so the counts are estimates. */
void write_survey(struct span launch, struct span units, struct text *reply);
