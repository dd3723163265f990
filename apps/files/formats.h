// The picture formats of one page, behind picture_reader.h and picture_writer.h. Writers take U8
// and U16.
#pragma once

#include "files/input.h"
#include "files/output.h"
#include "files/picture.h"

// A reader fills `icc` if the file has a colour profile.
struct array read_png(struct input *input, struct icc *icc);
struct array read_jpeg(struct input *input, struct icc *icc);
struct array read_pnm(struct input *input);
struct array read_bmp(struct input *input);

void write_png(struct output *output, const struct array *picture, struct icc icc);
// The picture is U8, and gray or RGB.
void write_jpeg(struct output *output, const struct array *picture, struct icc icc, int quality);
void write_pnm(struct output *output, const struct array *picture);

// Reads rows of 8-bit pixels that start `stride` bytes apart. The last may lack its padding.
void read_padded_rows(struct input *input, struct array *picture, size_t stride, bool bottom_up);
