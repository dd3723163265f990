// Frames that are read in order: from a file, or from a stage that reads another stream.
#pragma once

#include <stddef.h>

struct stream {
    size_t channels;
    // Gives `frames` frames of interleaved samples, or fewer at the end.
    size_t (*read)(struct stream *stream, float *samples, size_t frames);
    void (*close)(struct stream *stream);
};
