// From a detector's counts to the attenuation along each ray: -log((counts - dark) / (flat -
// dark)).
#pragma once

#include "tomography/slices.h"

// Each of `flat` and `dark` is a number, or a file of frames, which are averaged.
struct calibration *calibration_read(const char *flat, const char *dark, const struct slices *scan);

// A value that has no logarithm, or is from a dead pixel, is interpolated along its row.
void counts_to_attenuation(struct calibration *calibration, struct array *sinogram, size_t slice);

// Says how much was interpolated. Takes NULL too.
void calibration_close(struct calibration *calibration);
