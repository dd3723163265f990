/* Gives each launch a fault buffer, and brings that back to the host.
 *
 * Fault buffers lie side by side in *batches*. Either the device writes straight into a batch,
 * which is fine-grained SVM, or the batch is read behind its launches. A read costs a GPU several
 * short launches, so the longer a kernel has run without a fault, the more of its launches share
 * one. */
#pragma once
#include "layer/launch/fault_buffer.h"

/* One with no records; or NULL. Its batch is reserved until it is launched or given back. */
struct fault_buffer *fault_buffer_take(struct twin *twin, cl_command_queue queue,
                                       const struct fault_buffer_setup *setup);

cl_int fault_buffer_set_argument(const struct fault_buffer *buffer, cl_kernel kernel,
                                 cl_uint index);

/* An event with times costs NVIDIA's driver as much as the launch. There this gives, retained, that
 * of an earlier launch in the batch, so that this one can go *untimed*, with none. Else NULL. */
cl_event fault_buffer_share_event(struct fault_buffer *buffer);

void fault_buffer_launched(struct fault_buffer *buffer, cl_event launch);

/* For a launch that is complete: CL_COMPLETE once `seen` holds all that it recorded. */
cl_int fault_buffer_state(const struct fault_buffer *buffer);

/* For when its launch is over, or was never made. It may be NULL. */
void fault_buffer_give_back(struct fault_buffer *buffer);

/* Enqueues the reads for all launches so far. It goes before the program's own flushes, and makes
 * none until exit: after one, Mesa 22's clFinish does not wait. */
void fetch_batches(bool flushes);

/* The same for a flush that is no wait. It leaves open those that need no read, which a program
 * that flushes each launch would else leave nearly empty. */
void fetch_read_batches(void);

/* The same for the batches with untimed launches, which are always flushed. It goes before a launch
 * that may be long, and soon after the last, so that a read's time tells if theirs were long. */
void fetch_untimed_batches(void);

/* They are the parent's. */
void forget_batches_after_fork(void);
