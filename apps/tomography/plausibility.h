// Any array can be reconstructed into something. This tells the usual ways in which one is not the
// sinogram that it is taken for.
#pragma once

#include "tomography/slices.h"

// `is_logarithm` says that the values were made from counts already.
void note_if_implausible(const struct array *sinogram, const struct slices *slices,
                         bool is_logarithm);
