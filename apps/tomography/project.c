// The transform is linear, so a picture that does not fit is projected in strips, which add up.
#include "tomography/scan.h"

#include "common/buffers.h"
#include "common/device.h"
#include "common/errors.h"
#include "common/kernels.h"
#include "common/sizes.h"
#include "common/timing.h"
#include "tomography/tiles.h"

#include <stdlib.h>
#include <string.h>

extern const char project_source[];

enum { BORDER = 3 };

struct strip {
    cl_mem memory;
    bool is_image;
    size_t most_rows;
    size_t top, rows; // what it holds now
};

struct projector {
    struct geometry geometry;
    struct kernel kernel;
    struct strip strip;
    cl_mem directions, sums;
    size_t batch; // of angles
};

static void strip_load(struct strip *strip, const struct array *picture, size_t top)
{
    if (strip->rows && strip->top == top)
        return;
    const size_t side = picture->shape[COLUMNS], pitch = side + BORDER;
    const size_t high = strip->most_rows + BORDER;
    strip->top = top;
    strip->rows = smaller(strip->most_rows, side - top);
    float *bordered = allocate(high * pitch, sizeof *bordered);
    for (size_t row = 0; row < strip->rows; row++)
        memcpy(bordered + (row + 1) * pitch + 1, array_at(picture, (top + row) * side),
               side * sizeof *bordered);
    if (strip->is_image)
        check(clEnqueueWriteImage(device.queue, strip->memory, CL_TRUE, (size_t[3]){0},
                                  (size_t[]){pitch, high, 1}, 0, 0, bordered, 0, NULL, NULL),
              "send the picture to the device");
    else
        buffer_write(strip->memory, bordered, high * pitch * sizeof *bordered);
    free(bordered);
}

struct projector *projector_make(struct geometry geometry, bool images)
{
    const size_t side = geometry.rays, pitch = side + BORDER;
    const size_t high = tile_rows(pitch, pitch, BORDER + 1, images);
    const size_t batch = tile_rows(side, smaller(geometry.angles, MOST_ANGLES), 1, false);
    struct projector *projector = allocate(1, sizeof *projector);
    *projector = (struct projector){
        geometry, .strip = {.is_image = images, .most_rows = high - BORDER}, .batch = batch};
    projector->strip.memory = images ? image_make(pitch, high)
                                     : buffer_make(CL_MEM_READ_ONLY, pitch * high * sizeof(float));
    projector->directions = buffer_make(CL_MEM_READ_ONLY, batch * sizeof(cl_float2));
    projector->sums = buffer_make(CL_MEM_READ_WRITE, batch * side * sizeof(float));
    cl_program program = program_build(project_source, "-DIMAGES=%d", images);
    projector->kernel = kernel_make(program, "project");
    clReleaseProgram(program);
    return projector;
}

void project(struct projector *projector, const struct array *picture, struct array *sinogram)
{
    const size_t side = projector->geometry.rays, angles = projector->geometry.angles;
    struct strip *strip = &projector->strip;
    strip->rows = 0;
    while (another_round())
        for (size_t first = 0; first < angles; first += projector->batch) {
            const size_t count = smaller(projector->batch, angles - first);
            directions_write(projector->directions, first, count, projector->geometry.step);
            for (size_t top = 0; top < side; top += strip->rows) {
                strip_load(strip, picture, top);
                const struct work work = {count * side, 20 * side,
                                          (double)(count * strip->rows) / (double)(angles * side)};
                LAUNCH(&projector->kernel, work, VALUE(strip->memory), INT(side), INT(top),
                       INT(strip->rows), FLOAT(projector->geometry.axis),
                       VALUE(projector->directions), VALUE(projector->sums));
            }
            buffer_read(projector->sums, array_at(sinogram, first * side),
                        count * side * sizeof(float));
        }
}

void projector_release(struct projector *projector)
{
    kernel_release(&projector->kernel);
    buffer_release(projector->sums);
    buffer_release(projector->directions);
    buffer_release(projector->strip.memory);
    free(projector);
}
