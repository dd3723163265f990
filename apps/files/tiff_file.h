// TIFF and BigTIFF files, a page at a time. Every fault ends the program with the file's name and
// the cause.
#pragma once

#include "files/output.h"
#include "files/picture.h"

// Thumbnails and masks are not pages. With `as_slices` the file holds measurements: planes that are
// stored apart count as pages, and ImageJ's colour table is only a way to show them.
struct tiff_reader;
struct tiff_reader *tiff_open(const char *path, bool as_slices, size_t *pages);
// Fills `icc` if the page has a colour profile.
struct array tiff_read(struct tiff_reader *reader, size_t page, struct icc *icc);
void tiff_close(struct tiff_reader *reader);

enum compression { UNCOMPRESSED = 1, DEFLATE, LZW };

// `bytes` is what all pages take without compression. A `compression` of 0 suits each page's type,
// which is U8, U16 or F32.
struct tiff_writer;
struct tiff_writer *tiff_create(struct output *output, double bytes, int compression);
void tiff_write(struct tiff_writer *writer, const struct array *picture, struct icc icc);
void tiff_finish(struct tiff_writer *writer);
