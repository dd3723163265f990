#include "layer/shadows/race_buffers.h"

#include "device/shadows.h"
#include "os/thread.h"

#include <utlist.h>

static struct os_lock race_lock = OS_RECURSIVE_LOCK;
static struct race_buffer *buffers;

static void free_idle(cl_context context, size_t below)
{
    struct race_buffer *buffer, *next;
    LL_FOREACH_SAFE (buffers, buffer, next) {
        if (buffer->on.context == context && !buffer->users && buffer->words < below) {
            LL_DELETE(buffers, buffer);
            driver.clReleaseMemObject(buffer->handle);
            free(buffer);
        }
    }
}

/* Together they take at most a third of the device's memory, to leave the program its own. */
static struct race_buffer *race_buffer_new(struct device_context on, size_t words)
{
    struct race_buffer *buffer;
    cl_ulong room = QUERY(cl_ulong, clGetDeviceInfo, on.device, CL_DEVICE_GLOBAL_MEM_SIZE) / 3 /
                    sizeof(cl_ulong);
    free_idle(on.context, words);
    LL_FOREACH (buffers, buffer)
        if (buffer->on.device == on.device)
            room -= buffer->words < room ? buffer->words : room;
    cl_mem handle = words <= room && words <= UINT32_MAX
                        ? driver.clCreateBuffer(on.context, CL_MEM_READ_WRITE,
                                                words * sizeof(cl_ulong), NULL, NULL)
                        : NULL;
    buffer = handle ? malloc(sizeof *buffer) : NULL;
    if (buffer) {
        *buffer = (struct race_buffer){handle, words, on, .epoch = CLSAN_EPOCHS};
        LL_PREPEND(buffers, buffer);
    } else if (handle) {
        driver.clReleaseMemObject(handle);
    }
    return buffer;
}

struct race_buffer *race_buffer_take(struct device_context on, cl_command_queue queue, size_t words,
                                     unsigned char *epoch, cl_event *cleared)
{
    static const cl_ulong zero = 0;
    const bool is_in_order = !is_out_of_order(queue);
    struct race_buffer *buffer;
    OS_HOLD(&race_lock);
    LL_FOREACH (buffers, buffer)
        if (buffer->on.context == on.context && buffer->on.device == on.device &&
            buffer->words >= words && (!buffer->users || buffer->queue == queue))
            break;
    buffer = buffer ? buffer : race_buffer_new(on, words);
    if (buffer && buffer->epoch + 1 >= CLSAN_EPOCHS) {
        if (driver.clEnqueueFillBuffer(queue, buffer->handle, &zero, sizeof zero, 0,
                                       buffer->words * sizeof zero, 0, NULL,
                                       cleared) == CL_SUCCESS) {
            buffer->epoch = 0;
        } else {
            free_idle(on.context, SIZE_MAX);
            buffer = NULL;
        }
    }
    if (buffer) {
        buffer->users++;
        buffer->queue = is_in_order ? queue : NULL;
        *epoch = (unsigned char)++buffer->epoch;
    }
    return buffer;
}

void race_buffer_give_back(struct race_buffer *buffer)
{
    if (!buffer)
        return;
    OS_HOLD(&race_lock);
    buffer->users--;
}

void free_idle_race_buffers(cl_context context)
{
    OS_HOLD(&race_lock);
    free_idle(context, SIZE_MAX);
}
