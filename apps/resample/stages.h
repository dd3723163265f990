// Changing the rate of a stream on the device, a block at a time.
#pragma once

#include "sound/stream.h"

#include <CL/cl.h>
#include <stdbool.h>

struct conversion {
    size_t from, to; // the rates
    bool mixes;
    bool paired; // the source's channels are I and Q
    double mix;  // in Hz
};

// Output frame n lies at the time of input frame n * from / to. The new stream never ends: it takes
// the source to go on in silence. Closing it closes the source.
struct stream *stages_open(cl_program program, struct stream *source, struct conversion conversion);
