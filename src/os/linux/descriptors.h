/* What the sources for Linux share. */
#pragma once
#include "os/file.h"

/* Makes a stream of a new descriptor, which may be -1: see the standard streams in os/file.h. */
int stream_of(int descriptor);

/* Gives the stream; or closes it and gives -1, if a step has failed. */
static inline int kept_if(bool is_done, int stream)
{
    if (!is_done)
        os_close(stream);
    return is_done ? stream : -1;
}
