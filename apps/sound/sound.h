// Sound in files: what libsndfile knows, raw radio samples, and .npy arrays with a row for each
// frame.
#pragma once

#include "files/output.h"
#include "sound/stream.h"

#include <stdbool.h>

struct sound {
    size_t rate;   // 0 for an array or raw samples, which do not say
    size_t frames; // SIZE_MAX if the file does not say
    int format;    // libsndfile's; an array counts as floats
    bool is_complex;
    bool is_flat; // as an array, it has one axis
};

// A reader fails at a damaged or truncated file, and at a sample that is not a finite float.
struct source {
    struct stream stream;
    struct sound sound;
    size_t position;
    bool ended;
};
// Samples run from -1 to 1, except that an array's are as they are.
struct source *source_open(const char *path);

// Makes an array of int16 run from -1 to 1 too, as it would in a sound file.
void source_scale_integers(struct source *source);

// Takes the channels as pairs of I and Q, or fails.
void source_pair_channels(struct source *source);

// The writer keeps the sample format where the extension allows. `frames` is an estimate.
struct sink;
struct output *sink_create(const char *path);
struct sink *sink_open(struct output *output, struct sound sound, size_t channels);
void sink_write(struct sink *sink, const float *samples, size_t frames);
void sink_close(struct sink *sink);
