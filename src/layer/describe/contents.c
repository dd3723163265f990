#include "capture/capture.h"
#include "layer/describe/describe.h"
#include "layer/objects/handles.h"
#include "os/clock.h"

enum { PIECE_BYTES = 16 << 20 };

struct copying {
    cl_command_queue queue;
    const struct captured_bytes *place;
    char *piece;
    cl_mem staging;  /* for an object that the host may not read */
    cl_event staged; /* of the copy of a piece into that */
    cl_event read;   /* of the piece */
};

static cl_int read_bytes(struct copying *copying, size_t done, size_t size)
{
    const struct captured_bytes *place = copying->place;
    if (!place->handle)
        return driver.clEnqueueSVMMemcpy(copying->queue, CL_FALSE, copying->piece,
                                         place->start + done, size, 0, NULL, &copying->read);
    if (!copying->staging)
        return driver.clEnqueueReadBuffer(copying->queue, place->handle, CL_FALSE,
                                          place->offset + done, size, copying->piece, 0, NULL,
                                          &copying->read);
    return driver.clEnqueueCopyBuffer(copying->queue, place->handle, copying->staging,
                                      place->offset + done, 0, size, 0, NULL, &copying->staged);
}

/* As many whole rows of one slice as fit, or else a part of a row. It cuts `size` to that. */
static cl_int read_pixels(struct copying *copying, size_t done, size_t *size)
{
    const struct memory_facts *facts = &copying->place->facts;
    const size_t width = facts->lengths[0], height = facts->axes > 1 ? facts->lengths[1] : 1;
    const size_t pixel = done / facts->pixel_size, room = *size / facts->pixel_size;
    const size_t origin[] = {pixel % width, pixel / width % height, pixel / width / height};
    size_t region[] = {room < width - origin[0] ? room : width - origin[0], 1, 1};
    if (region[0] == width)
        region[1] = room / width < height - origin[1] ? room / width : height - origin[1];
    *size = region[0] * region[1] * facts->pixel_size;
    if (!copying->staging)
        return driver.clEnqueueReadImage(copying->queue, copying->place->handle, CL_FALSE, origin,
                                         region, 0, 0, copying->piece, 0, NULL, &copying->read);
    return driver.clEnqueueCopyImageToBuffer(copying->queue, copying->place->handle,
                                             copying->staging, origin, region, 0, 0, NULL,
                                             &copying->staged);
}

/* A read that is given up on may still write the piece, which so cannot be freed. */
static cl_int await_piece(struct copying *copying, double deadline)
{
    enum { POLL_EVERY_US = 100 };
    driver.clFlush(copying->queue);
    while (deadline > 0 && event_state(copying->read) > CL_COMPLETE) {
        if (os_seconds() > deadline) {
            copying->piece = NULL;
            return CL_OUT_OF_RESOURCES;
        }
        os_sleep(POLL_EVERY_US);
    }
    return deadline > 0 ? event_state(copying->read) : driver.clWaitForEvents(1, &copying->read);
}

json_t *save_contents(cl_command_queue queue, const struct captured_bytes *place,
                      const char *folder, const char *name, double deadline, struct text *refusal)
{
    const size_t most = place->size < PIECE_BYTES ? place->size : PIECE_BYTES;
    struct copying copying = {queue, place, .piece = malloc(most)};
    struct capture_file file = capture_file_begin(folder, name);
    cl_int status = copying.piece ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (!status && place->handle &&
        place->facts.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
        copying.staging =
            driver.clCreateBuffer(QUERY(cl_context, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
                                  0, most, NULL, &status);
    for (size_t done = 0, size; status == CL_SUCCESS && !file.error && done < place->size;
         done += size) {
        size = place->size - done < most ? place->size - done : most;
        status = place->facts.axes ? read_pixels(&copying, done, &size)
                                   : read_bytes(&copying, done, size);
        if (status == CL_SUCCESS && copying.staging)
            status = driver.clEnqueueReadBuffer(queue, copying.staging, CL_FALSE, 0, size,
                                                copying.piece, 1, &copying.staged, &copying.read);
        if (status == CL_SUCCESS)
            status = await_piece(&copying, deadline);
        RELEASE(copying.staged);
        RELEASE(copying.read);
        if (status == CL_SUCCESS)
            capture_file_add(&file, (struct span){copying.piece, size});
    }
    RELEASE(copying.staging);
    free(copying.piece);
    json_auto_t *entry = capture_file_end(&file);
    if (status == CL_SUCCESS && entry)
        return json_incref(entry);
    if (status != CL_SUCCESS)
        text_format(refusal, "reading its memory failed with %d", status);
    else
        text_format(refusal, "writing its data failed: %s", strerror(errno));
    return NULL;
}
