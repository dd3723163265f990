// The value that stands for white. For 8 and 16 bits it is the largest; floats and wider integers
// do not say, and run to 1, to 255 or to 65535 by their maker's habit.
#pragma once

#include "common/options.h"
#include "files/picture_reader.h"

struct white {
    double given; // by --white, or 0
    double found; // from the values, once that was needed
};

struct setting white_setting(struct white *white);

// The white of a page of `reader`. If the values must tell, those of all pages are looked at, and a
// note gives the verdict unless it is the usual one.
double white_of(struct white *white, const struct picture_reader *reader,
                const struct array *picture);
