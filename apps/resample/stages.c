#include "resample/stages.h"

#include "common/buffers.h"
#include "common/device.h"
#include "common/kernels.h"
#include "common/messages.h"
#include "common/sizes.h"
#include "resample/lowpass.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BUFFER_BYTES (4 * MIB)
enum { STEEPEST_STAGE = 64 };

struct stage {
    struct stream stream, *source;
    size_t up, down, taps, phases;
    bool mixes, paired;
    uint64_t mix_step; // in 2^-64 turns a frame
    struct kernel split, resample;
    cl_mem in, lines, table, out;
    size_t block; // the most output frames that are made at once

    // The next output's window starts at input frame `start`, and it lies `offset / up` later than
    // its middle. `kept` holds the frames from there on that were read already.
    int64_t start;
    size_t offset, kept_frames;
    float *kept;
};

static size_t buffer_bytes(void)
{
    return smaller(BUFFER_BYTES, device_share(8));
}

static size_t window_frames(const struct stage *stage, size_t offset, size_t outputs)
{
    return (offset + (outputs - 1) * stage->down) / stage->up + stage->taps;
}

// The source reads straight into the mapped buffer. `advance` is where the next window starts.
static void fill_window(struct stage *stage, size_t frames, size_t advance)
{
    const size_t channels = stage->source->channels, frame_bytes = channels * sizeof(float);
    float *window = buffer_map(stage->in, CL_MAP_WRITE, frames * frame_bytes);
    size_t filled = stage->kept_frames;
    memcpy(window, stage->kept, filled * frame_bytes);
    filled += stage->source->read(stage->source, window + filled * channels, frames - filled);
    memset(window + filled * channels, 0, (frames - filled) * frame_bytes);
    stage->kept_frames = frames - advance;
    memcpy(stage->kept, window + advance * channels, stage->kept_frames * frame_bytes);
    buffer_unmap(stage->in, window);
}

static void split_window(struct stage *stage, size_t frames)
{
    const size_t signals = stage->stream.channels >> stage->mixes;
    const struct work work = {frames * signals, stage->mixes ? 150 : 30, 0};
    const cl_uint2 step = {{(cl_uint)(stage->mix_step >> 32), (cl_uint)stage->mix_step}};
    if (stage->mixes)
        LAUNCH(&stage->split, work, VALUE(stage->in), INT(signals), INT(frames),
               VALUE(stage->lines), INT(stage->paired),
               INT((uint64_t)stage->start * stage->mix_step >> 32), VALUE(step));
    else
        LAUNCH(&stage->split, work, VALUE(stage->in), INT(signals), INT(frames),
               VALUE(stage->lines));
}

static void make_block(struct stage *stage, float *samples, size_t outputs)
{
    const size_t channels = stage->stream.channels, bytes = outputs * channels * sizeof(float);
    const size_t frames = window_frames(stage, stage->offset, outputs);
    const size_t next = stage->offset + outputs * stage->down;
    fill_window(stage, frames, next / stage->up);
    split_window(stage, frames);
    const struct work work = {outputs * channels, 4 * stage->taps, 0};
    LAUNCH(&stage->resample, work, VALUE(stage->lines), INT(channels), INT(frames),
           VALUE(stage->table), INT(stage->taps), INT(stage->phases), INT(stage->up),
           INT(stage->down), INT(stage->offset), VALUE(stage->out));
    void *made = buffer_map(stage->out, CL_MAP_READ, bytes);
    memcpy(samples, made, bytes);
    buffer_unmap(stage->out, made);
    stage->start += (int64_t)(next / stage->up);
    stage->offset = next % stage->up;
}

static size_t stage_read(struct stream *stream, float *samples, size_t frames)
{
    struct stage *stage = (struct stage *)stream;
    for (size_t done = 0; done < frames; done += stage->block)
        make_block(stage, samples + done * stream->channels, smaller(stage->block, frames - done));
    return frames;
}

static void stage_close(struct stream *stream)
{
    struct stage *stage = (struct stage *)stream;
    stage->source->close(stage->source);
    kernel_release(&stage->split);
    kernel_release(&stage->resample);
    buffer_release(stage->in);
    buffer_release(stage->lines);
    buffer_release(stage->table);
    buffer_release(stage->out);
    free(stage->kept);
    free(stage);
}

static size_t common_divisor(size_t a, size_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

// `room` is the frames that a buffer holds.
static void make_buffers(struct stage *stage, size_t room)
{
    struct lowpass filter = lowpass_design(stage->up, stage->down, buffer_bytes());
    stage->taps = filter.taps;
    stage->phases = filter.phases;
    stage->table =
        buffer_holding(CL_MEM_READ_ONLY, filter.table, filter.rows * filter.taps * sizeof(float));
    free(filter.table);

    // The kernel counts fractions of a frame in 32 bits.
    const size_t by_phase = (UINT32_MAX - stage->up) / larger(stage->down % stage->up, 1);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): rates are at least 1
    const size_t by_input = (room - stage->taps - 1) * stage->up / stage->down;
    stage->block = larger(smaller(room, smaller(by_phase, by_input)), 1);
    const size_t frames = window_frames(stage, stage->up - 1, stage->block);
    const size_t in_bytes = stage->source->channels * sizeof(float);
    const size_t out_bytes = stage->stream.channels * sizeof(float);
    stage->in = buffer_make(CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, frames * in_bytes);
    stage->lines = buffer_make(CL_MEM_READ_WRITE, frames * out_bytes);
    stage->out = buffer_make(CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR, stage->block * out_bytes);

    // The silence before the first frame centres the filter, so there is no delay.
    stage->kept = allocate(stage->taps, in_bytes);
    stage->kept_frames = stage->taps / 2 - 1;
    stage->start = -(int64_t)stage->kept_frames;
}

static struct stream *stage_open(cl_program program, struct stream *source, struct conversion job,
                                 size_t up, size_t down, size_t room)
{
    const size_t channels = source->channels << (job.mixes && !job.paired);
    const size_t divisor = common_divisor(up, down);
    const long double turns = fmodl((long double)job.mix / job.from, 1);
    struct stage *stage = allocate(1, sizeof *stage);
    *stage = (struct stage){
        .stream = {channels, stage_read, stage_close},
        .source = source,
        .up = up / divisor,
        .down = down / divisor,
        .mixes = job.mixes,
        .paired = job.paired,
        .mix_step = (uint64_t)(__int128)ldexpl(turns, 64),
        .split = kernel_make(program, job.mixes ? "mix_down" : "separate"),
        .resample = kernel_make(program, "resample"),
    };
    make_buffers(stage, room);
    detail("ratio %zu/%zu, with %zu taps in %zu phases", stage->up, stage->down, stage->taps,
           stage->phases);
    return &stage->stream;
}

struct stream *stages_open(cl_program program, struct stream *source, struct conversion conversion)
{
    const size_t channels = source->channels << (conversion.mixes && !conversion.paired);
    const size_t room = buffer_bytes() / (channels * sizeof(float));
    // A filter lengthens as the rate falls. Where it would crowd a buffer, whole-number steps come
    // first. Each leaves a factor of 1.1 or more, so that its edge stays clear of what is kept.
    const size_t steepest = smaller(STEEPEST_STAGE, room / LOWPASS_SPAN * 3 / 4);
    if (steepest < 2)
        fail("%zu channels are too many for the memory of %s", channels, device.name);
    size_t up = conversion.to;
    while (conversion.from > up * steepest * 5 / 4) {
        source = stage_open(program, source, conversion, 1, steepest, room);
        up *= steepest;
        conversion.mixes = false;
    }
    return stage_open(program, source, conversion, up, conversion.from, room);
}
