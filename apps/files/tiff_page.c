#include "files/tiff_page.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/encoding.h"
#include "files/input.h"

#include <stdlib.h>
#include <string.h>

// A page is cut into blocks, which are strips or tiles. A block has all samples of its pixels, or
// one if the planes are stored apart. Each of its rows starts at a whole byte.
struct layout {
    uint32_t rows, columns, block_rows, block_columns;
    size_t samples, block_samples, bits;
    struct encoding encoding;
};

unsigned tiff_short(TIFF *tiff, uint32_t tag, uint16_t fallback)
{
    TIFFGetFieldDefaulted(tiff, tag, &fallback);
    return fallback;
}

static struct layout read_layout(TIFF *tiff, const char *path)
{
    struct layout layout = {.samples = tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                            .bits = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1)};
    uint32_t depth = 1;
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &layout.rows);
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &layout.columns);
    TIFFGetField(tiff, TIFFTAG_IMAGEDEPTH, &depth);
    picture_require_size(path, layout.rows, layout.columns);
    if (depth > 1)
        fail("%s: one page holds a volume of %u slices; save a page for each", path, depth);
    layout.block_columns = layout.columns;
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout.block_columns);
    TIFFGetFieldDefaulted(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                          &layout.block_rows);
    const bool is_planar = tiff_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    layout.block_samples = is_planar ? 1 : layout.samples;

    const unsigned format = tiff_short(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    if (format > SAMPLEFORMAT_VOID)
        fail("%s: a picture cannot hold complex numbers", path);
    const char kind = (char)(format == SAMPLEFORMAT_IEEEFP ? 'f'
                             : format == SAMPLEFORMAT_INT  ? 'i'
                                                           : 'u');
    const size_t bits = layout.bits;
    if (bits != 16 && bits != 32 && bits != 64 && !(kind == 'u' && bits < 16) &&
        !(kind == 'i' && bits == 8))
        fail("%s: samples of %zu bits of this kind are not read; save it with 8, 16 or 32", path,
             bits);
    layout.encoding = (struct encoding){kind, divide_up(bits, 8), false};
    return layout;
}

// Samples that are not whole bytes are packed, highest bit first. They are scaled up to fill a
// type.
static double sample_at(const struct layout *layout, const unsigned char *row, size_t place)
{
    const size_t bits = layout->bits;
    if (bits % 8 == 0)
        return encoding_decode(layout->encoding, row + place * (bits / 8));
    unsigned value = 0;
    for (size_t bit = place * bits; bit < (place + 1) * bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value * type_white(encoding_type(layout->encoding)) / ((1 << bits) - 1);
}

// The block's first sample is that of `channel`, at row `top` and column `left` of the picture.
static void copy_block(const struct layout *layout, const unsigned char *block,
                       struct array *picture, size_t top, size_t left, size_t channel)
{
    const size_t channels = picture->shape[CHANNELS], samples = layout->block_samples;
    const size_t row_bytes = divide_up(layout->block_columns * samples * layout->bits, 8);
    const size_t columns = smaller(layout->block_columns, layout->columns - left);
    const bool is_plain = samples == channels && layout->bits % 8 == 0 &&
                          encoding_is(layout->encoding, picture->type);
    for (size_t row = top; row < smaller(top + layout->block_rows, layout->rows); row++) {
        const unsigned char *from = block + (row - top) * row_bytes;
        const size_t to = (row * layout->columns + left) * channels + channel;
        if (is_plain) {
            memcpy(array_at(picture, to), from, columns * channels * type_size(picture->type));
            continue;
        }
        for (size_t x = 0; x < columns; x++)
            for (size_t c = 0; c < smaller(samples, channels); c++)
                array_set(picture, to + x * channels + c, sample_at(layout, from, x * samples + c));
    }
}

static void read_blocks(TIFF *tiff, const struct layout *layout, struct array *picture,
                        size_t first_plane)
{
    const bool is_tiled = TIFFIsTiled(tiff);
    const size_t planes = layout->block_samples == 1 ? picture->shape[CHANNELS] : 1;
    unsigned char *block = allocate(is_tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff), 1);
    for (size_t channel = 0; channel < planes; channel++)
        for (size_t top = 0; top < layout->rows; top += layout->block_rows)
            for (size_t left = 0; left < layout->columns; left += layout->block_columns) {
                const uint16_t plane = first_plane + channel;
                if ((is_tiled ? TIFFReadTile(tiff, block, left, top, 0, plane)
                              : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                                     block, -1)) < 0)
                    fail("%s: the TIFF file is damaged near row %zu", TIFFFileName(tiff), top);
                copy_block(layout, block, picture, top, left, channel);
            }
    free(block);
}

// Such pages follow the first without gaps or compression, and libtiff does not know of them.
static void read_unlisted(TIFF *tiff, struct layout layout, struct array *picture,
                          struct tiff_request request)
{
    const size_t bytes = layout.rows * TIFFScanlineSize64(tiff);
    struct input input = input_open(request.path);
    input_seek(&input, TIFFGetStrileOffset(tiff, 0) + request.pages_after * bytes);
    unsigned char *block = allocate(bytes, 1);
    input_read(&input, block, bytes);
    input_close(&input);
    layout.block_rows = layout.rows;
    layout.encoding.is_swapped = TIFFIsBigEndian(tiff);
    copy_block(&layout, block, picture, 0, 0, 0);
    free(block);
}

// Palettes, CMYK, YCbCr and Lab, which libtiff turns into 8-bit RGB.
static struct array read_converted(TIFF *tiff, const struct layout *layout, const char *path)
{
    char cause[1024];
    if (!TIFFRGBAImageOK(tiff, cause))
        fail("%s: this kind of TIFF file is not read; save it as gray or RGB (%s)", path, cause);
    struct array picture = picture_make(path, U8, layout->rows, layout->columns, 4);
    // Asking for the file's own orientation leaves the rows as they are stored.
    if (!TIFFReadRGBAImageOriented(tiff, layout->columns, layout->rows, picture.data,
                                   (int)tiff_short(tiff, TIFFTAG_ORIENTATION, 1), true))
        fail("%s: the TIFF file is damaged", path);
    picture_set_channels(&picture, 3);
    return picture;
}

// Makes 0 black, and colours independent of alpha.
static void normalize(struct array *picture, bool is_inverted, bool is_premultiplied)
{
    const size_t channels = picture->shape[CHANNELS], colours = channels < 3 ? 1 : 3;
    const double white =
        picture->type == F64 && picture->is_whole ? UINT32_MAX : type_white(picture->type);
    for (size_t at = 0, count = array_values(picture); at < count; at += channels) {
        const double alpha = is_premultiplied ? array_get(picture, at + colours) / white : 1;
        for (size_t i = at; i < at + colours; i++) {
            const double value = alpha > 0 ? array_get(picture, i) / alpha : 0;
            array_set(picture, i, is_inverted ? white - value : value);
        }
    }
}

static struct array read_samples(TIFF *tiff, const struct layout *layout, unsigned photometric,
                                 struct tiff_request request)
{
    uint16_t extras = 0, *meanings = NULL;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    const size_t colours = photometric == PHOTOMETRIC_RGB && !request.is_one_plane ? 3 : 1;
    if (layout->samples < colours)
        fail("%s: the TIFF file is damaged: it is RGB with %zu samples in a pixel", request.path,
             layout->samples);
    const bool has_alpha = !request.is_one_plane && layout->samples > colours && extras &&
                           meanings[0] != EXTRASAMPLE_UNSPECIFIED;
    const size_t channels = colours + has_alpha;
    if (layout->samples > channels && !request.is_one_plane)
        note("%s: a pixel has %zu samples, of which only the first %zu are colour or alpha and are "
             "read",
             request.path, layout->samples, channels);

    struct array picture = picture_make(request.path, encoding_type(layout->encoding), layout->rows,
                                        layout->columns, channels);
    picture.is_whole = layout->encoding.kind != 'f';
    if (request.pages_after)
        read_unlisted(tiff, *layout, &picture, request);
    else
        read_blocks(tiff, layout, &picture, request.plane);

    const bool is_inverted = photometric == PHOTOMETRIC_MINISWHITE && layout->encoding.kind == 'u';
    const bool is_premultiplied = has_alpha && meanings[0] == EXTRASAMPLE_ASSOCALPHA;
    if (is_inverted || is_premultiplied)
        normalize(&picture, is_inverted, is_premultiplied);
    return picture;
}

struct array tiff_decode(TIFF *tiff, struct tiff_request request)
{
    const struct layout layout = read_layout(tiff, request.path);
    const unsigned compression = tiff_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!TIFFIsCODECConfigured(compression))
        fail("%s: libtiff does not know compression %u; save it with LZW, Deflate or none",
             request.path, compression);
    unsigned photometric = tiff_short(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (photometric == PHOTOMETRIC_PALETTE && request.ignores_palette)
        photometric = PHOTOMETRIC_MINISBLACK;
    struct array picture = photometric <= PHOTOMETRIC_RGB
                               ? read_samples(tiff, &layout, photometric, request)
                               : read_converted(tiff, &layout, request.path);
    picture_turn_upright(&picture, (int)tiff_short(tiff, TIFFTAG_ORIENTATION, 1));
    return picture;
}
