/* What the command shares with every process of the program. The variable CLSAN_SESSION names a
 * private folder. It has a `struct session_state`, which everyone maps, and two channels: see
 * messages.h and rewriter_client.h.
 *
 * The layer holds no stream open between calls, since a program may close them all. */
#pragma once
#include "protocol/in_flight.h"
#include "protocol/messages.h"
#include "protocol/repeats.h"
#include "protocol/settings.h"

#define SESSION_VARIABLE "CLSAN_SESSION"

struct session_state {
    struct settings settings;
    char cache[OS_PATH_BYTES]; /* the store's folder */
    char stamp[128];           /* changes with the rewriter, whose replies are stored */
    int32_t command;           /* its process id */
    atomic_bool is_halting;    /* it is about to end the program, for --halt-on-error */
    _Atomic uint64_t attached; /* processes in which the layer reported in */

    /* A launch is checked once its results are in, and unchecked once a finding says why. */
    _Atomic uint64_t launches, checked, unchecked;
    _Atomic uint64_t sampled;   /* launches that were watched for races in part, or not at all */
    _Atomic uint64_t unwatched; /* those of them that the sample of launches left out */
    _Atomic uint64_t matched;   /* launches of the kernels that the settings name */
    _Atomic uint64_t left_out;  /* launches that the settings do not choose; they are unchecked */
    atomic_bool lacks_watchpoints; /* so a result could not be watched for an early use */

    _Atomic uint64_t activities, timed; /* numbers that are given out, and commands: see timing.h */

    /* For --break and --halt-on-error: the messages that ask for a verdict, and errors that were
     * printed and have had no stop. */
    _Atomic uint64_t breaks_asked, breaks_answered, stops_owed;

    _Atomic uint64_t numbered, captured; /* launches, where any may be captured */
    char first_capture[2 * NAME_BYTES];  /* the name of its folder */

    struct call_slot calls[CALL_SLOTS];
    struct queue_slot queues[QUEUE_SLOTS];
    struct compilation compilations[COMPILATION_SLOTS];
    struct repeat repeats[REPEAT_SLOTS];
};

/* NULL until session_join has succeeded. */
extern struct session_state *session;

/* Each maps a session's state. The first makes it, all zeros; the second takes the variable's. */
bool session_make(const char *folder);
bool session_join(void);

/* Makes `session` a copy, since Windows does not remove a file that is mapped. */
void session_leave(void);

const char *session_folder(void);
