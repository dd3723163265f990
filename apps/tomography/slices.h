// The slices of a scan, read one at a time: one picture or sinogram, or a stack of them.
#pragma once

#include "files/picture_reader.h"

enum { LARGEST_SIDE = 8192, MOST_PROJECTIONS = 32768 };

// What a page of the file is. A projection is one angle's row of every slice's sinogram.
enum page_kind { PICTURES, SINOGRAMS, PROJECTIONS };

struct slices {
    const char *path;
    enum page_kind kind;
    size_t count, rows, columns;
    bool is_stack;
};

struct slices *slices_open(const char *path, enum page_kind kind);

// As gray F32. The white of a picture file of 8 or 16 bits becomes `white`, unless that is
// AS_STORED. Other values are kept.
#define AS_STORED 0
struct array slices_read(struct slices *slices, size_t index, double white);
void slices_close(struct slices *slices);
