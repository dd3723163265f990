// What projection and reconstruction share: batches of angles, and tiles that may be images.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>

// At most this many angles go to the device together, which bounds the work of one work-item.
enum { MOST_ANGLES = 1024 };

// How many of `rows` rows of floats fit in one tile. It is at least `least`, or the program fails.
size_t tile_rows(size_t columns, size_t rows, size_t least, bool image);

// A read-only image of floats with one channel.
cl_mem image_make(size_t columns, size_t rows);

// Writes the cosine and sine of `count` angles from `first` on, which are `step` half turns apart.
void directions_write(cl_mem buffer, size_t first, size_t count, double step);
