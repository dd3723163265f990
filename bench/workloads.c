#include "workloads.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ADD_VALUE(workload, type, ...) add_argument(workload, &(type){__VA_ARGS__}, sizeof(type))

static uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state;
}

static size_t random_below(uint32_t *state, size_t limit)
{
    return (size_t)((uint64_t)next_random(state) * limit >> 32);
}

/* Of four-byte elements. */
static void *new_array(size_t count)
{
    REQUIRE(count);
    void *array = calloc(count, 4);
    REQUIRE(array);
    return array;
}

static void add_argument(struct workload *workload, const void *value, size_t size)
{
    REQUIRE(!clSetKernelArg(workload->kernel, workload->argument_count++, size, value));
}

/* It frees the array. */
static void add_buffer(struct workload *workload, void *array, size_t count)
{
    cl_mem *buffer = &workload->buffers[workload->buffer_count++];
    *buffer = clCreateBuffer(workload->context, CL_MEM_COPY_HOST_PTR, count * 4, array, NULL);
    REQUIRE(*buffer);
    add_argument(workload, (const void *)buffer, sizeof(cl_mem));
    free(array);
}

/* From `low` up to `low + 1`. */
static void add_floats(struct workload *workload, size_t count, float low)
{
    float *values = new_array(count);
    uint32_t random = 1;
    for (size_t i = 0; i < count; i++)
        values[i] = low + (float)(next_random(&random) >> 16) / 65536;
    add_buffer(workload, values, count);
}

static void set_line(struct workload *workload, size_t items, size_t group)
{
    workload->dimensions = 1;
    workload->range[0] = (items + group - 1) / group * group;
    workload->group[0] = group;
}

static void set_plane(struct workload *workload, size_t width, size_t height, size_t group)
{
    set_line(workload, width, group);
    workload->dimensions = 2;
    workload->range[1] = (height + group - 1) / group * group;
    workload->group[1] = group;
}

static void squares(struct workload *workload, size_t side)
{
    for (int i = 0; i < 3; i++)
        add_floats(workload, side * side, 0);
    ADD_VALUE(workload, cl_int, (cl_int)side);
    set_plane(workload, side, side, 16);
}

static void set_time_step(const struct workload *workload, cl_uint launch)
{
    REQUIRE(!clSetKernelArg(workload->kernel, 6, sizeof(cl_ulong), &(cl_ulong){launch}));
}

static void lattice(struct workload *workload, size_t side)
{
    const size_t nx = side / 2, ny = side / 8, nz = 16, cells = nx * ny * nz;
    cl_uchar *flags = new_array(cells / 4);
    memset(flags, 1, nx * ny); /* a floor */
    add_floats(workload, 19 * cells, 10);
    add_buffer(workload, flags, cells / 4);
    ADD_VALUE(workload, cl_uint, (cl_uint)nx);
    ADD_VALUE(workload, cl_uint, (cl_uint)ny);
    ADD_VALUE(workload, cl_uint, (cl_uint)nz);
    ADD_VALUE(workload, cl_float, 1.2F);
    set_line(workload, cells, 64);
    workload->advance = set_time_step;
}

/* A row has 8 to 23 entries, near the diagonal. */
static void sparse(struct workload *workload, size_t side)
{
    const size_t rows = side * side;
    cl_uint *starts = new_array(rows + 1), random = 1;
    for (size_t row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + 8 + (cl_uint)random_below(&random, 16);
    const size_t entries = starts[rows];
    cl_uint *columns = new_array(entries);
    for (size_t row = 0; row < rows; row++)
        for (size_t at = starts[row]; at < starts[row + 1]; at++)
            columns[at] = (cl_uint)((row + random_below(&random, 1024)) % rows);
    add_floats(workload, rows, 0);
    add_buffer(workload, starts, rows + 1);
    add_buffer(workload, columns, entries);
    add_floats(workload, entries, 0);
    add_floats(workload, rows, 0);
    ADD_VALUE(workload, cl_int, (cl_int)rows);
    set_line(workload, rows, 128);
}

static void permute(struct workload *workload, size_t side)
{
    const size_t count = side * side;
    cl_uint *places = new_array(count), random = 1;
    for (size_t i = 0; i < count; i++) {
        const size_t other = random_below(&random, i + 1);
        places[i] = places[other];
        places[other] = (cl_uint)i;
    }
    add_floats(workload, count, 0);
    add_floats(workload, count, 0);
    add_buffer(workload, places, count);
    ADD_VALUE(workload, cl_uint, (cl_uint)count);
    set_line(workload, count, 256);
}

static void set_colour(const struct workload *workload, cl_uint launch)
{
    REQUIRE(!clSetKernelArg(workload->kernel, 4, sizeof(cl_uint), &(cl_uint){launch % 2}));
}

static void redblack(struct workload *workload, size_t side)
{
    add_floats(workload, side * side, 0);
    add_floats(workload, side * side, 0);
    ADD_VALUE(workload, cl_int2, {(cl_int)side, (cl_int)side});
    ADD_VALUE(workload, cl_float, 1.5F);
    set_plane(workload, side / 2, side, 16);
    workload->advance = set_colour;
}

/* The steps of a whole sort, in their order, again and again. */
static void set_merge_step(const struct workload *workload, cl_uint launch)
{
    cl_uint block = 2, distance = 1;
    for (cl_uint i = 0; i < launch; i++) {
        distance /= 2;
        if (!distance) {
            block = block > workload->range[0] ? 2 : block * 2;
            distance = block / 2;
        }
    }
    REQUIRE(!clSetKernelArg(workload->kernel, 1, sizeof block, &block));
    REQUIRE(!clSetKernelArg(workload->kernel, 2, sizeof distance, &distance));
}

static void bitonic(struct workload *workload, size_t side)
{
    size_t count = 512;
    while (count < side * side)
        count *= 2;
    add_floats(workload, count, 0);
    set_line(workload, count / 2, 256);
    workload->advance = set_merge_step;
}

static void fft(struct workload *workload, size_t side)
{
    float *twiddles = new_array(256);
    for (size_t i = 0; i < 128; i++) {
        twiddles[2 * i] = cosf(acosf(-1) * (float)i / 128);
        twiddles[2 * i + 1] = -sinf(acosf(-1) * (float)i / 128);
    }
    add_floats(workload, 2 * side * side, 0);
    add_floats(workload, 2 * side * side, 0);
    add_buffer(workload, twiddles, 256);
    set_line(workload, side * side / 2, 128);
}

static void hash(struct workload *workload, size_t side)
{
    const size_t count = side * side, words = 17;
    cl_uint *messages = new_array(words * count), random = 1;
    for (size_t i = 0; i < words * count; i++)
        messages[i] = i % words == 16 ? (cl_uint)random_below(&random, 65) : next_random(&random);
    add_floats(workload, 8 * count, 0);
    add_buffer(workload, messages, words * count);
    ADD_VALUE(workload, cl_uint, (cl_uint)count);
    set_line(workload, count, 64);
}

static void blocked(struct workload *workload, size_t side)
{
    squares(workload, side);
    ADD_VALUE(workload, cl_int, (cl_int)side);
    ADD_VALUE(workload, cl_int, (cl_int)side);
    set_plane(workload, side / 4, side / 4, 8);
}

struct workload make_workload(cl_context context, cl_kernel kernel, const char *name, size_t side)
{
    static const struct {
        const char *name;
        void (*make)(struct workload *workload, size_t side);
    } hard[] = {{"lattice", lattice},   {"sparse", sparse},   {"permute", permute},
                {"redblack", redblack}, {"bitonic", bitonic}, {"fft", fft},
                {"hash", hash},         {"blocked", blocked}};
    void (*make)(struct workload *, size_t) = squares;
    for (size_t i = 0; i < sizeof hard / sizeof *hard; i++)
        make = strcmp(hard[i].name, name) == 0 ? hard[i].make : make;
    struct workload workload = {.context = context, .kernel = kernel};
    REQUIRE(side && side % 16 == 0);
    make(&workload, side);
    return workload;
}
