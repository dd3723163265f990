/* The memory in which a launch records its faults. See device/records.h.
 *
 * Reports lie side by side in *slabs*. Either the device writes straight into a slab, which is
 * fine-grained SVM, or its buffer is read behind the launches. A read costs a GPU several short
 * launches, so the longer a kernel has run without a fault, the more of its launches share one. */
#pragma once
#include "device/records.h"
#include "layer/twins/twin.h"

struct report {
    struct slab *slab;
    struct clsan_fault_buffer *seen;
    cl_ulong offset; /* in the slab */
    bool is_live;    /* `seen` changes while the launch runs */
    bool is_launched;
    unsigned finished; /* the sum of its counters before its latest launch */
};

/* One with no records, and with these SVM ranges; or NULL. Nobody else can use its slab until it is
 * launched or given back. */
struct report *report_take(struct twin *twin, cl_command_queue queue, struct span ranges,
                           bool system_svm);

cl_int report_set_argument(const struct report *report, cl_kernel kernel, cl_uint index);

/* An event with times costs NVIDIA's driver as much as the launch. There this gives, retained, that
 * of an earlier launch in the slab, so that the report's own can do without. Else NULL. */
cl_event report_lend_event(struct report *report);

void report_launched(struct report *report, cl_event launch);

/* Enqueues the reads for all launches so far. It goes before the program's own flushes, and makes
 * none until exit: after one, Mesa 22's clFinish does not wait. */
void fetch_reports(bool flushes);

/* The same for the slabs that have lent an event, which are always flushed. It goes before a launch
 * that may be long, and soon after the last, so that a read's time tells if theirs were long. */
void fetch_untimed_reports(void);

/* The event of the read that has fetched it. */
cl_event report_read(const struct report *report);

/* For a launch that is complete: CL_COMPLETE once `seen` holds all that it recorded. */
cl_int report_status(const struct report *report);

/* For when its launch is over, or was never made. It may be NULL. */
void report_give_back(struct report *report);

void free_spare_reports(struct twin *twin);

/* They are the parent's. */
void forget_reports_after_fork(void);

/* How many work-items have finished since it was last asked. */
unsigned report_finished(struct report *report);

static inline struct clsan_record *report_records(const struct report *report)
{
    return (struct clsan_record *)(report->seen + 1);
}
