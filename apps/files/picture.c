#include "files/picture.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/input.h"

#include <string.h>

#define MOST_PIXELS ((double)(1 << 28))

enum picture_format picture_format_of(const char *path)
{
    static const struct {
        const char *extension;
        enum picture_format format;
    } known[] = {{"npy", NPY},   {"png", PNG},       {"jpg", JPEG},       {"jpeg", JPEG},
                 {"jfif", JPEG}, {"tif", TIFF_FILE}, {"tiff", TIFF_FILE}, {"pgm", PGM},
                 {"ppm", PPM},   {"pnm", PNM},       {"bmp", BMP}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (has_extension(path, known[i].extension))
            return known[i].format;
    return 0;
}

struct icc icc_copy(const void *data, size_t bytes)
{
    return (struct icc){memcpy(allocate(bytes, 1), data, bytes), bytes};
}

double type_white(enum type type)
{
    return type == U8 ? UINT8_MAX : type == U16 ? UINT16_MAX : 1;
}

void picture_require_size(const char *path, size_t rows, size_t columns)
{
    if (!rows || !columns)
        fail("%s: the picture is empty: %zux%zu pixels", path, columns, rows);
    if ((double)rows * (double)columns > MOST_PIXELS)
        fail("%s: the picture is too large: %zux%zu pixels, and the limit is %.0f in all", path,
             columns, rows, MOST_PIXELS);
}

struct array picture_make(const char *path, enum type type, size_t rows, size_t columns,
                          size_t channels)
{
    picture_require_size(path, rows, columns);
    struct array picture = {type, .is_whole = type < F32, .rank = 3,
                            .shape = {rows, columns, channels}};
    array_allocate(&picture);
    return picture;
}

double picture_luma(const struct array *picture, size_t pixel)
{
    const size_t at = pixel * picture->shape[CHANNELS];
    if (picture->shape[CHANNELS] < 3)
        return array_get(picture, at);
    return (299 * array_get(picture, at) + 587 * array_get(picture, at + 1) +
            114 * array_get(picture, at + 2)) /
           1000;
}

void picture_set_channels(struct array *picture, size_t channels)
{
    const size_t had = picture->shape[CHANNELS];
    if (had == channels)
        return;
    struct array made = *picture;
    made.shape[CHANNELS] = channels;
    array_allocate(&made);
    for (size_t pixel = 0; pixel < made.shape[ROWS] * made.shape[COLUMNS]; pixel++)
        for (size_t c = 0; c < channels; c++)
            array_set(&made, pixel * channels + c,
                      channels == 3 && had > 3 ? array_get(picture, pixel * had + c)
                                               : picture_luma(picture, pixel));
    array_free(picture);
    *picture = made;
}

void *picture_row(const struct array *picture, size_t row)
{
    return array_at(picture, row * picture->shape[COLUMNS] * picture->shape[CHANNELS]);
}

void picture_turn_upright(struct array *picture, int orientation)
{
    // Whether the stored rows are the picture's columns, and whether the stored rows and the stored
    // columns run backwards.
    static const struct {
        bool transposed, rows_back, columns_back;
    } ways[] = {[2] = {0, 0, 1}, [3] = {0, 1, 1}, [4] = {0, 1, 0}, [5] = {1, 0, 0},
                [6] = {1, 1, 0}, [7] = {1, 1, 1}, [8] = {1, 0, 1}};
    if (orientation < 2 || orientation > 8)
        return;
    const size_t rows = picture->shape[ROWS], columns = picture->shape[COLUMNS];
    const size_t size = picture->shape[CHANNELS] * type_size(picture->type);
    const bool transposed = ways[orientation].transposed;
    struct array made = array_like(picture, picture->type, false);
    made.shape[ROWS] = transposed ? columns : rows;
    made.shape[COLUMNS] = transposed ? rows : columns;
    const char *from = picture->data;
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++, from += size) {
            const size_t y = ways[orientation].rows_back ? rows - 1 - row : row;
            const size_t x = ways[orientation].columns_back ? columns - 1 - column : column;
            memcpy((char *)made.data + (transposed ? x * rows + y : y * columns + x) * size, from,
                   size);
        }
    array_free(picture);
    *picture = made;
}
