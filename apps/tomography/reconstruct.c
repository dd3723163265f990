#include "tomography/scan.h"

#include "common/buffers.h"
#include "common/device.h"
#include "common/errors.h"
#include "common/kernels.h"
#include "common/sizes.h"
#include "common/timing.h"
#include "tomography/tiles.h"

#include <math.h>
#include <stdlib.h>

extern const char reconstruct_source[];

// Roughly, the part of the time that filtering takes.
#define FILTER_SHARE 0.1

struct reconstructor {
    struct kernel convolve, back_project;
    size_t rays, pitch, angles, batch;
    size_t lead; // the values of a filtered row that lie before the sinogram's column 0
    double step, axis;
    cl_mem taps, directions, measured, filtered;
    cl_mem image; // a copy of `filtered`, with --images
    cl_mem strip;
    size_t strip_rows;
};

static double sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

// The inverse Fourier transform of |f|, for |f| up to 1/2.
static double ramp(double distance)
{
    return sinc(distance) / 2 - sinc(distance / 2) * sinc(distance / 2) / 4;
}

// Shepp-Logan is the ramp times sinc(f), and the cosine filter is the ramp times cos(pi f).
static double response(int filter, double distance)
{
    if (filter == SHEPP_LOGAN)
        return 2 / (M_PI * M_PI * (1 - 4 * distance * distance));
    return filter == COSINE ? (ramp(distance - 0.5) + ramp(distance + 0.5)) / 2 : ramp(distance);
}

static cl_mem make_taps(const struct reconstructor *machine, int filter)
{
    const size_t count = machine->rays + machine->pitch;
    float *taps = allocate(count, sizeof *taps);
    for (size_t i = 0; i < count; i++)
        taps[i] =
            (float)(response(filter, (double)(i + 1) - (double)(machine->rays + machine->lead)) *
                    M_PI / (double)machine->angles);
    cl_mem buffer = buffer_holding(CL_MEM_READ_ONLY, taps, count * sizeof *taps);
    free(taps);
    return buffer;
}

static void filter_batch(struct reconstructor *machine, const struct array *sinogram, size_t first,
                         size_t count)
{
    const size_t rays = machine->rays;
    directions_write(machine->directions, first, count, machine->step);
    buffer_write(machine->measured, array_at(sinogram, first * rays), count * rays * sizeof(float));
    const struct work work = {count * machine->pitch / 8, 10 * rays,
                              FILTER_SHARE * (double)count / (double)machine->angles};
    LAUNCH(&machine->convolve, work, VALUE(machine->measured), INT(rays), VALUE(machine->taps),
           VALUE(machine->filtered), INT(machine->pitch));
    if (!machine->image)
        return;
    check(clEnqueueCopyBufferToImage(device.queue, machine->filtered, machine->image, 0,
                                     (size_t[3]){0}, (size_t[]){machine->pitch, count, 1}, 0, NULL,
                                     NULL),
          "copy to an image");
}

// A picture that fits in one strip stays on the device from batch to batch.
static void spread_batch(struct reconstructor *machine, struct array *picture, size_t first,
                         size_t count)
{
    const size_t side = picture->shape[COLUMNS], radius = side == machine->rays ? side / 2 : side;
    const bool stays = machine->strip_rows == side;
    cl_mem filtered = machine->image ? machine->image : machine->filtered;
    for (size_t top = 0; top < side; top += machine->strip_rows) {
        const size_t rows = smaller(machine->strip_rows, side - top);
        const size_t bytes = rows * side * sizeof(float);
        if (first && !stays)
            buffer_write(machine->strip, array_at(picture, top * side), bytes);
        const double share = (double)(count * rows) / (double)(machine->angles * side);
        const struct work work = {divide_up(rows, 4) * side, 40 * count,
                                  (1 - FILTER_SHARE) * share};
        LAUNCH(&machine->back_project, work, VALUE(filtered), INT(machine->pitch),
               FLOAT(machine->axis + (double)machine->lead), VALUE(machine->directions), INT(count),
               VALUE(machine->strip), INT(side), INT(top), INT(rows), INT(radius), INT(first > 0));
        if (first + count == machine->angles || !stays)
            buffer_read(machine->strip, array_at(picture, top * side), bytes);
    }
}

struct reconstructor *reconstructor_make(struct geometry geometry, size_t side, int filter,
                                         bool images)
{
    const size_t rays = geometry.rays, middle = rays / 2;
    const double shift = geometry.axis - (double)middle;
    const size_t pitch = round_up(rays + 3 + (size_t)ceil(fabs(shift)), 8);
    const size_t batch = tile_rows(pitch, smaller(geometry.angles, MOST_ANGLES), 1, images);
    struct reconstructor *machine = allocate(1, sizeof *machine);
    *machine = (struct reconstructor){.rays = rays,
                                      .pitch = pitch,
                                      .angles = geometry.angles,
                                      .batch = batch,
                                      .lead = 1 + (size_t)ceil(fmax(-shift, 0)),
                                      .step = geometry.step,
                                      .axis = geometry.axis};
    machine->strip_rows = tile_rows(side, side, 1, false);
    machine->taps = make_taps(machine, filter);
    machine->directions = buffer_make(CL_MEM_READ_ONLY, batch * sizeof(cl_float2));
    machine->measured = buffer_make(CL_MEM_READ_ONLY, batch * rays * sizeof(float));
    machine->filtered = buffer_make(CL_MEM_READ_WRITE, batch * pitch * sizeof(float));
    machine->image = images ? image_make(pitch, batch) : NULL;
    machine->strip = buffer_make(CL_MEM_READ_WRITE, machine->strip_rows * side * sizeof(float));
    cl_program program = program_build(reconstruct_source, "-DIMAGES=%d", images);
    machine->convolve = kernel_make(program, "convolve");
    machine->back_project = kernel_make(program, "back_project");
    clReleaseProgram(program);
    return machine;
}

// The share of all directions that a scan of `span` half turns has met by `angle`, where one that
// it meets n times counts 1/n each time.
static double share_until(double angle, double span)
{
    const double times = floor(span), rest = span - times, part = angle - floor(angle);
    return floor(angle) * (rest / (times + 1) + (1 - rest) / times) +
           fmin(part, rest) / (times + 1) + fmax(part - rest, 0) / times;
}

// The taps weigh all angles alike. Between whole half turns that would favour the directions that
// were measured once more than the others.
static void balance_directions(const struct reconstructor *machine, struct array *sinogram)
{
    const double step = fabs(machine->step), span = step * (double)machine->angles;
    if (span < 1 || fabs(span - round(span)) < 1e-9)
        return;
    for (size_t angle = 0; angle < machine->angles; angle++) {
        const double share =
            share_until(step * (double)(angle + 1), span) - share_until(step * (double)angle, span);
        float *row = picture_row(sinogram, angle);
        for (size_t ray = 0; ray < machine->rays; ray++)
            row[ray] *= (float)(share * (double)machine->angles);
    }
}

void reconstruct(struct reconstructor *machine, struct array *sinogram, struct array *picture)
{
    balance_directions(machine, sinogram);
    while (another_round())
        for (size_t first = 0; first < machine->angles; first += machine->batch) {
            const size_t count = smaller(machine->batch, machine->angles - first);
            filter_batch(machine, sinogram, first, count);
            spread_batch(machine, picture, first, count);
        }
}

void reconstructor_release(struct reconstructor *machine)
{
    kernel_release(&machine->back_project);
    kernel_release(&machine->convolve);
    const cl_mem all[] = {machine->taps,     machine->directions, machine->measured,
                          machine->filtered, machine->image,      machine->strip};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        buffer_release(all[i]);
    free(machine);
}
