/* What the command shares with every process of the program. The variable CLSAN_SESSION names a
 * private folder that holds:
 *
 *   state      a `struct session_state`, which everyone maps
 *   findings   a datagram socket. A message is a finding, or {"device": NAME}
 *   rewriter   a stream socket. A connection carries one request and its reply: see rewriting.h
 *
 * The layer holds no descriptor between calls, since a program may close them all. */
#pragma once
#include "base/fields.h"
#include "protocol/reporting.h"
#include "protocol/triage.h"

#include <jansson.h>
#include <linux/limits.h>
#include <stdatomic.h>

#define SESSION_VARIABLE "CLSAN_SESSION"

enum { LARGEST_DATAGRAM = 192 << 10 };

/* What the user chose. */
struct settings {
    unsigned checks; /* groups */
    bool skips_proofs, is_exhaustive;
    double kernel_timeout; /* in seconds; 0 for none */
    double watchdog;       /* the same; 0 for the default */
    struct triage_settings triage;
    struct reporting_settings reporting;
};

struct session_state {
    struct settings settings;
    char cache[PATH_MAX];   /* the store's folder */
    char stamp[128];        /* changes with the rewriter, whose replies are stored */
    atomic_ullong attached; /* processes in which the layer reported in */
    /* A launch is checked once its results are in, and excused if a finding says why it is not. */
    atomic_ullong launches, checked, excused;
    atomic_ullong sampled; /* launches whose local races were checked in some work-groups only */
    struct reporting_state reporting;
};

/* NULL until session_join has succeeded. */
extern struct session_state *session;

/* Maps the state of the session in `folder`. */
bool session_join(const char *folder);

/* Sends a message in one write, and takes it. */
void session_send(json_t *message);

/* If set, it sees each message that this process sends. */
extern void (*session_watcher)(const json_t *message);

/* Whether this process has sent an error. */
extern atomic_bool session_has_error;

/* Under --break, raises SIGTRAP if an error that was printed has not had its stop. A thread that
 * blocks the signal leaves it to another. session_send calls this. */
void session_stop_if_owed(void);

/* Has the command run the rewriter. False if it ended without a reply. */
bool session_ask(struct span request, struct text *reply);

/* A socket of that type which is bound, or else connected, to the name in the session; or -1. */
int session_socket(const char *name, int type, bool binds);
