#include "fft/passes.h"

#include "common/buffers.h"
#include "common/device.h"
#include "common/errors.h"
#include "common/messages.h"
#include "common/sizes.h"

#include <math.h>
#include <stdlib.h>

extern const char pass_source[];

// A GPU does a pass in about the time of a copy, so the fewest passes are the fastest. To save one,
// a work-item takes several butterflies, as far as its registers go.
enum {
    LARGEST_RADIX = 16,
    MOST_POINTS = 64,
    // Where there are several passes, a group reads and writes runs of a point for each column. It
    // takes long runs, and more than one group on a compute unit, to hide how scattered they are.
    LEAST_COLUMNS = 8,
    MOST_SCATTERED_POINTS = MOST_POINTS / 2,
};

// What a pass may ask of the device.
struct limits {
    size_t group;
    size_t points; // of one work-item
};

static int bits_of(size_t power)
{
    return __builtin_ctzll(power);
}

// The transforms that a work-item does side by side.
static size_t bundle_width(void)
{
    return device.is_cpu && device.has_vectors ? 4 : 1;
}

// A CPU driver without vectors, such as llvmpipe, is very slow to compile the large butterflies.
static size_t most_points(void)
{
    if (!device.is_cpu)
        return MOST_POINTS;
    return device.has_vectors ? LARGEST_RADIX : 4;
}

static size_t points_for(size_t length, bool alone, struct limits limits)
{
    if (device.is_cpu || !alone)
        return smaller(length, smaller(limits.points, MOST_SCATTERED_POINTS));
    // Short transforms are spread thinner, so that a team still reads a whole memory transaction.
    const size_t square_root = (size_t)1 << (bits_of(length) / 2);
    return larger(smaller(larger(square_root, 2), LARGEST_RADIX), length / limits.group);
}

static size_t group_for(size_t team, bool alone, struct limits limits)
{
    if (device.is_cpu) // so that a group's points stay in the nearest cache
        return smaller(limits.group, larger(team * (alone ? 1 : 2), 16));
    // A small group waits less at its barriers, but has fewer columns.
    return alone ? smaller(limits.group, larger(team, 128)) : limits.group;
}

static cl_ulong private_bytes(const struct kernel *kernel)
{
    cl_ulong bytes;
    check(clGetKernelWorkGroupInfo(kernel->handle, device.id, CL_KERNEL_PRIVATE_MEM_SIZE,
                                   sizeof bytes, &bytes, NULL),
          "query a kernel");
    return bytes;
}

// Some drivers count private memory for every kernel, so the measure is one that has no variables.
static bool spills_registers(const struct kernel *kernel, cl_program program)
{
    struct kernel empty = kernel_make(program, "empty");
    const bool spills = private_bytes(kernel) > private_bytes(&empty);
    kernel_release(&empty);
    return spills;
}

// Where the kernel turns out too large for the device, lowers the limits and returns false.
static bool build_pass(struct pass *pass, size_t row, size_t done, struct limits *limits,
                       bool native)
{
    const size_t length = (size_t)1 << pass->bits;
    pass->points = points_for(length, length == row, *limits);
    const size_t team = length / pass->points, group = group_for(team, length == row, *limits);
    cl_program program = program_build(
        pass_source,
        "-DROW=%zu -DLENGTH=%zu -DDONE=%zu -DPOINTS=%zu -DRADIX=%zu -DWIDTH=%zu -DTEAMS=%zu "
        "-DNATIVE=%d",
        row, length, done, pass->points, smaller(pass->points, LARGEST_RADIX), bundle_width(),
        group / team, native);
    pass->kernel = kernel_make(program, "pass");
    const bool several_butterflies = pass->points > LARGEST_RADIX;
    const bool fits = pass->kernel.group >= group &&
                      !(several_butterflies && spills_registers(&pass->kernel, program));
    clReleaseProgram(program);
    if (fits)
        pass->kernel.group = group;
    else if (several_butterflies)
        limits->points = pass->points / 2;
    else
        limits->group = group / 2;
    return fits;
}

static int count_passes(int bits, struct limits limits)
{
    if (bits <= bits_of(limits.group * limits.points))
        return 1;
    const size_t team = larger(limits.group * bundle_width() / LEAST_COLUMNS, 1);
    const int each = bits_of(team * smaller(limits.points, MOST_SCATTERED_POINTS));
    return (bits + each - 1) / each;
}

static bool build_passes(struct passes *passes, struct limits *limits, bool native)
{
    passes->count = count_passes(passes->bits, *limits);
    size_t done = 1;
    for (int i = 0; i < passes->count; done <<= passes->each[i++].bits) {
        // A longer pass has fewer columns. That costs the first least, as it writes along them.
        passes->each[i].bits = (passes->bits + passes->count - 1 - i) / passes->count;
        if (!build_pass(&passes->each[i], (size_t)1 << passes->bits, done, limits, native))
            return false;
    }
    return true;
}

static cl_mem make_roots(size_t count)
{
    cl_float2 *roots = allocate(count, sizeof *roots);
    for (size_t k = 0; k < count; k++) {
        const double angle = -2 * M_PI * (double)k / (double)count;
        roots[k] = (cl_float2){{(float)cos(angle), (float)sin(angle)}};
    }
    cl_mem buffer = buffer_holding(CL_MEM_READ_ONLY, roots, count * sizeof *roots);
    free(roots);
    return buffer;
}

struct passes passes_make(size_t length, bool native)
{
    struct passes passes = {.bits = bits_of(length)};
    // Each work-item's butterfly passes through local memory, with up to two points of padding.
    const size_t by_memory =
        device.local_bytes / ((LARGEST_RADIX + 2) * bundle_width() * sizeof(cl_float2));
    struct limits limits = {
        power_below(smaller(smaller(device.is_cpu ? 128 : 256, device.largest_group), by_memory)),
        most_points()};
    while (!build_passes(&passes, &limits, native))
        passes_release(&passes);
    passes.roots = make_roots(native ? 1 : length);
    detail("%zu points take %d pass%s", length, passes.count, passes.count == 1 ? "" : "es");
    return passes;
}

void passes_release(struct passes *passes)
{
    for (int i = 0; i < passes->count; i++)
        kernel_release(&passes->each[i].kernel);
    buffer_release(passes->roots);
}

void passes_run(struct passes *passes, struct buffer_pair *data, size_t rows, bool inverse,
                double scale)
{
    // The inverse is the forward transform between two conjugations.
    const float sign = inverse ? -1 : 1;
    const cl_float2 before = {{1, sign}}, after = {{(float)scale, sign * (float)scale}};
    for (int i = 0; i < passes->count; i++) {
        struct pass *pass = &passes->each[i];
        const size_t columns = rows << (passes->bits - pass->bits);
        const struct work work = {(divide_up(columns, bundle_width()) << pass->bits) / pass->points,
                                  60 * pass->points, 0};
        LAUNCH(&pass->kernel, work, VALUE(data->now), VALUE(data->spare), INT(columns),
               VALUE(passes->roots), VALUE(before), VALUE(after));
        pair_swap(data);
    }
}
