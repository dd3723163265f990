#include "files/formats.h"

#include "common/messages.h"
#include "common/sizes.h"

#include <png.h>

static void on_read_error(png_structp png, const char *message)
{
    const struct input *input = png_get_error_ptr(png);
    fail("%s: the PNG file is damaged: %s", input->path, message);
}

static void on_write_error(png_structp png, const char *message)
{
    const struct output *output = png_get_error_ptr(png);
    fail("cannot write %s: %s", output->path, message);
}

// libpng warns about colour profiles and other chunks that are not used here.
static void on_warning(png_structp png, const char *message)
{
    (void)png;
    detail("libpng: %s", message);
}

static void read_bytes(png_structp png, png_bytep data, size_t bytes)
{
    input_read(png_get_io_ptr(png), data, bytes);
}

static void write_bytes(png_structp png, png_bytep data, size_t bytes)
{
    output_write(png_get_io_ptr(png), data, bytes);
}

static void flush_later(png_structp png)
{
    (void)png;
}

static png_infop start(png_structp png)
{
    png_infop info = png_create_info_struct(png);
    if (!info)
        fail("libpng could not start");
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    return info;
}

struct array read_png(struct input *input, struct icc *icc)
{
    png_byte signature[8];
    const size_t known = smaller(sizeof signature, input->size);
    input_read(input, signature, known);
    if (png_sig_cmp(signature, 0, known))
        fail("%s: it is not a PNG file", input->path);

    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, input, on_read_error, on_warning);
    png_infop info = start(png);
    png_set_read_fn(png, input, read_bytes);
    png_set_sig_bytes(png, (int)known);
    png_read_info(png, info);
    const size_t rows = png_get_image_height(png, info), columns = png_get_image_width(png, info);
    picture_require_size(input->path, rows, columns);
    png_bytep profile;
    png_uint_32 profile_bytes;
    if (png_get_iCCP(png, info, &(png_charp){0}, &(int){0}, &profile, &profile_bytes))
        *icc = icc_copy(profile, profile_bytes);

    png_set_expand(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    struct array picture = picture_make(input->path, png_get_bit_depth(png, info) == 16 ? U16 : U8,
                                        rows, columns, png_get_channels(png, info));
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < rows; row++)
            png_read_row(png, picture_row(&picture, row), NULL);
    png_read_end(png, NULL);
    png_destroy_read_struct(&png, &info, NULL);
    return picture;
}

void write_png(struct output *output, const struct array *picture, struct icc icc)
{
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, output, on_write_error, on_warning);
    png_infop info = start(png);
    png_set_write_fn(png, output, write_bytes, flush_later);
    // At its default level, compressing takes longer than most of the jobs do.
    png_set_compression_level(png, 3);
    png_set_IHDR(png, info, picture->shape[COLUMNS], picture->shape[ROWS],
                 picture->type == U16 ? 16 : 8, colours[picture->shape[CHANNELS] - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // libpng leaves out a profile in which it finds a fault.
    png_set_benign_errors(png, true);
    if (icc.bytes)
        png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, icc.data, icc.bytes);
    png_write_info(png, info);
    png_set_swap(png);
    for (size_t row = 0; row < picture->shape[ROWS]; row++)
        png_write_row(png, picture_row(picture, row));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}
