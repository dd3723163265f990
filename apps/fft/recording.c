#include "fft/recording.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "common/timing.h"
#include "files/range.h"
#include "sound/sound.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A block has about this many points, or one row of each signal if that is more.
enum { BLOCK_POINTS = 1 << 18 };

// Only decoding tells the length of an MP3 file, or of a FLAC file that was never finished.
static size_t count_frames(const char *path)
{
    struct source *source = source_open(path);
    const size_t block = divide_up(BLOCK_POINTS, source->stream.channels);
    float *samples = allocate(block * source->stream.channels, sizeof *samples);
    while (!source->ended)
        source->stream.read(&source->stream, samples, block);
    const size_t frames = source->position;
    free(samples);
    source->stream.close(&source->stream);
    return frames;
}

struct recording recording_open(const char *path, bool is_paired)
{
    struct source *source = source_open(path);
    if (is_paired)
        source_pair_channels(source);
    const struct sound sound = source->sound;
    return (struct recording){path,
                              &source->stream,
                              .frames =
                                  sound.frames == SIZE_MAX ? count_frames(path) : sound.frames,
                              .signals = source->stream.channels >> sound.is_complex,
                              .is_complex = sound.is_complex,
                              .rate = sound.rate,
                              .chirp_period = SIZE_MAX};
}

struct array_stream {
    struct stream stream;
    const float *next, *end;
};

static size_t array_read(struct stream *stream, float *samples, size_t frames)
{
    struct array_stream *array = (struct array_stream *)stream;
    const size_t count = smaller(frames * stream->channels, (size_t)(array->end - array->next));
    memcpy(samples, array->next, count * sizeof *samples);
    array->next += count;
    return count / stream->channels;
}

static void array_close(struct stream *stream)
{
    free(stream);
}

struct recording recording_of_array(const struct array *array, const char *path)
{
    struct array_stream *made = allocate(1, sizeof *made);
    *made = (struct array_stream){{1 + array->is_complex, array_read, array_close},
                                  array->data,
                                  array_at(array, array_values(array))};
    return (struct recording){
        path, &made->stream,     array_elements(array),
        1,    array->is_complex, .chirp_period = array->shape[array->rank - 1]};
}

size_t recording_rows(const struct recording *recording, size_t length, size_t hop)
{
    return (recording->frames - length) / hop + 1;
}

// The frames under the rows of one block, as a complex point for each signal.
struct span {
    const struct recording *recording;
    float *points;
    size_t start, frames; // what it holds
    // Half the chirp's rate, in 2^-128 turns. Whole turns drop out as a product overflows, so the
    // phase is exact however long the recording is.
    unsigned __int128 half_rate;
};

// The transform's own chirp follows rows that do not overlap, and counts in 32 bits.
static void take_out_chirp(const struct span *span, size_t first, size_t end)
{
    const size_t signals = span->recording->signals;
    for (size_t frame = first; frame < end; frame++) {
        const size_t n = (span->start + frame) % span->recording->chirp_period;
        const float angle = (float)(-M_PI * 0x1p-31 * (int32_t)(span->half_rate * n * n >> 96));
        const float cosine = cosf(angle), sine = sinf(angle);
        float *point = span->points + 2 * frame * signals;
        for (size_t signal = 0; signal < signals; signal++, point += 2) {
            const float real = point[0];
            point[0] = real * cosine - point[1] * sine;
            point[1] = real * sine + point[1] * cosine;
        }
    }
}

// `start` is not past the end of what the span holds.
static void span_move(struct span *span, size_t start, size_t frames)
{
    const struct recording *recording = span->recording;
    const size_t values = 2 * recording->signals, kept = span->start + span->frames - start;
    memmove(span->points, span->points + (start - span->start) * values,
            kept * values * sizeof(float));
    span->start = start;
    span->frames = frames;
    float *fresh = span->points + kept * values;
    if (recording->stream->read(recording->stream, fresh, frames - kept) < frames - kept)
        fail("%s: the file became shorter while it was read", recording->path);
    for (size_t i = recording->is_complex ? 0 : (frames - kept) * recording->signals; i--;) {
        fresh[2 * i] = fresh[i];
        fresh[2 * i + 1] = 0;
    }
    if (span->half_rate)
        take_out_chirp(span, kept, frames);
}

static void copy_rows(const struct span *span, struct framing framing, struct array *block)
{
    const size_t signals = block->shape[0], rows = block->shape[1], length = block->shape[2];
    float *to = block->data;
    for (size_t signal = 0; signal < signals; signal++)
        for (size_t row = 0; row < rows; row++) {
            const float *from = span->points + 2 * (row * framing.hop * signals + signal);
            for (size_t i = 0; i < length; i++, from += 2 * signals) {
                const float weight = framing.window ? framing.window[i] : 1;
                *to++ = weight * from[0];
                *to++ = weight * from[1];
            }
        }
}

void recording_transform(struct recording *recording, struct transform job, struct framing framing,
                         take_rows *take, void *context)
{
    const size_t signals = recording->signals, length = job.length;
    const size_t rows = recording_rows(recording, length, framing.hop);
    const size_t most = smaller(rows, divide_up(BLOCK_POINTS, signals * length));
    struct array in = {F32, true, .rank = 3, .shape = {signals, most, length}};
    array_allocate(&in);
    struct array out = array_like(&in, F32, !job.power);
    struct span span = {recording, allocate(array_values(&in), sizeof(float)),
                        .half_rate =
                            (unsigned __int128)(__int128)ldexpl(fmodl(job.chirp / 2, 1), 126) << 2};
    job.chirp = 0;
    job.chirp_period = length;
    struct plan *plan = plan_make(&job, signals * most);

    timing_expect_parts(divide_up(rows, most));
    for (size_t first = 0; first < rows; first += most) {
        const size_t count = in.shape[1] = out.shape[1] = smaller(most, rows - first);
        span_move(&span, first * framing.hop, (count - 1) * framing.hop + length);
        copy_rows(&span, framing, &in);
        while (another_round()) {
            plan_run(plan, in.data, out.data, signals * count);
            progress_add(1);
        }
        array_require_no_overflow(&out, recording->path);
        take(context, &out, first);
    }

    plan_release(plan);
    free(span.points);
    array_free(&out);
    array_free(&in);
    recording->stream->close(recording->stream);
}
