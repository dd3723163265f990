// cl-laplacian: the local Laplacian filter, and the pyramids under it.
#include "common/device.h"
#include "common/messages.h"
#include "common/precision.h"
#include "common/timing.h"
#include "files/picture_writer.h"
#include "files/range.h"
#include "files/white.h"
#include "laplacian/filter.h"
#include "laplacian/layer_files.h"

#include <stdlib.h>

enum { GAUSSIAN = 1, LAPLACIAN };

static const char usage[] =
    "Usage: cl-laplacian [--alpha=A] [--beta=B] [--sigma=S] IN OUT\n"
    "       cl-laplacian --pyramid=gaussian|laplacian IN LAYERS\n"
    "       cl-laplacian --collapse LAYERS OUT\n"
    "Changes a picture's detail and its edges apart, without halos. Try --alpha=0.5.\n"
    "Files are .jpg, .tif, .png, .pgm, .ppm or .npy. Each page of a TIFF file is filtered.\n"
    "LAYERS of x.npy stands for x-0.npy, x-1.npy and so on.\n";

static struct filter filter = {.alpha = 1, .beta = 1, .sigma = 0.2};
static struct white white;
static int precision = AS_INPUT, pyramid;
static bool collapse;
static struct machine machine;

// The brightness is filtered. Each colour keeps its distance from it, and alpha stays.
static void filter_brightness(struct array *picture, double level)
{
    const size_t channels = picture->shape[CHANNELS], colours = channels < 3 ? 1 : 3;
    struct array before =
        picture_make("", picture->type, picture->shape[ROWS], picture->shape[COLUMNS], 1);
    struct array after = array_like(&before, before.type, false);
    const size_t pixels = array_elements(&before);
    for (size_t i = 0; i < pixels; i++)
        array_set(&before, i, picture_luma(picture, i));
    struct filter scaled = filter;
    scaled.sigma *= level;
    filter_picture(&machine, &scaled, &before, &after);
    for (size_t i = 0; i < pixels; i++)
        for (size_t at = i * channels; at < i * channels + colours; at++)
            array_set(picture, at,
                      array_get(picture, at) - array_get(&before, i) + array_get(&after, i));
    array_free(&after);
    array_free(&before);
}

// A picture file has no negative values, so it shows a difference of 0 as middle gray.
static void centre_on_gray(struct array *layer, double level)
{
    const size_t channels = layer->shape[CHANNELS];
    for (size_t i = 0, count = array_values(layer); i < count; i++) {
        const bool is_alpha = channels % 2 == 0 && i % channels == channels - 1;
        array_set(layer, i, is_alpha ? level : array_get(layer, i) + level / 2);
    }
}

static struct picture_writer *create_layer(const char *path, size_t layer)
{
    char *name = layer_path(path, layer);
    struct picture_writer *writer = picture_writer_open(name);
    free(name);
    return writer;
}

static void start_machine(enum type input)
{
    device_open();
    machine = machine_make(precision_choose(precision, input));
}

static struct tones tones_for(double level, enum type input)
{
    return (struct tones){level, input == U16 || level > UINT8_MAX ? U16 : U8,
                          .prefers_float = input >= F32};
}

// Reads a page in the machine's type. The integers of a picture file are scaled to at most 1; any
// other values are kept.
static struct array read_page(struct picture_reader *reader, size_t page,
                              const struct picture_writer *writer, struct tones *tones)
{
    struct array picture = picture_reader_read(reader, page);
    array_require_finite(&picture, reader->path);
    const double scale =
        picture_reader_is_scaled(reader, &picture) ? 1 / type_white(picture.type) : 1;
    const bool needs_white = !pyramid || !picture_writer_keeps_values(writer, picture.type >= F32);
    *tones = tones_for(needs_white ? scale * white_of(&white, reader, &picture) : 1, picture.type);
    tones->icc = reader->icc;
    if (!page)
        start_machine(picture.type);
    array_convert_checked(&picture, machine.type, scale, reader->path);
    return picture;
}

static void filter_file(const char *from, const char *to)
{
    struct picture_writer *writer = picture_writer_open(to);
    struct picture_reader *reader = picture_reader_open(from, AS_PICTURES);
    if (reader->is_stack)
        picture_writer_expect_stack(writer, reader->pages);
    timing_expect_parts(reader->pages);
    for (size_t page = 0; page < reader->pages; page++) {
        struct tones tones;
        struct array picture = read_page(reader, page, writer, &tones);
        filter_brightness(&picture, tones.white);
        array_require_no_overflow(&picture, from);
        picture_writer_add(writer, &picture, tones);
    }
    picture_reader_close(reader);
    picture_writer_close(writer);
}

static void build_pyramid(const char *from, const char *to)
{
    struct picture_writer *writer = create_layer(to, 0);
    struct picture_reader *reader = picture_reader_open(from, AS_PICTURES);
    if (reader->pages > 1)
        fail("%s has %zu pages, and --pyramid takes one picture", from, reader->pages);
    struct tones tones;
    struct array layers[MOST_LAYERS] = {read_page(reader, 0, writer, &tones)};
    const size_t count = layers_build(&machine, layers, pyramid == LAPLACIAN);
    for (size_t i = 0; i < count; i++) {
        if (i)
            writer = create_layer(to, i);
        array_require_no_overflow(&layers[i], from);
        if (pyramid == LAPLACIAN && i + 1 < count &&
            !picture_writer_keeps_values(writer, tones.prefers_float))
            centre_on_gray(&layers[i], tones.white);
        picture_writer_add(writer, &layers[i], tones);
        picture_writer_close(writer);
    }
    picture_reader_close(reader);
}

static void collapse_pyramid(const char *from, const char *to)
{
    struct picture_writer *writer = picture_writer_open(to);
    struct array layers[MOST_LAYERS];
    const size_t count = layers_read(from, layers);
    start_machine(layers->type);
    for (size_t i = 0; i < count; i++)
        array_convert_checked(&layers[i], machine.type, 1, from);
    layers_collapse(&machine, layers);
    for (size_t i = 1; i < count; i++)
        array_free(&layers[i]);
    array_require_no_overflow(layers, from);

    const struct picture_reader whole = {from, .pages = 1};
    const double level =
        picture_writer_keeps_values(writer, true) ? 1 : white_of(&white, &whole, layers);
    picture_writer_add(writer, layers, tones_for(level, layers->type));
    picture_writer_close(writer);
}

int main(int argc, char **argv)
{
    const struct setting settings[] = {
        {"alpha", "A", "below 1 strengthens detail, above 1 smooths it (default: 1)",
         .number = &filter.alpha, .least = 0.01, .most = 100},
        {"beta", "B", "below 1 compresses edges, above 1 stretches them (default: 1)",
         .number = &filter.beta, .least = 0, .most = 100},
        {"sigma", "S", "a difference up to S is detail, where white is 1 (default: 0.2)",
         .number = &filter.sigma, .least = 1e-9, .most = 1e9},
        {"references", "N", "gray levels between which coarse layers are interpolated",
         .whole = &filter.references, .least = 2, .most = MOST_REFERENCES},
        {"pyramid", "gaussian|laplacian", "write the layers, down to 2x2", .choice = &pyramid},
        {"collapse", NULL, "put a Laplacian pyramid together again", .flag = &collapse},
        white_setting(&white),
        precision_setting(&precision),
        {0},
    };
    struct command_line line = {.usage = usage, .settings = settings, .more = picture_settings};
    options_parse(&line, argc, argv);
    options_expect(&line, 2, 2, "IN and OUT");
    if ((filter.alpha != 1 || filter.beta != 1) + (pyramid != 0) + collapse > 1)
        misuse("the filter, --pyramid and --collapse are separate jobs; choose one");

    (collapse  ? collapse_pyramid
     : pyramid ? build_pyramid
               : filter_file)(line.operands[0], line.operands[1]);
    machine_release(&machine);
    device_close();
    outputs_commit();
    return 0;
}
