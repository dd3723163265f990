/* What the program's processes are doing, in a file of the session that everyone maps. The command
 * reads it when one of them has died, or takes too long. A slot is free while its `pid` is 0. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

enum { CALL_SLOTS = 128, QUEUE_SLOTS = 32, ATTEMPT_SLOTS = 64, NAMES_KEPT = 4, NAME_BYTES = 64 };

/* The store's shelf for kernels whose twin has crashed a compiler, by an attempt's `key`. */
#define SHUNNED_SHELF "shunned"

/* A folder in the session with a capture that has no data, and ATTEMPT_STACK. */
#define ATTEMPT_FOLDER "%s/attempt-%d"
#define ATTEMPT_STACK "stack.json"

/* A capture in the making, by the command's process id. It is renamed when it is whole. */
#define DRAFT_PREFIX ".draft-"

struct call_slot {
    _Alignas(64) atomic_int pid;
    char name[48];
};

/* The launches since the program last waited for the queue. */
struct queue_slot {
    atomic_int pid;
    void *_Atomic queue;
    atomic_ullong launches;
    char kernels[NAMES_KEPT][NAME_BYTES]; /* by the launch's number, in a ring */
};

enum stage { STAGE_NONE, STAGE_BUILD, STAGE_TWIN, STAGE_LAUNCH };

/* Work for the driver's compiler: a build, or a first launch that has not begun to run. */
struct attempt {
    atomic_int pid, stage;
    _Atomic double since; /* see monotonic_seconds */
    char key[40];
};

struct whereabouts {
    struct call_slot calls[CALL_SLOTS];
    struct queue_slot queues[QUEUE_SLOTS];
    struct attempt attempts[ATTEMPT_SLOTS];
    atomic_ullong numbered, captured; /* launches */
    int command;                      /* its process id */
    char first_capture[2 * NAME_BYTES];
};

/* Maps the whereabouts of the session in `folder`, which the command makes first; or gives NULL. */
struct whereabouts *whereabouts_map(const char *folder, bool makes);

double monotonic_seconds(void);
