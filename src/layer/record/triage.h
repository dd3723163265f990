/* What the parts of this folder share, and what the rest of the layer asks of them. */
#pragma once
#include "finding/finding.h"
#include "layer/launching.h"
#include "layer/objects/kernel.h"
#include "protocol/whereabouts.h"

/* The driver as it is. `driver` answers queries as --as-device and --device would have it. */
extern cl_icd_dispatch native_driver;

/* What lies below the functions of hook_triage_above. */
extern cl_icd_dispatch tracked_calls;

/* NULL if it could not be mapped. */
extern struct whereabouts *whereabouts;

/* NULL without --as-device. */
const struct profile *worn_profile(void);

void hook_disguise(cl_icd_dispatch *table);
void hook_demands(cl_icd_dispatch *table);
void hook_capture(cl_icd_dispatch *table);
void hook_calls(cl_icd_dispatch *table);

/* This process's id, without a system call. */
int own_pid(void);

/* Notes a launch that is in flight, until the program waits for its queue. */
void note_in_flight(const struct launching *launching);

/* Follows whether a command's event has been flushed, and judges the program's polling. */
void hook_polling(cl_icd_dispatch *table);
void note_unflushed(cl_event event);
void note_flush(void);
