// Pictures in files, a page at a time, so that a stack need not fit in memory.
#pragma once

#include "files/picture.h"

// With AS_SLICES, the file holds measurements. Then an array of three axes whose last is too long
// for channels is a stack, and so is a folder of numbered files.
enum purpose { AS_PICTURES, AS_SLICES };

struct picture_reader {
    const char *path;
    size_t pages;
    bool is_stack;  // it has several pages, or is an array with an axis for them
    struct icc icc; // of the page that was read last
};

// An output must be open, for the sake of scratch.h.
struct picture_reader *picture_reader_open(const char *path, enum purpose purpose);

// Only arrays and TIFF files give other types than U8 and U16.
struct array picture_reader_read(struct picture_reader *reader, size_t page);
void picture_reader_close(struct picture_reader *reader);

// The first page of a file.
struct array picture_read(const char *path);

// Whether the page that was read has integers of which the largest stands for white. Those of an
// array are plain numbers.
bool picture_reader_is_scaled(const struct picture_reader *reader, const struct array *picture);
