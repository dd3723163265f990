#include "files/tiff_file.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "common/system.h"

#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

// TIFF's offsets have 32 bits, and LZW makes noise up to half as large again. Fewer programs read
// BigTIFF, so it is only for what might not fit.
#define MOST_CLASSIC_BYTES 4.2e9
#define WORST_GROWTH 1.5

enum { STRIP_BYTES = 1 << 18 };

struct tiff_writer {
    TIFF *tiff;
    const char *path;
    int compression;
};

static int on_error(TIFF *tiff, void *path, const char *module, const char *format, va_list list)
{
    (void)tiff, (void)module;
    if (is_out_of_room())
        fail_with_errno("cannot write %s", (const char *)path);
    char message[256];
    vsnprintf(message, sizeof message, format, list);
    fail("cannot write %s: %s", (const char *)path, message);
}

struct tiff_writer *tiff_create(struct output *output, double bytes, int compression)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, output->path);
    const bool is_big = bytes * (compression == LZW ? WORST_GROWTH : 1) > MOST_CLASSIC_BYTES;
    TIFF *tiff = TIFFFdOpenExt(fileno(output->stream), output->path, is_big ? "w8" : "w", options);
    TIFFOpenOptionsFree(options);
    if (!tiff)
        fail("cannot write %s: libtiff could not start", output->path);
    struct tiff_writer *writer = allocate(1, sizeof *writer);
    *writer = (struct tiff_writer){tiff, output->path, compression};
    return writer;
}

static void describe_samples(TIFF *tiff, const struct array *picture)
{
    const int channels = (int)picture->shape[CHANNELS];
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)picture->shape[COLUMNS]);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)picture->shape[ROWS]);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)type_size(picture->type));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 picture->type == F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (channels % 2 == 0)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
}

static void set_compression(TIFF *tiff, int compression, enum type type)
{
    // Measured floats hardly shrink.
    if (compression == UNCOMPRESSED || (!compression && type == F32))
        return;
    TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                 compression == LZW ? COMPRESSION_LZW : COMPRESSION_ADOBE_DEFLATE);
    // Many readers lack the predictor for floats.
    if (type != F32)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

void tiff_write(struct tiff_writer *writer, const struct array *picture, struct icc icc)
{
    TIFF *tiff = writer->tiff;
    const size_t rows = picture->shape[ROWS];
    const size_t row_bytes = array_values(picture) / rows * type_size(picture->type);
    const size_t strip_rows = smaller(divide_up(STRIP_BYTES, row_bytes), rows);
    describe_samples(tiff, picture);
    set_compression(tiff, writer->compression, picture->type);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows);
    if (icc.bytes)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)icc.bytes, icc.data);

    // libtiff may change what it is given.
    void *strip = allocate(strip_rows, row_bytes);
    bool is_written = true;
    for (size_t top = 0; is_written && top < rows; top += strip_rows) {
        const size_t bytes = smaller(strip_rows, rows - top) * row_bytes;
        memcpy(strip, picture_row(picture, top), bytes);
        is_written = TIFFWriteEncodedStrip(tiff, top / strip_rows, strip, (tmsize_t)bytes) >= 0;
    }
    free(strip);
    if (!is_written || !TIFFWriteDirectory(tiff))
        fail_with_errno("cannot write %s", writer->path);
}

void tiff_finish(struct tiff_writer *writer)
{
    // This leaves the descriptor open, for the output to close.
    TIFFCleanup(writer->tiff);
    free(writer);
}
