/* What the sources for Linux share. */
#pragma once

/* Makes a stream of a new descriptor, which may be -1: see the standard streams in os/file.h. */
int stream_of(int descriptor);
