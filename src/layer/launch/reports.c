#include "layer/launch/reports.h"

#include "layer/launch/pinned.h"
#include "layer/objects/devices.h"

#include <stdlib.h>
#include <utlist.h>

enum { FEWEST_RECORDS = 8, MOST_RECORDS = 128, MOST_SPARES = 32 };
enum { MOST_SAMPLES = 512, SAMPLES_IN_ALL = 16384 };
enum { MOST_REPORTS = 64, LARGEST_SLAB = 1 << 17, CACHE_LINE = 64 };

/* It is *open* while it takes more launches. It then holds its twin. To release its queue
 * would be to flush that, so it is closed before the program does. */
struct slab {
    struct twin *twin;
    cl_mem buffer;         /* NULL for SVM */
    struct pinned *pinned; /* has the bytes, or is NULL */
    char *bytes;
    size_t stride;
    unsigned count, taken, launched;
    atomic_uint users; /* one more while it is open */
    atomic_bool is_closed, is_fetched, is_dirty;
    cl_command_queue queue;
    cl_event last, fetched; /* `last` is the latest that one of its launches had of its own */
    bool has_lent;
    struct slab *next;
    struct report reports[];
};

/* Also of each twin's spares. A slab that a thread has taken off the list is that thread's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slab *open_slabs;
static atomic_bool any_has_lent;

/* A queue must not be released while another thread closes one of its slabs. */
static pthread_mutex_t fetching = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void slab_free(struct slab *slab)
{
    if (slab->buffer)
        driver.clReleaseMemObject(slab->buffer);
    if (slab->pinned)
        pinned_give_back(slab->pinned);
    else if (slab->reports->is_live)
        driver.clSVMFree(slab->twin->target.context, slab->bytes);
    else
        free(slab->bytes);
    free(slab);
}

/* On a GPU each record would cross the bus, and atomics on it are an option. */
static bool shares_memory(cl_device_id device)
{
    return QUERY(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU &&
           svm_abilities(device) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
}

static struct clsan_fault_buffer header_for(const struct twin *twin, struct span ranges,
                                            bool system_svm)
{
    const double patience = session->settings.kernel_timeout * 1000 + 1;
    unsigned capacity = FEWEST_RECORDS;
    while (capacity < MOST_RECORDS && capacity < twin->site_count * 3)
        capacity *= 2;
    const unsigned samples =
        session->settings.reporting.draws_pictures ? SAMPLES_IN_ALL / capacity : 0;
    return (struct clsan_fault_buffer){.capacity = capacity,
                                       .ranges = ranges.length / sizeof(struct clsan_range),
                                       .system_svm = system_svm,
                                       .samples = samples < MOST_SAMPLES ? samples : MOST_SAMPLES,
                                       .patience =
                                           patience < UINT32_MAX ? (unsigned)patience : UINT32_MAX};
}

static size_t stride_for(const struct clsan_fault_buffer *header)
{
    const size_t size = sizeof *header + header->ranges * sizeof(struct clsan_range) +
                        header->capacity * (sizeof(struct clsan_record) +
                                            header->samples * sizeof(struct clsan_sample));
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static struct slab *slab_new(struct twin *twin, const struct clsan_fault_buffer *header,
                             struct span ranges, unsigned count)
{
    cl_context context = twin->target.context;
    const size_t stride = stride_for(header), size = stride * count;
    struct slab *slab = calloc(1, sizeof *slab + count * sizeof(struct report));
    if (!slab)
        return NULL;
    void *shared =
        shares_memory(twin->target.device)
            ? driver.clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0)
            : NULL;
    slab->twin = twin;
    slab->stride = stride;
    slab->count = count;
    slab->pinned = shared ? NULL : pinned_take(twin->target, size);
    slab->bytes = shared ? shared : slab->pinned ? slab->pinned->bytes : malloc(size);
    if (slab->bytes)
        memset(slab->bytes, 0, size);
    for (unsigned i = 0; slab->bytes && i < count; i++) {
        struct report *report = &slab->reports[i];
        *report = (struct report){slab, (void *)(slab->bytes + i * stride), i * stride,
                                  .is_live = shared != NULL};
        *report->seen = *header;
        memcpy(report_records(report) + header->capacity, ranges.bytes, ranges.length);
    }
    if (slab->bytes && !shared)
        slab->buffer =
            driver.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, slab->bytes, NULL);
    if (shared || slab->buffer)
        return slab;
    slab_free(slab);
    return NULL;
}

static void slab_leave(struct slab *slab)
{
    struct twin *twin = slab->twin;
    if (--slab->users)
        return;
    if (slab->fetched)
        driver.clReleaseEvent(slab->fetched);
    if (slab->last)
        driver.clReleaseEvent(slab->last);
    slab->fetched = slab->last = NULL;
    pthread_mutex_lock(&lock);
    const bool is_kept = !slab->is_dirty && twin->spare_count < MOST_SPARES;
    if (is_kept) {
        LL_PREPEND(twin->spare, slab);
        twin->spare_count++;
    }
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        slab_free(slab);
}

static void slab_close(struct slab *slab, bool flushes)
{
    HELD struct twin *twin = slab->twin;
    if (slab->last) {
        driver.clEnqueueReadBuffer(slab->queue, slab->buffer, CL_FALSE, 0,
                                   slab->launched * slab->stride, slab->bytes, 1, &slab->last,
                                   &slab->fetched);
        if (flushes || slab->has_lent)
            driver.clFlush(slab->queue);
    }
    slab->is_closed = true;
    slab_leave(slab);
}

/* A launch that hangs, fails or is overtaken would take the reports before it along. */
static unsigned reports_wanted(const struct twin *twin, cl_command_queue queue, size_t stride)
{
    enum { FEW = 8 };
    const unsigned long clean = twin->clean_launches;
    if (clean < FEW || session->settings.kernel_timeout > 0 || has_open_user_events() ||
        QUERY(cl_command_queue_properties, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return 1;
    const unsigned count = clean < MOST_REPORTS ? FEW : MOST_REPORTS;
    return count * stride <= LARGEST_SLAB ? count : (unsigned)(LARGEST_SLAB / stride + 1);
}

/* The device may be writing other parts of the first report, but never these. */
static bool suits(const struct slab *slab, struct span ranges, bool system_svm, unsigned count)
{
    const struct clsan_fault_buffer *first = slab->reports->seen;
    return slab->count == count && first->system_svm == system_svm &&
           first->ranges * sizeof(struct clsan_range) == ranges.length &&
           memcmp(report_records(slab->reports) + first->capacity, ranges.bytes, ranges.length) ==
               0;
}

static struct slab *take_open(const struct twin *twin, cl_command_queue queue)
{
    struct slab *slab;
    pthread_mutex_lock(&lock);
    LL_FOREACH (open_slabs, slab)
        if (slab->twin == twin && slab->queue == queue)
            break;
    if (slab)
        LL_DELETE(open_slabs, slab);
    pthread_mutex_unlock(&lock);
    return slab;
}

static struct slab *take_spare(struct twin *twin)
{
    pthread_mutex_lock(&lock);
    struct slab *slab = twin->spare;
    if (slab) {
        twin->spare = slab->next;
        twin->spare_count--;
    }
    pthread_mutex_unlock(&lock);
    return slab;
}

static void slab_open(struct slab *slab, cl_command_queue queue)
{
    object_hold(slab->twin);
    slab->queue = queue;
    slab->taken = slab->launched = 0;
    slab->users = 1;
    slab->has_lent = false;
    slab->is_closed = slab->is_fetched = false;
}

struct report *report_take(struct twin *twin, cl_command_queue queue, struct span ranges,
                           bool system_svm)
{
    const struct clsan_fault_buffer header = header_for(twin, ranges, system_svm);
    const unsigned count = reports_wanted(twin, queue, stride_for(&header));
    struct slab *slab = take_open(twin, queue);
    if (!slab || !suits(slab, ranges, system_svm, count)) {
        if (slab)
            slab_close(slab, false);
        while ((slab = take_spare(twin)) && !suits(slab, ranges, system_svm, count))
            slab_free(slab);
        if (!slab && !(slab = slab_new(twin, &header, ranges, count)))
            return NULL;
        slab_open(slab, queue);
    }
    slab->users++;
    return &slab->reports[slab->taken++];
}

cl_int report_set_argument(const struct report *report, cl_kernel kernel, cl_uint index)
{
    const struct slab *slab = report->slab;
    return slab->buffer
               ? driver.clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&slab->buffer)
               : driver.clSetKernelArgSVMPointer(kernel, index, slab->bytes);
}

cl_event report_lend_event(struct report *report)
{
    struct slab *slab = report->slab;
    if (!slab->pinned || !slab->last)
        return NULL;
    any_has_lent = slab->has_lent = true;
    driver.clRetainEvent(slab->last);
    return slab->last;
}

void report_launched(struct report *report, cl_event launch)
{
    struct slab *slab = report->slab;
    report->is_launched = true;
    slab->launched++;
    if (slab->last && slab->last != launch)
        driver.clReleaseEvent(slab->last);
    if (slab->buffer && slab->last != launch)
        driver.clRetainEvent(slab->last = launch);
    if (slab->taken == slab->count) {
        slab_close(slab, false);
        return;
    }
    pthread_mutex_lock(&lock);
    LL_PREPEND(open_slabs, slab);
    pthread_mutex_unlock(&lock);
}

static void fetch(bool is_for_all, bool flushes)
{
    struct slab *taken = NULL, *slab, *next;
    pthread_mutex_lock(&fetching);
    pthread_mutex_lock(&lock);
    LL_FOREACH_SAFE (open_slabs, slab, next) {
        if (is_for_all || slab->has_lent) {
            LL_DELETE(open_slabs, slab);
            LL_PREPEND(taken, slab);
        }
    }
    pthread_mutex_unlock(&lock);
    LL_FOREACH_SAFE (taken, slab, next)
        slab_close(slab, flushes);
    pthread_mutex_unlock(&fetching);
}

void fetch_reports(bool flushes)
{
    fetch(true, flushes);
}

void fetch_untimed_reports(void)
{
    if (any_has_lent)
        fetch(false, false);
}

cl_event report_read(const struct report *report)
{
    return report->slab->fetched;
}

cl_int report_status(const struct report *report)
{
    struct slab *slab = report->slab;
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    if (report->is_live || slab->is_fetched)
        return CL_COMPLETE;
    if (!slab->is_closed)
        return CL_QUEUED;
    if (slab->fetched)
        driver.clGetEventInfo(slab->fetched, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                              &status, NULL);
    slab->is_fetched = status == CL_COMPLETE;
    return status;
}

static bool is_clean(const struct report *report)
{
    for (unsigned i = 0; i < report->seen->capacity; i++)
        if (report_records(report)[i].key)
            return false;
    return !report->seen->lost_count && !report->seen->spoiled && !report->seen->stop;
}

void report_give_back(struct report *report)
{
    if (!report)
        return;
    struct slab *slab = report->slab;
    if (!report->is_launched) {
        slab_close(slab, false);
    } else if (is_clean(report)) {
        slab->twin->clean_launches++;
    } else {
        slab->twin->clean_launches = 0;
        slab->is_dirty = true;
    }
    report->is_launched = false;
    slab_leave(slab);
}

void free_spare_reports(struct twin *twin)
{
    for (struct slab *slab; (slab = take_spare(twin));)
        slab_free(slab);
    free_idle_pinned(twin->target.context);
}

void forget_reports_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    fetching = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    open_slabs = NULL;
}

unsigned report_finished(struct report *report)
{
    const unsigned before = report->finished;
    report->finished = 0;
    for (unsigned i = 0; i < CLSAN_COUNTERS; i++)
        report->finished += report->seen->finished[i][0];
    return report->finished - before;
}
