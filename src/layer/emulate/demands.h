/* What the program asks of its device. Under --as-device, a call that asks more than the profile
 * has is refused. With the `portability` group, one that asks more than all devices have is warned
 * of, unless the program has looked first. */
#pragma once
#include "layer/record/triage.h"

/* Gives CL_SUCCESS, or the code to fail with. It may set the local size to `chosen`. */
cl_int demand_launch(struct launching *call, size_t chosen[3]);

/* Keeps the reason for which this thread's call fails, and gives `code`. It takes `finding`. */
cl_int refuse_as_device(cl_int code, json_t *finding);

/* The finding of this thread's last refusal, which the caller then owns; or NULL. */
json_t *take_refusal(void);

/* Whether the program has asked what the device has, or who made it. */
extern atomic_bool has_asked_abilities, has_asked_vendor;

/* Sends a finding about the call that this thread is in. `verb` may be NULL. */
void send_at_call(json_t *finding, const char *verb);
