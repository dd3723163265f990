/* Times the program's commands for the command: see protocol/timing.h. */
#pragma once
#include "layer/objects/kernel.h"
#include "protocol/timing.h"

#include <stdint.h>

/* The table as it was before these hooks. */
extern cl_icd_dispatch untimed;

void hook_queue_profiling(cl_icd_dispatch *table);
void hook_timed_transfers(cl_icd_dispatch *table);
void hook_timed_host_calls(cl_icd_dispatch *table);
void hook_timed_launches(cl_icd_dispatch *table);

/* Small values that are kept by the hash of their key. */
bool memo_get(struct span key, void *value, size_t size);
void memo_put(struct span key, const void *value, size_t size);
#define KEY_OF(...) \
    ((struct span){(const char *)(uint64_t[]){__VA_ARGS__}, sizeof(uint64_t[]){__VA_ARGS__}})

/* What tells a program's source and options from all others, since its last build. */
uint64_t program_print(cl_program program);

/* One call, from its start until it is handed over. */
struct timing {
    json_int_t words[SPAN_WORDS];
    cl_event *given, own; /* where the program wants the event, if anywhere */
};

json_int_t timing_now(void);

/* Begins to time a command. Its event must go to event_place(). */
struct timing timing_start(cl_command_queue queue, cl_event *event);
cl_event *event_place(struct timing *timing);

/* The number of the activity with this key, or -1 if there is no room. `facts` gets a new one's
 * message, which the caller completes and sends; or else NULL. */
json_int_t activity_for(struct span key, enum activity_class class, const char *name,
                        json_t **facts);

/* For a command that the driver has taken, and for a call that took `length` on the host. */
void timing_queued(struct timing *timing, json_int_t activity);
void timing_done(json_int_t activity, json_int_t start, json_int_t length, size_t bytes);

/* Sends the times of the commands that have ended, and lets go of their events. */
void send_times(void);

/* From its start to its end on the device; or -1. */
json_int_t timing_length(cl_event event);
