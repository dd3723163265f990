// How sound files store their samples, in libsndfile's terms.
#pragma once

#include <stdbool.h>

// The bits of an integer format, or 0 for any other.
int integer_bits(int format);

// The bytes of one sample, or 0 for a coding that works in blocks.
int sample_bytes(int format);

// The format of raw radio samples with this extension, or 0. Such a file has no header, and holds I
// and Q in turn.
int radio_format(const char *path);

// A .cu8 sample is (x - 127.5) / 127.5, where libsndfile takes a byte for (x - 128) / 128.
bool is_cu8(int format);

static inline float cu8_from_library(float sample)
{
    return (128 * sample + 0.5f) / 127.5f;
}

static inline double cu8_to_library(float sample)
{
    return (127.5 * sample - 0.5) / 128;
}
