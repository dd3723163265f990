#include "layer/launch/fault_buffer.h"

enum { FEWEST_RECORDS = 8, MOST_RECORDS = 128, CACHE_LINE = 64 };
enum { MOST_SAMPLES = 512, SAMPLES_IN_ALL = 16384 };

static size_t size_of_counters(unsigned stride)
{
    return stride ? CLSAN_COUNTER_AT(CLSAN_COUNTERS - 1, stride) : 0;
}

struct fault_buffer_setup fault_buffer_setup_for(const struct twin *twin, struct span ranges,
                                                 bool system_svm)
{
    const double timeout_ms = session->settings.kernel_timeout * 1000 + 1;
    unsigned capacity = FEWEST_RECORDS;
    while (capacity < MOST_RECORDS && capacity < twin->manifest.sites.count * 3)
        capacity *= 2;
    const unsigned share = session->settings.draws_pictures ? SAMPLES_IN_ALL / capacity : 0;
    const unsigned samples = share < MOST_SAMPLES ? share : MOST_SAMPLES;
    const unsigned stride = twin->manifest.facts.counter_stride;
    const size_t size =
        size_of_counters(stride) + sizeof(struct clsan_fault_buffer) + ranges.length +
        capacity * (sizeof(struct clsan_record) + samples * sizeof(struct clsan_sample));
    return (struct fault_buffer_setup){
        {.capacity = capacity,
         .ranges = ranges.length / sizeof(struct clsan_range),
         .system_svm = system_svm,
         .samples = samples,
         .timeout_ms = timeout_ms < UINT32_MAX ? (unsigned)timeout_ms : UINT32_MAX},
        ranges,
        (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE,
        stride};
}

static void *ranges_in(const struct fault_buffer *buffer)
{
    return fault_records(buffer) + buffer->seen->capacity;
}

void fault_buffer_set_up(struct fault_buffer *buffer, const struct fault_buffer_setup *setup)
{
    const size_t front = size_of_counters(buffer->counter_stride = setup->counter_stride);
    buffer->seen = (struct clsan_fault_buffer *)((char *)buffer->seen + front);
    buffer->offset += front;
    *buffer->seen = setup->header;
    memcpy(ranges_in(buffer), setup->ranges.bytes, setup->ranges.length);
}

/* The device may be writing other parts of it, but never these. */
bool fault_buffer_suits(const struct fault_buffer *buffer, const struct fault_buffer_setup *setup)
{
    return buffer->seen->system_svm == setup->header.system_svm &&
           buffer->seen->ranges == setup->header.ranges &&
           memcmp(ranges_in(buffer), setup->ranges.bytes, setup->ranges.length) == 0;
}

bool fault_buffer_is_clean(const struct fault_buffer *buffer)
{
    for (unsigned i = 0; i < buffer->seen->capacity; i++)
        if (fault_records(buffer)[i].key)
            return false;
    return !buffer->seen->lost_count && !buffer->seen->has_faulty_local_write &&
           !buffer->seen->stop;
}

unsigned fault_buffer_finished(struct fault_buffer *buffer)
{
    const unsigned before = buffer->finished;
    buffer->finished = 0;
    for (unsigned i = 0; i < CLSAN_COUNTERS && buffer->counter_stride; i++)
        buffer->finished +=
            *(clsan_u32 *)((char *)buffer->seen - CLSAN_COUNTER_AT(i, buffer->counter_stride));
    return buffer->finished - before;
}
