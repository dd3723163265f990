#include "files/picture_writer.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/formats.h"
#include "files/npy.h"
#include "files/range.h"
#include "files/tiff_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EIGHT_BITS = 1, SIXTEEN_BITS, FLOAT_BITS };

static int depth, compression;
static size_t quality = 95;

const struct setting picture_settings[] = {
    {"depth", "8|16|32", "bits in the picture file that is written; 32 is for floats in TIFF",
     .choice = &depth},
    {"quality", "Q", "of a JPEG file, from 1 to 100 (default: 95)", .whole = &quality, .least = 1,
     .most = 100},
    {"compression", "none|deflate|lzw", "of a TIFF file (default: deflate, and none for floats)",
     .choice = &compression},
    {0},
};

struct picture_writer {
    struct output *output;
    enum picture_format format;
    size_t stack_pages, written; // the first is 0 for a single picture
    struct tiff_writer *tiff;
    struct array first; // of an array, without data

    // Of the floating-point values that became integers:
    size_t values, clipped, not_numbers;
    double brightest, white, levels;
};

struct picture_writer *picture_writer_open(const char *path)
{
    const enum picture_format format = picture_format_of(path);
    if (!format || format == BMP)
        misuse(
            "%s: the name of a picture to write must end in .png, .jpg, .tif, .pgm, .ppm or .npy",
            path);
    if (depth == FLOAT_BITS && format != TIFF_FILE && format != NPY)
        misuse("%s: only .tif and .npy files hold --depth=32", path);
    if (depth == SIXTEEN_BITS && format == JPEG)
        misuse("%s: a JPEG file has 8 bits; .png and .tif hold --depth=16", path);
    struct picture_writer *writer = allocate(1, sizeof *writer);
    *writer = (struct picture_writer){output_open(path), .format = format};
    return writer;
}

void picture_writer_expect_stack(struct picture_writer *writer, size_t pages)
{
    if (pages > 1 && writer->format != TIFF_FILE && writer->format != NPY)
        fail("%s: the result has %zu pages, and only .tif and .npy files hold more than one",
             writer->output->path, pages);
    writer->stack_pages = pages;
}

bool picture_writer_is_array(const struct picture_writer *writer)
{
    return writer->format == NPY;
}

bool picture_writer_keeps_values(const struct picture_writer *writer, bool prefers_float)
{
    return writer->format == NPY ||
           (writer->format == TIFF_FILE && (depth ? depth == FLOAT_BITS : prefers_float));
}

static void add_to_array(struct picture_writer *writer, struct array *picture)
{
    if (!writer->written) {
        writer->first = *picture;
        writer->first.type = picture->type == F64 ? F64 : F32;
        struct array whole = writer->first;
        whole.rank -= whole.shape[CHANNELS] == 1;
        if (writer->stack_pages) {
            memcpy(whole.shape + 1, picture->shape, (size_t)whole.rank++ * sizeof *whole.shape);
            whole.shape[0] = writer->stack_pages;
        }
        npy_write_header(writer->output, &whole);
    }
    if (memcmp(picture->shape, writer->first.shape, 3 * sizeof *picture->shape) != 0)
        fail("%s: page %zu has the shape %s, and the first %s; only .tif holds pages that differ",
             writer->output->path, writer->written + 1, array_shape_text(picture),
             array_shape_text(&writer->first));
    array_convert_checked(picture, writer->first.type, 1, writer->output->path);
    output_write(writer->output, picture->data, array_values(picture) * type_size(picture->type));
}

static void convert_to_integers(struct picture_writer *writer, struct array *picture,
                                struct tones tones)
{
    const enum type type = writer->format == JPEG || depth == EIGHT_BITS ? U8
                           : depth == SIXTEEN_BITS                       ? U16
                                                                         : tones.depth;
    const size_t count = picture->type >= F32 ? array_values(picture) : 0;
    for (size_t i = 0; i < count; i++) {
        const double value = array_get(picture, i);
        writer->clipped += fabs(value - tones.white / 2) > tones.white;
        writer->not_numbers += isnan(value) != 0;
        writer->brightest = value > writer->brightest ? value : writer->brightest;
    }
    writer->values += count;
    writer->white = tones.white;
    writer->levels = type_white(type);
    array_convert(picture, type, type_white(type) / tones.white);
}

// A profile names its colour space at byte 16.
static struct icc if_suitable(struct icc icc, const struct array *picture)
{
    const char *space = picture->shape[CHANNELS] < 3 ? "GRAY" : "RGB ";
    return icc.bytes >= 20 && !memcmp((char *)icc.data + 16, space, 4) ? icc : (struct icc){0};
}

static void add_to_picture_file(struct picture_writer *writer, struct array *picture,
                                struct icc icc)
{
    const bool has_colour = picture->shape[CHANNELS] > 2;
    icc = if_suitable(icc, picture);
    if (writer->format == TIFF_FILE) {
        const size_t bytes = array_values(picture) * type_size(picture->type);
        if (!writer->tiff)
            writer->tiff =
                tiff_create(writer->output, (double)bytes * (double)larger(writer->stack_pages, 1),
                            compression);
        tiff_write(writer->tiff, picture, icc);
    } else if (writer->format == PNG) {
        write_png(writer->output, picture, icc);
    } else if (writer->format == JPEG) {
        picture_set_channels(picture, has_colour ? 3 : 1);
        write_jpeg(writer->output, picture, icc, (int)quality);
    } else {
        const bool in_colour = writer->format == PPM || (writer->format == PNM && has_colour);
        picture_set_channels(picture, in_colour ? 3 : 1);
        write_pnm(writer->output, picture);
    }
}

void picture_writer_add(struct picture_writer *writer, struct array *picture, struct tones tones)
{
    if (writer->format == NPY) {
        add_to_array(writer, picture);
    } else {
        // Viewers take 1 for the white of floats.
        if (picture_writer_keeps_values(writer, tones.prefers_float))
            array_convert_checked(picture, F32, picture->type < F32 ? 1 / tones.white : 1,
                                  writer->output->path);
        else
            convert_to_integers(writer, picture, tones);
        add_to_picture_file(writer, picture, tones.icc);
    }
    writer->written++;
    array_free(picture);
}

static void note_lost_values(const struct picture_writer *writer)
{
    enum { FEWEST_LEVELS = 8 };
    const char *path = writer->output->path;
    if (writer->clipped > writer->values / 100)
        note("%s: %.0f%% of the values lie far outside 0 to %g, and are clipped; .npy keeps them",
             path, 100 * (double)writer->clipped / (double)writer->values, writer->white);
    else if (writer->brightest > 0 &&
             writer->brightest / writer->white * writer->levels < FEWEST_LEVELS)
        note("%s is almost black: values reach only %.3g, and white is %g; --white sets another",
             path, writer->brightest, writer->white);
    if (writer->not_numbers)
        note("%s: %zu values are NaN, and become black", path, writer->not_numbers);
}

void picture_writer_close(struct picture_writer *writer)
{
    if (writer->tiff)
        tiff_finish(writer->tiff);
    note_lost_values(writer);
    free(writer);
}
