// Finds the column of a sinogram onto which the axis of rotation falls.
#pragma once

#include "files/picture.h"

// The angles are `step` half turns apart. Fails, naming `path`, if the sinogram does not tell.
double axis_find(const struct array *sinogram, double step, const char *path);
