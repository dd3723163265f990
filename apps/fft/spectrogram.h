// A picture of a recording's power: frequency runs to the right, and time downwards.
#pragma once

#include "fft/recording.h"
#include "files/picture_writer.h"

struct spectrogram {
    size_t most_rows, most_columns;
    double rate;     // of the samples, or 0 if it is not known
    double decibels; // from black to white, or 0 to go by the noise
    bool overlaps;   // a row of the transform may start anywhere
};

// A note gives the picture's scales. This closes the recording's stream.
void spectrogram_draw(struct spectrogram wishes, struct recording *recording, struct transform job,
                      struct picture_writer *writer);
