// Decoding the page at which libtiff stands.
#pragma once

#include "files/picture.h"

#include <tiffio.h>

struct tiff_request {
    const char *path;
    bool ignores_palette;
    bool is_one_plane; // only sample number `plane` is wanted, as gray
    size_t plane;
    // In a stack with one directory for all its pages, the page's place after the first.
    size_t pages_after;
};

struct array tiff_decode(TIFF *tiff, struct tiff_request request);

// A tag of type SHORT: its value, its default, or else `fallback`.
unsigned tiff_short(TIFF *tiff, uint32_t tag, uint16_t fallback);
