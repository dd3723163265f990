// Holds the length in a sound file's header against the file. libsndfile takes a file that was cut
// short for a shorter recording, and stops at a length that a killed recorder never brought up to
// date.
#pragma once

#include "files/input.h"

#include <sndfile.h>

// Fails if the file is truncated. If more samples follow than the header announces, this says so,
// closes `sound`, and returns one that reads them all, with their count in `info`.
SNDFILE *header_verify(SNDFILE *sound, SF_INFO *info, struct input *input);
