#include "fft/transform.h"

#include "common/buffers.h"
#include "common/device.h"
#include "common/messages.h"
#include "common/sizes.h"
#include "common/timing.h"
#include "fft/passes.h"

#include <math.h>
#include <stdlib.h>

extern const char pointwise_source[];

// A point meets up to twenty of these errors on its way, and they add up as a random walk.
#define NATIVE_TOLERANCE 1e-6

struct plan {
    const struct transform *job;
    struct kernel chirp, weigh, power;
    struct passes passes;
    struct buffer_pair data;
    size_t padded; // the length of the passes
    size_t tile;   // the rows that the buffers hold
    cl_mem weights;
    bool native;
};

// The specification promises no accuracy at all for native_sin and native_cos.
static bool native_is_accurate(cl_program program)
{
    enum { ANGLES = 4096 };
    const cl_uint step = 0x9E3779B9; // the golden ratio spreads the angles evenly
    cl_float2 found[ANGLES];
    struct kernel probe = kernel_make(program, "probe");
    cl_mem buffer = buffer_make(CL_MEM_WRITE_ONLY, sizeof found);
    const struct work work = {ANGLES, 100, 0};
    LAUNCH(&probe, work, VALUE(step), VALUE(buffer));
    buffer_read(buffer, found, sizeof found);
    buffer_release(buffer);
    kernel_release(&probe);

    double worst = 0;
    for (cl_uint i = 0; i < ANGLES; i++) {
        const double angle = -2 * M_PI * ldexp(i * step, -32);
        const double error = hypot(found[i].s[0] - cos(angle), found[i].s[1] - sin(angle));
        worst = fmax(worst, isnan(error) ? INFINITY : error);
    }
    detail("native sine and cosine are off by up to %.1e, so %s ones are used", worst,
           worst <= NATIVE_TOLERANCE ? "native" : "precise");
    return worst <= NATIVE_TOLERANCE;
}

// Half of `rate`, less its whole turns, as a fraction of 96 bits.
static cl_uint4 fixed_point(long double rate)
{
    const unsigned __int128 bits = (unsigned __int128)(__int128)ldexpl(fmodl(rate / 2, 1), 96);
    return (cl_uint4){{(cl_uint)(bits >> 64), (cl_uint)(bits >> 32), (cl_uint)bits}};
}

struct sweep {
    size_t in_length, out_length, start, period;
    long double rate;
};

static void multiply_by_chirp(struct plan *plan, size_t rows, struct sweep sweep)
{
    const cl_uint4 rate = fixed_point(sweep.rate);
    const struct work work = {rows * sweep.out_length, 150, 0};
    LAUNCH(&plan->chirp, work, VALUE(plan->data.now), INT(sweep.in_length), VALUE(plan->data.spare),
           INT(sweep.out_length), INT(plan->job->length), INT(sweep.start), INT(sweep.period),
           VALUE(rate), INT(plan->native));
    pair_swap(&plan->data);
}

// Bluestein's method: a transform of any length is a convolution with a chirp, between two
// multiplications by its conjugate. The weights are that chirp's spectrum.
static void make_weights(struct plan *plan)
{
    const size_t length = plan->job->length, padded = plan->padded;
    cl_float2 *chirp = allocate(padded, sizeof *chirp);
    for (size_t n = 0; n < length; n++) {
        const double angle =
            (plan->job->inverse ? -M_PI : M_PI) * (double)(n * n % (2 * length)) / (double)length;
        chirp[n] = chirp[(padded - n) % padded] =
            (cl_float2){{(float)cos(angle), (float)sin(angle)}};
    }
    buffer_write(plan->data.now, chirp, padded * sizeof *chirp);
    passes_run(&plan->passes, &plan->data, 1, false, 1 / (double)padded);
    buffer_read(plan->data.now, chirp, padded * sizeof *chirp);
    plan->weights = buffer_holding(CL_MEM_READ_ONLY, chirp, padded * sizeof *chirp);
    free(chirp);
}

static void convolve_with_chirp(struct plan *plan, size_t rows, double scale)
{
    const size_t length = plan->job->length, padded = plan->padded;
    const long double rate = (plan->job->inverse ? -1.0L : 1.0L) / (long double)length;
    multiply_by_chirp(plan, rows, (struct sweep){length, padded, 0, length, rate});
    passes_run(&plan->passes, &plan->data, rows, false, 1);
    const struct work work = {rows * padded, 20, 0};
    LAUNCH(&plan->weigh, work, VALUE(plan->data.now), VALUE(plan->weights), INT(padded));
    passes_run(&plan->passes, &plan->data, rows, true, scale);
    multiply_by_chirp(plan, rows, (struct sweep){padded, length, 0, length, rate});
}

static void transform_tile(struct plan *plan, size_t first_row, size_t rows)
{
    const struct transform *job = plan->job;
    const size_t length = job->length;
    if (job->chirp != 0)
        multiply_by_chirp(plan, rows,
                          (struct sweep){length, length, first_row * length % job->chirp_period,
                                         job->chirp_period, job->chirp});
    const double scale = job->inverse ? 1 / (double)length : 1;
    if (plan->weights)
        convolve_with_chirp(plan, rows, scale);
    else
        passes_run(&plan->passes, &plan->data, rows, job->inverse, scale);
    if (job->power) {
        const struct work work = {rows * length, 10, 0};
        LAUNCH(&plan->power, work, VALUE(plan->data.now), VALUE(plan->data.spare));
        pair_swap(&plan->data);
    }
}

struct plan *plan_make(const struct transform *job, size_t most_rows)
{
    const size_t length = job->length;
    const bool direct = length > 1 && length == power_below(length);
    struct plan *plan = allocate(1, sizeof *plan);
    plan->job = job;
    plan->padded = direct ? length : power_above(2 * length);
    const size_t row_bytes = plan->padded * sizeof(cl_float2), room = device_share(direct ? 3 : 4);
    if (row_bytes > room)
        fail("a transform of %zu points needs buffers of %zu KiB, and %s has room for %zu KiB",
             length, row_bytes / 1024, device.name, room / 1024);
    plan->tile = smaller(most_rows, smaller(room, 256 * MIB) / row_bytes);

    cl_program program = program_build(pointwise_source, "%s", "");
    plan->chirp = kernel_make(program, "chirp");
    plan->weigh = kernel_make(program, "weigh");
    plan->power = kernel_make(program, "power");
    plan->native =
        job->trigonometry == MEASURED ? native_is_accurate(program) : job->trigonometry == NATIVE;
    clReleaseProgram(program);
    // A CPU has no circuit for sines, so there the table is the faster however accurate they are.
    plan->passes =
        passes_make(plan->padded, plan->native && (job->trigonometry == NATIVE || !device.is_cpu));
    plan->data.now = buffer_make(CL_MEM_READ_WRITE, plan->tile * row_bytes);
    plan->data.spare = buffer_make(CL_MEM_READ_WRITE, plan->tile * row_bytes);
    if (!direct)
        make_weights(plan);
    return plan;
}

void plan_release(struct plan *plan)
{
    buffer_release(plan->weights);
    buffer_release(plan->data.spare);
    buffer_release(plan->data.now);
    passes_release(&plan->passes);
    kernel_release(&plan->power);
    kernel_release(&plan->weigh);
    kernel_release(&plan->chirp);
    free(plan);
}

// `share` is these rows' part of the progress line.
static void run_in_tiles(struct plan *plan, const float *in, float *out, size_t rows, double share)
{
    const size_t in_values = 2 * plan->job->length;
    const size_t out_values = plan->job->power ? plan->job->length : in_values;
    for (size_t first = 0; first < rows; first += plan->tile) {
        const size_t count = smaller(plan->tile, rows - first);
        buffer_write(plan->data.now, in + first * in_values, count * in_values * sizeof *in);
        transform_tile(plan, first, count);
        buffer_read(plan->data.now, out + first * out_values, count * out_values * sizeof *out);
        progress_add(share * (double)count / (double)rows);
    }
}

void plan_run(struct plan *plan, const float *in, float *out, size_t rows)
{
    run_in_tiles(plan, in, out, rows, 0);
}

void transform_rows(const struct transform *job, const struct array *in, struct array *out)
{
    const size_t rows = array_elements(in) / job->length;
    struct plan *plan = plan_make(job, rows);
    while (another_round())
        run_in_tiles(plan, array_at(in, 0), array_at(out, 0), rows, 1);
    plan_release(plan);
}
