// Long signals, cut into rows and transformed a block at a time, in memory that does not depend on
// their length.
#pragma once

#include "fft/transform.h"
#include "sound/stream.h"

struct recording {
    const char *path;
    struct stream *stream;
    size_t frames, signals; // a signal is one channel, or two if it is complex
    bool is_complex;
    size_t rate;         // 0 if the file does not say
    size_t chirp_period; // the frames after which a chirp starts again
};

// Sound, or raw radio samples. With `is_paired`, the channels are I and Q.
struct recording recording_open(const char *path, bool is_paired);

// The rows of an F32 array, one after another. The array must outlive the recording.
struct recording recording_of_array(const struct array *array, const char *path);

struct framing {
    size_t hop;          // from one row's start to the next one's, at most the length
    const float *window; // a weight for each point, or NULL
};

// The rows that are whole. The recording has at least one.
size_t recording_rows(const struct recording *recording, size_t length, size_t hop);

// Takes a block of results. Its axes are signals, rows from number `first` on, and points.
typedef void take_rows(void *context, const struct array *block, size_t first);

// Does `job` to each row, and closes the recording's stream.
void recording_transform(struct recording *recording, struct transform job, struct framing framing,
                         take_rows *take, void *context);
