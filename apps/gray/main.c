// cl-gray: a colour picture to gray.
#include "common/buffers.h"
#include "common/device.h"
#include "common/kernels.h"
#include "common/messages.h"
#include "common/options.h"
#include "common/sizes.h"
#include "common/timing.h"
#include "files/formats.h"
#include "files/picture_writer.h"
#include "files/range.h"
#include "files/white.h"

extern const char gray_source[];

static bool luma;
static size_t width, stride;
static struct white white;
static struct kernel kernels[F32 + 1];

static const char usage[] =
    "Usage: cl-gray [OPTIONS] IN OUT\n"
    "Turns a colour picture gray: (r + g + b) / 3, rounded down.\n"
    "IN is .jpg, .tif, .png, .ppm, .pgm, .bmp, .npy or, with --width, raw 24-bit RGB.\n"
    "OUT is .jpg, .tif, .png, .pgm or .npy. Each page of a TIFF file is converted.\n";

static struct array read_raw(const char *path)
{
    if (!width)
        misuse("%s: raw pixels need --width", path);
    if (!stride)
        stride = 3 * width;
    if (stride < 3 * width)
        misuse("--stride is %zu, but %zu pixels take %zu bytes", stride, width, 3 * width);
    struct input input = input_open(path);
    const size_t last = input.size % stride;
    if (last && last < 3 * width)
        fail("%s: the last row has %zu of its %zu bytes; the file is truncated, or --width or "
             "--stride is wrong",
             path, last, 3 * width);
    struct array picture = picture_make(path, U8, divide_up(input.size, stride), width, 3);
    read_padded_rows(&input, &picture, stride, false);
    input_close(&input);
    return picture;
}

// The narrowest type of a picture that holds wider integers, or else F32.
static enum type narrowest_type(const struct array *picture)
{
    double brightest = 0;
    for (size_t i = 0, count = array_values(picture); i < count; i++) {
        const double value = array_get(picture, i);
        if (value < 0 || value > UINT16_MAX)
            return F32;
        brightest = value > brightest ? value : brightest;
    }
    return brightest > UINT8_MAX ? U16 : U8;
}

static bool is_raw(const char *path)
{
    if ((width || stride) && picture_format_of(path))
        misuse("--width and --stride are for raw pixels, and %s gives its own size", path);
    return width || stride || has_extension(path, "rgb") || has_extension(path, "raw");
}

// The pages of a file may differ in type. Each type's kernel is built when it is first needed.
static struct kernel *kernel_for(enum type type)
{
    static const char *const samples[] = {[U8] = "uchar", [U16] = "ushort", [F32] = "float"};
    if (!kernels[type].handle) {
        cl_program program =
            program_build(gray_source, "-DSAMPLE=%s -DBYTES=%d -DWHOLE=%d -DLUMA=%d", samples[type],
                          type == U8, type != F32, luma);
        kernels[type] = kernel_make(program, "to_gray");
        clReleaseProgram(program);
    }
    return &kernels[type];
}

static void convert(const struct array *colour, struct array *gray)
{
    struct kernel *to_gray = kernel_for(colour->type);
    const size_t size = type_size(colour->type), pixels = array_elements(gray);
    const size_t tile = smaller(pixels, device_share(2) / (3 * size));
    cl_mem in = buffer_make(CL_MEM_READ_ONLY, 3 * tile * size);
    cl_mem out = buffer_make(CL_MEM_WRITE_ONLY, tile * size);

    while (another_round())
        for (size_t first = 0; first < pixels; first += tile) {
            const size_t count = smaller(tile, pixels - first);
            const struct work work = {divide_up(count, 16), 100, (double)count / (double)pixels};
            buffer_write(in, array_at(colour, 3 * first), 3 * count * size);
            LAUNCH(to_gray, work, VALUE(in), INT(count), VALUE(out));
            buffer_read(out, array_at(gray, first), count * size);
        }

    buffer_release(out);
    buffer_release(in);
}

static void convert_page(struct picture_reader *reader, struct array *colour,
                         struct picture_writer *writer)
{
    // The pages of a stack are not narrowed, since they would then differ in type.
    const enum type type = colour->type < F32                      ? colour->type
                           : colour->is_whole && !reader->is_stack ? narrowest_type(colour)
                                                                   : F32;
    // A TIFF file of floats gets integers scaled to 1, so of those only an array needs no white.
    const bool keeps_values =
        type == F32 ? picture_writer_keeps_values(writer, true) : picture_writer_is_array(writer);
    const double level = keeps_values ? 1 : white_of(&white, reader, colour);
    array_convert_checked(colour, type, 1, reader->path);
    picture_set_channels(colour, 3);

    struct array gray =
        picture_make(reader->path, colour->type, colour->shape[ROWS], colour->shape[COLUMNS], 1);
    convert(colour, &gray);
    if (array_is_finite(colour))
        array_require_no_overflow(&gray, reader->path);
    const struct tones tones = {level, level > UINT8_MAX ? U16 : U8, gray.type == F32, reader->icc};
    array_free(colour);
    picture_writer_add(writer, &gray, tones);
}

int main(int argc, char **argv)
{
    const struct setting settings[] = {
        {"luma", NULL, "0.299 r + 0.587 g + 0.114 b, rounded to nearest", .flag = &luma},
        {"width", "PIXELS", "IN is raw rows of this many pixels", .whole = &width, .least = 1,
         .most = 1 << 28},
        {"stride", "BYTES", "raw rows start this far apart (default: no padding)", .whole = &stride,
         .least = 3, .most = 1 << 30},
        white_setting(&white),
        {0},
    };
    struct command_line line = {.usage = usage, .settings = settings, .more = picture_settings};
    options_parse(&line, argc, argv);
    options_expect(&line, 2, 2, "IN and OUT");
    const char *from = line.operands[0];
    struct picture_writer *writer = picture_writer_open(line.operands[1]);
    const bool raw = is_raw(from);
    struct picture_reader *reader = picture_reader_open(from, AS_PICTURES);
    if (reader->is_stack)
        picture_writer_expect_stack(writer, reader->pages);

    timing_expect_parts(reader->pages);
    for (size_t page = 0; page < reader->pages; page++) {
        struct array colour = raw ? read_raw(from) : picture_reader_read(reader, page);
        if (!page)
            device_open();
        convert_page(reader, &colour, writer);
    }
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        kernel_release(&kernels[i]);
    device_close();

    picture_reader_close(reader);
    picture_writer_close(writer);
    outputs_commit();
    return 0;
}
