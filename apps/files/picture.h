// A picture is an array of rows, columns and channels: gray, gray and alpha, RGB or RGBA.
#pragma once

#include "files/array.h"

enum { ROWS, COLUMNS, CHANNELS };
enum { MOST_CHANNELS = 4 };

// By the extension, in either case; 0 if it is no picture's.
enum picture_format { NPY = 1, PNG, JPEG, TIFF_FILE, PGM, PPM, PNM, BMP };
enum picture_format picture_format_of(const char *path);

// An ICC colour profile, which is passed from file to file unread.
struct icc {
    void *data;
    size_t bytes;
};
struct icc icc_copy(const void *data, size_t bytes);

// 255 for U8, 65535 for U16, and otherwise 1.
double type_white(enum type type);

// Fails, naming `path`, at a size that is empty or past the limit.
void picture_require_size(const char *path, size_t rows, size_t columns);

// A picture of zeros, if its size passes.
struct array picture_make(const char *path, enum type type, size_t rows, size_t columns,
                          size_t channels);

// Makes the channels gray (1) or RGB (3), without alpha. Gray is made from colour by luma.
void picture_set_channels(struct array *picture, size_t channels);

// The gray of a pixel, by the weights of BT.601.
double picture_luma(const struct array *picture, size_t pixel);

void *picture_row(const struct array *picture, size_t row);

// Undoes an orientation of Exif and TIFF, from 1 to 8. Any other number changes nothing.
void picture_turn_upright(struct array *picture, int orientation);
