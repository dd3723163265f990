// Parallel-beam tomography in scikit-image's geometry: the axis goes through the picture's pixel
// `side / 2`, and a sinogram has a row for each angle. Pictures and sinograms are gray F32.
#pragma once

#include "files/picture.h"

enum filter { RAM_LAK = 1, SHEPP_LOGAN, COSINE };

struct array phantom_make(size_t side);

struct geometry {
    size_t angles, rays; // a sinogram's rows and columns
    double step;         // from one angle to the next, in half turns; the first is 0
    double axis;         // the column onto which it falls
};

// Each is made once for all slices of a stack. With `images`, the device's hardware interpolates.

// The picture is square, and as wide as the sinogram.
struct projector *projector_make(struct geometry geometry, bool images);
void project(struct projector *projector, const struct array *picture, struct array *sinogram);
void projector_release(struct projector *projector);

// A picture that is as wide as the sinogram is 0 outside its inscribed circle. The sinogram's rows
// may be scaled in place.
struct reconstructor *reconstructor_make(struct geometry geometry, size_t side, int filter,
                                         bool images);
void reconstruct(struct reconstructor *machine, struct array *sinogram, struct array *picture);
void reconstructor_release(struct reconstructor *machine);
