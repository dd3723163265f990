// libsndfile on a stream. On Windows it has a C library of its own, which knows none of our
// descriptors.
#pragma once

#include <sndfile.h>
#include <stdio.h>

struct sound_file {
    FILE *stream;
    const char *path; // for the message, if a write fails
};

// As sf_open. `file` must outlive the sound, and sf_close leaves its stream open.
SNDFILE *sound_open(struct sound_file *file, int mode, SF_INFO *info);
