/* The findings of the order graph. Those that are found under its lock are worded after it. */
#pragma once
#include "layer/hazards/storage.h"

/* These three need the lock. */
void defer_race(const struct use *use, const struct use *older, bool is_certain);
void defer_changed_source(struct command *command, bool is_gone);
struct text take_deferred(void);

/* Sends them, and frees the list. */
void send_deferred(struct text *hazards);

/* `what` is freed here. */
void send_freed_in_use(const struct command *user, const char *what);
