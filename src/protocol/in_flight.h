/* What the program's processes are doing. The command reads it in the session when one of them has
 * died, or takes too long. A slot is free while its `pid` is 0. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

enum {
    CALL_SLOTS = 128,
    QUEUE_SLOTS = 32,
    COMPILATION_SLOTS = 64,
    NAMES_KEPT = 4,
    NAME_BYTES = 64
};

/* The call that a thread is in. */
struct call_slot {
    _Alignas(64) _Atomic int32_t pid;
    char name[48];

    /* Of a call that waits for commands. */
    _Atomic double waiting_since; /* by os_seconds; 0 for any other call */
    void *_Atomic queue;          /* or NULL, if it waits for events */
    atomic_bool has_open_user_events;
};

/* The launches since the program last waited for the queue. */
struct queue_slot {
    _Atomic int32_t pid;
    void *_Atomic queue; /* it means something only to that process */
    _Atomic uint64_t launches;
    char kernels[NAMES_KEPT][NAME_BYTES]; /* by the launch's number, in a ring */
};

enum stage { STAGE_NONE, STAGE_BUILD, STAGE_TWIN, STAGE_LAUNCH };

/* Work for the driver's compiler: a build, or a first launch that has not begun to run. */
struct compilation {
    _Atomic int32_t pid, stage;
    _Atomic double since; /* by os_seconds */
    char key[40];         /* stands for a launch's twin */
    char kernel[NAME_BYTES];
    atomic_bool has_turn; /* a CPU has nothing before the launch, so if that waits it is compiled */
};

/* From the session's folder and a compilation's slot: a folder with a capture of it that has no
 * data, and with the host's stack. */
#define COMPILATION_FOLDER "%s/compilation-%d"
#define COMPILATION_STACK "stack.json"

/* The store's category for twins that have crashed a compiler, by a compilation's `key`. */
#define CRASHING_TWINS "crashing-twin"

/* A capture in the making has this name, and then the command's process id. It is renamed when it
 * is whole. */
#define DRAFT_PREFIX ".draft-"
