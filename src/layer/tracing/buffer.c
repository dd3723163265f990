#include "layer/tracing/buffer.h"

#include "base/files.h"
#include "device/trace.h"
#include "layer/call/call.h"
#include "protocol/programs.h"

/* The replayer makes one launch, on one thread. */
static struct text bytes;
static cl_mem buffer;

cl_int bind_trace_buffer(struct twin *twin, cl_kernel kernel, cl_uint index)
{
    struct clsan_trace *header;
    cl_int status = CL_SUCCESS;
    if (!buffer) {
        if (!read_file(TRACE_REQUEST_FILE, sizeof *header, &bytes) ||
            bytes.length != sizeof *header)
            return CL_INVALID_VALUE;
        header = (struct clsan_trace *)bytes.bytes;
        if (!text_grow(&bytes, header->item_count * header->log_bytes))
            return CL_OUT_OF_HOST_MEMORY;
        buffer = driver.clCreateBuffer(twin->on.context, CL_MEM_COPY_HOST_PTR, bytes.length,
                                       bytes.bytes, &status);
    }
    replace_file(TRACE_MANIFEST_FILE, span_of(&twin->reply));
    return status ? status : driver.clSetKernelArg(kernel, index, sizeof(cl_mem), (void *)&buffer);
}

/* The replayer waits for its launch so. */
static void save(const struct clFinish_args *args)
{
    if (buffer && driver.clEnqueueReadBuffer(args->command_queue, buffer, CL_TRUE, 0, bytes.length,
                                             bytes.bytes, 0, NULL, NULL) == CL_SUCCESS)
        replace_file(TRACE_FILE, span_of(&bytes));
    RELEASE(buffer);
}

void observe_traces(void)
{
    if (session->settings.traces)
        ON_SUCCESS(clFinish, save);
}
