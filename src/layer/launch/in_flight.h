/* The launches in flight. Their results are collected when the program waits or launches, by a
 * thread that looks now and then, and at exit. */
#pragma once
#include <stdbool.h>

struct launch;

/* Takes a launch that the driver has accepted. */
void watch_launch(struct launch *launch);

/* Collects those that have run, so that their findings are out before the program goes on. */
void collect_finished(void);

/* The same, after a flush of all that are in flight. It gives whether none is left. */
bool collect_all(void);
