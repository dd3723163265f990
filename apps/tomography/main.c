// cl-tomography: the Radon transform, and its inverse by filtered back-projection.
#include "common/device.h"
#include "common/messages.h"
#include "common/options.h"
#include "common/sizes.h"
#include "common/timing.h"
#include "files/picture_writer.h"
#include "files/range.h"
#include "tomography/axis.h"
#include "tomography/counts.h"
#include "tomography/plausibility.h"
#include "tomography/scan.h"
#include "tomography/slices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PHANTOM = 1, PROJECT, RECONSTRUCT };
// The filter's other name, which scikit-image uses.
enum { RAMP = COSINE + 1 };
// The axis is found in the sum of this many slices, since some may be empty.
enum { SLICES_FOR_AXIS = 9 };

static size_t size = 512, angles;
static int filter = RAM_LAK;
static bool images, whole, endpoint, projections, logarithm;
static double range = 180, white;
static const char *center, *flat, *dark;

static const char usage[] =
    "Usage: cl-tomography phantom [--size=N] OUT\n"
    "       cl-tomography project [--angles=N] PICTURE SINOGRAM\n"
    "       cl-tomography reconstruct [--filter=F] [--center=auto] [--flat=FILE] SINOGRAM PICTURE\n"
    "Parallel-beam tomography. A sinogram has a row for each angle, from 0 up to --range.\n"
    "Files are .npy, .tif, .png, .jpg, .pgm or .ppm. A 3-D array, a TIFF file of several pages or\n"
    "a folder of numbered pictures is a stack of slices. In a sinogram a value is the sum along a\n"
    "ray, but in a picture file of 8 or 16 bits it is the mean.\n";

static const struct setting settings[] = {
    {"size", "N", "the phantom's side (default: 512)", "phantom", .whole = &size, .least = 1,
     .most = LARGEST_SIDE},
    {"angles", "N", "default: the picture's side", "project", .whole = &angles, .least = 1,
     .most = MOST_PROJECTIONS},
    {"range", "DEGREES", "that the angles cover; below 0 they turn the other way (default: 180)",
     "project|reconstruct", .number = &range, .least = -3600, .most = 3600},
    {"endpoint", NULL, "the last angle is --range itself, and not a step before it",
     "project|reconstruct", .flag = &endpoint},
    {"center", "COLUMN|auto", "of the axis, counted from 0 (default: half the width, rounded down)",
     "project|reconstruct", .text = &center},
    {"filter", "ram-lak|shepp-logan|cosine|ramp", "default: ram-lak, which is also called ramp",
     "reconstruct", .choice = &filter},
    {"projections", NULL, "the stack has a page for each angle, with a row for each slice",
     "reconstruct", .flag = &projections},
    {"flat", "FILE|COUNT", "frames without the object: take -log((counts - dark) / (flat - dark))",
     "reconstruct", .text = &flat},
    {"dark", "FILE|COUNT", "frames without the beam (default: 0)", "reconstruct", .text = &dark},
    {"log", NULL, "the values are shares of the beam, from 0 to 1: take -log of them",
     "reconstruct", .flag = &logarithm},
    {"whole", NULL, "scan the corners too, not only the inscribed circle; give it to both steps",
     "project|reconstruct", .flag = &whole},
    {"images", NULL, "interpolate with the device's image hardware", "project|reconstruct",
     .flag = &images},
    {"white", "VALUE", "of white in a picture of 8 or 16 bits that is written (default: 1)",
     "phantom|reconstruct", .number = &white, .least = 1e-30, .most = 1e30},
    {0},
};

static bool center_is_auto(void)
{
    return center && !strcasecmp(center, "auto");
}

static struct geometry make_geometry(size_t count, size_t rays)
{
    const size_t middle = rays / 2, steps = larger(count - endpoint, 1);
    struct geometry geometry = {count, rays, range / 180 / (double)steps, (double)middle};
    if (!center || center_is_auto())
        return geometry;
    char *end;
    geometry.axis = strtod(center, &end);
    if (end == center || *end || !(geometry.axis >= 0 && geometry.axis <= (double)rays - 1))
        misuse("--center takes auto or a column from 0 to %zu, not `%s`", rays - 1, center);
    return geometry;
}

static struct tones picture_tones(void)
{
    return (struct tones){white > 0 ? white : 1, U8, .prefers_float = true};
}

// Centres the picture in a square that holds it at every angle.
static void pad_to_diagonal(struct array *picture, const char *path)
{
    const size_t rows = picture->shape[ROWS], columns = picture->shape[COLUMNS];
    const size_t side = (size_t)ceil(M_SQRT2 * (double)larger(rows, columns));
    if (side > LARGEST_SIDE)
        fail("%s: --whole needs a side of %zu, and the limit is %d", path, side, LARGEST_SIDE);
    struct array padded = picture_make(path, F32, side, side, 1);
    const size_t top = side / 2 - rows / 2, left = side / 2 - columns / 2;
    for (size_t row = 0; row < rows; row++)
        memcpy(array_at(&padded, (top + row) * side + left), array_at(picture, row * columns),
               columns * sizeof(float));
    array_free(picture);
    *picture = padded;
}

static bool has_corners(const struct array *picture)
{
    const long side = (long)picture->shape[ROWS], radius = side / 2;
    const float *pixel = picture->data;
    for (long y = -radius; y < side - radius; y++)
        for (long x = -radius; x < side - radius; x++)
            if (*pixel++ != 0 && x * x + y * y > radius * radius)
                return true;
    return false;
}

static void start_stack(const struct slices *slices, struct picture_writer *writer)
{
    if (slices->is_stack)
        picture_writer_expect_stack(writer, slices->count);
    timing_expect_parts(slices->count);
}

static struct array read_square(struct slices *slices, size_t index)
{
    static bool has_noted;
    struct array picture = slices_read(slices, index, 1);
    array_require_finite(&picture, slices->path);
    if (whole)
        pad_to_diagonal(&picture, slices->path);
    if (picture.shape[ROWS] != picture.shape[COLUMNS])
        fail("%s: the picture is %zux%zu, and must be square; --whole pads it", slices->path,
             picture.shape[COLUMNS], picture.shape[ROWS]);
    if (!whole && !has_noted && (has_noted = has_corners(&picture)))
        note("%s is not black outside its inscribed circle, which spoils a reconstruction; --whole "
             "scans the corners too",
             slices->path);
    return picture;
}

static void project_file(const char *path, struct picture_writer *writer)
{
    struct slices *slices = slices_open(path, PICTURES);
    start_stack(slices, writer);
    struct projector *projector = NULL;
    for (size_t i = 0; i < slices->count; i++) {
        struct array picture = read_square(slices, i);
        const size_t side = picture.shape[COLUMNS];
        struct array sinogram = picture_make(path, F32, angles ? angles : side, side, 1);
        if (!projector) {
            const struct geometry geometry = make_geometry(sinogram.shape[ROWS], side);
            device_open();
            projector = projector_make(geometry, images);
        }
        project(projector, &picture, &sinogram);
        array_free(&picture);
        array_require_no_overflow(&sinogram, path);
        // White stands for a ray through a whole row of ones.
        picture_writer_add(writer, &sinogram,
                           (struct tones){(double)side, U16, .prefers_float = true});
    }
    projector_release(projector);
    device_close();
    slices_close(slices);
}

// As sums along rays. `calibration` is NULL unless the file holds counts.
static struct array read_sinogram(struct slices *slices, struct calibration *calibration,
                                  size_t index)
{
    const double file_white = flat ? AS_STORED : logarithm ? 1 : (double)slices->columns;
    struct array sinogram = slices_read(slices, index, file_white);
    if (calibration)
        counts_to_attenuation(calibration, &sinogram, index);
    array_require_finite(&sinogram, slices->path);
    return sinogram;
}

// The sum of slices from all over the stack, which is itself the sinogram of an object.
static struct array sample_stack(struct slices *slices, struct calibration *calibration)
{
    const size_t count = smaller(slices->count, center_is_auto() ? SLICES_FOR_AXIS : 1);
    struct array sum = picture_make(slices->path, F32, slices->rows, slices->columns, 1);
    for (size_t i = 0; i < count; i++) {
        struct array one =
            read_sinogram(slices, calibration, (2 * i + 1) * slices->count / (2 * count));
        for (size_t at = 0, values = array_values(&sum); at < values; at++)
            ((float *)sum.data)[at] += ((float *)one.data)[at];
        array_free(&one);
    }
    return sum;
}

static void reconstruct_file(const char *path, struct picture_writer *writer)
{
    struct slices *slices = slices_open(path, projections ? PROJECTIONS : SINOGRAMS);
    start_stack(slices, writer);
    struct geometry geometry = make_geometry(slices->rows, slices->columns);
    struct calibration *calibration =
        flat || logarithm ? calibration_read(flat ? flat : "1", dark ? dark : "0", slices) : NULL;
    struct array sample = sample_stack(slices, calibration);
    note_if_implausible(&sample, slices, calibration);
    if (center_is_auto())
        geometry.axis = axis_find(&sample, geometry.step, path);
    array_free(&sample);

    const size_t rays = slices->columns;
    const size_t side = whole ? larger((size_t)((double)rays / M_SQRT2), 1) : rays;
    device_open();
    struct reconstructor *machine =
        reconstructor_make(geometry, side, filter == RAMP ? RAM_LAK : filter, images);
    for (size_t i = 0; i < slices->count; i++) {
        struct array sinogram = read_sinogram(slices, calibration, i);
        struct array picture = picture_make(path, F32, side, side, 1);
        reconstruct(machine, &sinogram, &picture);
        array_free(&sinogram);
        array_require_no_overflow(&picture, path);
        // What one pixel absorbs is far below 1.
        if (calibration && white == 0 && slices->count == 1 &&
            !picture_writer_keeps_values(writer, true))
            note("white stands for %.3g, the largest value; --white sets another",
                 white = array_largest(&picture));
        picture_writer_add(writer, &picture, picture_tones());
    }
    reconstructor_release(machine);
    device_close();
    calibration_close(calibration);
    slices_close(slices);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"", "OUT", "PICTURE and SINOGRAM", "SINOGRAM and PICTURE"};
    struct command_line line = {usage, "phantom|project|reconstruct", settings,
                                .more = picture_settings};
    options_parse(&line, argc, argv);
    const int task = line.subcommand, files = task == PHANTOM ? 1 : 2;
    options_expect(&line, files, files, names[task]);
    if (fabs(range) < 1e-3)
        misuse("--range must not be 0");
    if (task == PROJECT && center_is_auto())
        misuse("--center=auto is for reconstruct; project needs a column");
    if (dark && !flat)
        misuse("--dark needs --flat too, which may be a number");
    struct picture_writer *writer = picture_writer_open(line.operands[files - 1]);

    if (task == PHANTOM) {
        struct array phantom = phantom_make(size);
        picture_writer_add(writer, &phantom, picture_tones());
    } else {
        (task == PROJECT ? project_file : reconstruct_file)(line.operands[0], writer);
    }
    picture_writer_close(writer);
    outputs_commit();
    return 0;
}
