/* Times the commands that move bytes. */
#include "layer/timing/timing.h"

/* A stack costs more than a small transfer, so only the first of each rough size has one. */
static void note_transfer(struct timing *timing, enum activity_class class, const char *name,
                          size_t bytes)
{
    json_t *facts;
    const json_int_t activity = activity_for(
        KEY_OF((uintptr_t)name, (uint64_t)__builtin_clzll(bytes | 1)), class, name, &facts);
    if (facts)
        session_send(facts);
    timing->words[SPAN_BYTES] = (json_int_t)(bytes & INT64_MAX);
    timing_queued(timing, activity);
}

static size_t volume(const size_t *region)
{
    return region ? region[0] * region[1] * region[2] : 0;
}

static size_t pixel_bytes(cl_mem image, const size_t *region)
{
    return volume(region) * QUERY(size_t, clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

#define ORDERING cl_uint wait_count, const cl_event *waits, cl_event *event
#define ORDER wait_count, waits, event_place(&timing)
#define SUCCEEDED(result) _Generic(result, cl_int: !(result), default: !!(result))

#define TIMED(type, name, class, bytes, parameters, ...)         \
    static type time_##name parameters                           \
    {                                                            \
        struct timing timing = timing_start(queue, event);       \
        type result = untimed.name(queue, __VA_ARGS__);          \
        if (SUCCEEDED(result))                                   \
            note_transfer(&timing, CLASS_##class, #name, bytes); \
        return result;                                           \
    }

#define QUEUE cl_command_queue queue
#define BOX const size_t *origin, const size_t *other_origin, const size_t *region
#define PITCHES size_t row, size_t slice, size_t other_row, size_t other_slice

/* Reading and writing differ only in whether the host's bytes are constant. */
#define TIMED_WAY(Way, host_type)                                                                 \
    TIMED(cl_int, clEnqueue##Way##Buffer, TRANSFER, size,                                         \
          (QUEUE, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, host_type host,      \
           ORDERING),                                                                             \
          buffer, blocks, offset, size, host, ORDER)                                              \
    TIMED(cl_int, clEnqueue##Way##BufferRect, TRANSFER, volume(region),                           \
          (QUEUE, cl_mem buffer, cl_bool blocks, BOX, PITCHES, host_type host, ORDERING), buffer, \
          blocks, origin, other_origin, region, row, slice, other_row, other_slice, host, ORDER)  \
    TIMED(cl_int, clEnqueue##Way##Image, TRANSFER, pixel_bytes(image, region),                    \
          (QUEUE, cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region,       \
           size_t row, size_t slice, host_type host, ORDERING),                                   \
          image, blocks, origin, region, row, slice, host, ORDER)

TIMED_WAY(Read, void *)
TIMED_WAY(Write, const void *)
TIMED(void *, clEnqueueMapBuffer, TRANSFER, size,
      (QUEUE, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size,
       ORDERING, cl_int *status),
      buffer, blocks, flags, offset, size, ORDER, status)
TIMED(void *, clEnqueueMapImage, TRANSFER, pixel_bytes(image, region),
      (QUEUE, cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t *origin,
       const size_t *region, size_t *row, size_t *slice, ORDERING, cl_int *status),
      image, blocks, flags, origin, region, row, slice, ORDER, status)
TIMED(cl_int, clEnqueueUnmapMemObject, TRANSFER, 0, (QUEUE, cl_mem memory, void *start, ORDERING),
      memory, start, ORDER)
TIMED(cl_int, clEnqueueMigrateMemObjects, TRANSFER, 0,
      (QUEUE, cl_uint count, const cl_mem *list, cl_mem_migration_flags flags, ORDERING), count,
      list, flags, ORDER)
TIMED(cl_int, clEnqueueSVMMemcpy, TRANSFER, size,
      (QUEUE, cl_bool blocks, void *to, const void *from, size_t size, ORDERING), blocks, to, from,
      size, ORDER)
TIMED(cl_int, clEnqueueSVMMap, TRANSFER, size,
      (QUEUE, cl_bool blocks, cl_map_flags flags, void *start, size_t size, ORDERING), blocks,
      flags, start, size, ORDER)
TIMED(cl_int, clEnqueueSVMUnmap, TRANSFER, 0, (QUEUE, void *start, ORDERING), start, ORDER)
TIMED(cl_int, clEnqueueSVMMemFill, COPY, size,
      (QUEUE, void *start, const void *pattern, size_t length, size_t size, ORDERING), start,
      pattern, length, size, ORDER)
TIMED(cl_int, clEnqueueFillBuffer, COPY, size,
      (QUEUE, cl_mem buffer, const void *pattern, size_t length, size_t offset, size_t size,
       ORDERING),
      buffer, pattern, length, offset, size, ORDER)
TIMED(cl_int, clEnqueueFillImage, COPY, pixel_bytes(image, region),
      (QUEUE, cl_mem image, const void *colour, const size_t *origin, const size_t *region,
       ORDERING),
      image, colour, origin, region, ORDER)
TIMED(cl_int, clEnqueueCopyBuffer, COPY, size,
      (QUEUE, cl_mem from, cl_mem to, size_t offset, size_t other_offset, size_t size, ORDERING),
      from, to, offset, other_offset, size, ORDER)
TIMED(cl_int, clEnqueueCopyBufferRect, COPY, volume(region),
      (QUEUE, cl_mem from, cl_mem to, BOX, PITCHES, ORDERING), from, to, origin, other_origin,
      region, row, slice, other_row, other_slice, ORDER)
TIMED(cl_int, clEnqueueCopyImage, COPY, pixel_bytes(from, region),
      (QUEUE, cl_mem from, cl_mem to, BOX, ORDERING), from, to, origin, other_origin, region, ORDER)
TIMED(cl_int, clEnqueueCopyImageToBuffer, COPY, pixel_bytes(from, region),
      (QUEUE, cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset,
       ORDERING),
      from, to, origin, region, offset, ORDER)
TIMED(cl_int, clEnqueueCopyBufferToImage, COPY, pixel_bytes(to, region),
      (QUEUE, cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region,
       ORDERING),
      from, to, offset, origin, region, ORDER)

#define HOOK(name) table->clEnqueue##name = time_clEnqueue##name

void hook_timed_transfers(cl_icd_dispatch *table)
{
    HOOK(ReadBuffer), HOOK(ReadBufferRect), HOOK(ReadImage);
    HOOK(WriteBuffer), HOOK(WriteBufferRect), HOOK(WriteImage);
    HOOK(MapBuffer), HOOK(MapImage), HOOK(UnmapMemObject), HOOK(MigrateMemObjects);
    HOOK(SVMMemcpy), HOOK(SVMMap), HOOK(SVMUnmap), HOOK(SVMMemFill);
    HOOK(FillBuffer), HOOK(FillImage), HOOK(CopyBuffer), HOOK(CopyBufferRect);
    HOOK(CopyImage), HOOK(CopyImageToBuffer), HOOK(CopyBufferToImage);
}
