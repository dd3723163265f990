// Pictures into files, a page at a time. Only TIFF files and arrays hold several.
#pragma once

#include "common/options.h"
#include "files/output.h"
#include "files/picture.h"

// --depth, --quality and --compression, which every writer follows.
extern const struct setting picture_settings[];

// How the values of a page become those of a file.
struct tones {
    double white;       // in a file of integers, the value that becomes the largest
    enum type depth;    // of those integers, U8 or U16, unless --depth says otherwise
    bool prefers_float; // a TIFF file gets floats, unless --depth says otherwise
    struct icc icc;     // it is written if it suits the page's channels
};

// Fails unless a picture can be written under that name.
struct picture_writer;
struct picture_writer *picture_writer_open(const char *path);

// Fails unless the file can hold a stack of that many pages. An array gets an axis for them.
void picture_writer_expect_stack(struct picture_writer *writer, size_t pages);

bool picture_writer_is_array(const struct picture_writer *writer);

// Whether the file gets floating-point values as they are, so that white does not matter.
bool picture_writer_keeps_values(const struct picture_writer *writer, bool prefers_float);

// Converts the picture, writes it and frees it.
void picture_writer_add(struct picture_writer *writer, struct array *picture, struct tones tones);

// Says so if the file's integers could not show the values. `outputs_commit` must follow.
void picture_writer_close(struct picture_writer *writer);
