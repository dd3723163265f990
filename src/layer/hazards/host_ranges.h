/* The host's memory that commands use, for as long as the host does not know them to be complete.
 * It must not be freed, and the source of a transfer must not be changed. */
#pragma once
#include "layer/hazards/order.h"
#include "layer/objects/box.h"
#include "layer/objects/memory.h"

struct host_range {
    struct command *command;
    char *host;
    struct box box;    /* from `host` */
    const void *owner; /* the start of the block or of the SVM allocation that has it, or NULL */
    bool writes;       /* the driver may */
    bool is_source, has_sum;
    bool outlasts_command; /* its command may be taken for complete too soon */
    uint64_t sum;
};

void watch_frees(void);

/* What a range there would have as its owner. Its freeing is watched from now on. */
const void *owner_of(const void *host);

/* For a new object that has a host pointer. */
void track_backing(struct memory *memory);

/* Notes that the program frees it, and reports a command that may still use it. True if there
 * certainly is one, and the memory should stay. */
bool note_free(const void *owner, const char *what);

/* Before the driver gets a command: checks for the last time the sources that it may write. */
void expect_changes(const struct command *command);

/* For memory that the driver will free in its own time. */
void disown_ranges(const void *owner);

/* The rest need the lock. */
void add_host_range(struct host_range range);

/* Ends those whose commands are complete. */
void end_complete_ranges(void);

/* For when commands are taken for complete that may not be: what they write may yet change. */
void keep_written_ranges(void);
