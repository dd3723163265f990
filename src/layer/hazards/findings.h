/* The findings of the order graph. Those that are found under its lock are worded after it. */
#pragma once
#include "layer/hazards/storage.h"

/* These two need the lock. */
void defer_race(const struct use *use, const struct use *older, bool is_certain);
void defer_changed_source(struct command *command, bool is_gone);

/* Sends those that this thread has deferred. */
void send_deferred(void);

/* `code` has touched the command's result on the host. */
void send_early_use(const struct command *command, void *code);

/* `what` is freed here. */
void send_freed_in_use(const struct command *user, const char *what);
