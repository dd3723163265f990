// Two projections half a turn apart are mirror images about the axis. Matching them does not mind a
// background, or an object wider than the detector. Where the scan has no such pair, the object's
// centre of mass tells instead: it swings about the axis as a sinusoid.
#include "tomography/axis.h"

#include "common/messages.h"
#include "common/sizes.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PAIRS = 16 };
// Past this step, in half turns, a projection cannot be extrapolated from its neighbours.
#define COARSEST_STEP (1.0 / 60)
#define LEAST_CORRELATION 0.7

// The projection at a fractional row, blurred against noise.
static double *projection_at(const struct array *sinogram, double position)
{
    static const double blur[] = {1, 4, 6, 4, 1};
    const size_t columns = sinogram->shape[COLUMNS];
    const double row = fmin(fmax(floor(position), 0), (double)sinogram->shape[ROWS] - 2);
    const float *before = picture_row(sinogram, (size_t)row), *after = before + columns;
    double *made = allocate(columns, sizeof *made);
    for (size_t i = 0; i < columns; i++)
        for (size_t tap = 0; tap < 5; tap++) {
            const size_t at = smaller(larger(i + tap, 2) - 2, columns - 1);
            made[i] += blur[tap] * (before[at] + (position - row) * (after[at] - before[at]));
        }
    return made;
}

// Between a[i] and b[twice - i], where both exist.
static double correlation(const double *a, const double *b, size_t columns, size_t twice)
{
    const size_t first = twice < columns ? 0 : twice - columns + 1, last = twice - first;
    const double count = (double)(last - first + 1);
    double sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0;
    for (size_t i = first; i <= last; i++) {
        const double x = a[i] - a[first], y = b[twice - i] - b[last];
        sum_a += x;
        sum_b += y;
        aa += x * x;
        bb += y * y;
        ab += x * y;
    }
    // The mean of the two variances, so that a faint copy is no match.
    const double spread = (aa - sum_a * sum_a / count + bb - sum_b * sum_b / count) / 2;
    return spread > 0 ? (ab - sum_a * sum_b / count) / spread : 0;
}

// Matches the projections at `spare` rows from `start` on with those `apart` rows later. The axis
// is sought in the middle three quarters. NaN if nothing matches.
static double match_mirror_images(const struct array *sinogram, double start, double spare,
                                  double apart)
{
    const size_t columns = sinogram->shape[COLUMNS];
    const size_t first = columns / 4, last = 2 * columns - 2 - first;
    const size_t pairs = smaller(larger((size_t)round(spare), 1), MOST_PAIRS);
    double *scores = allocate(last + 1, sizeof *scores);
    for (size_t pair = 0; pair < pairs; pair++) {
        const double position = start + spare * ((double)pair + 0.5) / (double)pairs - 0.5;
        double *a = projection_at(sinogram, position),
               *b = projection_at(sinogram, position + apart);
        for (size_t twice = first; twice <= last; twice++)
            scores[twice] += correlation(a, b, columns, twice) / (double)pairs;
        free(a);
        free(b);
    }
    size_t best = first;
    for (size_t twice = first; twice <= last; twice++)
        best = scores[twice] > scores[best] ? twice : best;
    double axis = NAN;
    if (best > first && best < last && scores[best] > LEAST_CORRELATION) {
        // The top of the parabola through three scores.
        const double left = scores[best] - scores[best - 1],
                     right = scores[best] - scores[best + 1];
        axis = ((double)best + (left - right) / (2 * (left + right))) / 2;
    }
    detail("opposite projections match best, by %.3f, about column %.1f", scores[best],
           (double)best / 2);
    free(scores);
    return axis;
}

// The ends of half a turn are `1 - spare` steps short of opposite, and the object moves meanwhile.
// The rows next to them are two steps shorter, which tells by how much.
static double match_ends(const struct array *sinogram, double spare)
{
    const double last = (double)sinogram->shape[ROWS] - 1;
    const double near = match_mirror_images(sinogram, 0, 1, last);
    const double far = match_mirror_images(sinogram, 1, 1, last - 2);
    return isnan(far) ? near : near + (near - far) * (1 - spare) / 2;
}

static double determinant(const double a[3], const double b[3], const double c[3])
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

// The level of the air: the lower of the two edges' means.
static double background(const struct array *sinogram)
{
    const size_t rows = sinogram->shape[ROWS], columns = sinogram->shape[COLUMNS];
    const size_t wide = divide_up(columns, 100);
    double left = 0, right = 0;
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < wide; i++) {
            left += array_get(sinogram, row * columns + i);
            right += array_get(sinogram, (row + 1) * columns - 1 - i);
        }
    return fmin(left, right) / (double)(rows * wide);
}

// Fits axis + x cos + y sin by least squares. NaN unless each projection has the whole object.
static double fit_centre_of_mass(const struct array *sinogram, double step)
{
    const size_t rows = sinogram->shape[ROWS], columns = sinogram->shape[COLUMNS];
    const double air = background(sinogram);
    double products[3][3] = {{0}}, moments[3] = {0}, masses = 0, squares = 0;
    for (size_t row = 0; row < rows; row++) {
        const float *values = picture_row(sinogram, row);
        double mass = 0, moment = 0;
        for (size_t i = 0; i < columns; i++) {
            mass += values[i] - air;
            moment += (values[i] - air) * (double)i;
        }
        masses += mass / (double)rows;
        squares += mass * mass / (double)rows;
        const double angle = M_PI * step * (double)row, terms[] = {1, cos(angle), sin(angle)};
        for (size_t i = 0; i < 3; i++) {
            moments[i] += terms[i] * moment / mass;
            for (size_t j = 0; j < 3; j++)
                products[i][j] += terms[i] * terms[j];
        }
    }
    const double variation = sqrt(fmax(squares - masses * masses, 0)) / fabs(masses);
    detail("the projections' sums vary by %.2g%%", 100 * variation);
    if (!(variation < 0.02))
        return NAN;
    return determinant(moments, products[1], products[2]) /
           determinant(products[0], products[1], products[2]);
}

double axis_find(const struct array *sinogram, double step, const char *path)
{
    const size_t rows = sinogram->shape[ROWS], columns = sinogram->shape[COLUMNS];
    if (rows < 3 || columns < 8)
        fail("%s: a sinogram of %zux%zu is too small to find its axis in; give --center a column",
             path, columns, rows);
    const double half_turn = 1 / fabs(step), spare = (double)rows - half_turn;
    const bool has_pairs = spare > 0.99 || (spare > -0.01 && fabs(step) <= COARSEST_STEP);
    const double axis = !has_pairs     ? fit_centre_of_mass(sinogram, step)
                        : spare > 0.99 ? match_mirror_images(sinogram, 0, spare, half_turn)
                                       : match_ends(sinogram, spare);
    if (!(axis >= 0 && axis <= (double)columns - 1))
        fail("%s: the axis cannot be found, since %s; check --range, or give --center a column",
             path,
             has_pairs ? "projections half a turn apart are not mirror images"
                       : "the projections do not all hold the same whole object");
    note("the axis is at column %.2f", axis);
    return axis;
}
