#include "tomography/plausibility.h"

#include "common/messages.h"
#include "common/sizes.h"

#include <math.h>
#include <stdlib.h>

static double mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

// The standard deviation over the mean.
static double variation(const double *values, size_t count)
{
    const double middle = mean(values, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - middle) * (values[i] - middle);
    return sqrt(squares / (double)count) / fabs(middle);
}

void note_if_implausible(const struct array *sinogram, const struct slices *slices,
                         bool is_logarithm)
{
    const size_t rows = sinogram->shape[ROWS], columns = sinogram->shape[COLUMNS];
    double *row_sums = allocate(rows, sizeof *row_sums),
           *column_sums = allocate(columns, sizeof *column_sums);
    for (size_t row = 0; row < rows; row++) {
        const float *values = picture_row(sinogram, row);
        for (size_t column = 0; column < columns; column++) {
            row_sums[row] += values[column];
            column_sums[column] += values[column];
        }
    }
    // An object absorbs most in the middle, and as much in all at one angle as at another.
    const double edge = fmin(column_sums[0], column_sums[columns - 1]);
    const double middle = mean(column_sums + columns / 4, columns - columns / 4 * 2);
    const double by_row = variation(row_sums, rows), by_column = variation(column_sums, columns);
    if (!is_logarithm && middle > 0 && edge > 1.05 * middle)
        note("%s is brighter at its edges than in its middle, as raw counts are; those need --flat "
             "or --log",
             slices->path);
    else if (by_row > 0.1 && by_column < by_row / 10)
        note("%s looks transposed: a sinogram must have a row for each angle, and not a column as "
             "in scikit-image",
             slices->path);
    else if (by_row > 0.1 && slices->is_stack && middle > 0)
        note("%s: the sums of a sinogram's rows should be equal, and vary by %.0f%%; %s",
             slices->path, 100 * by_row,
             slices->kind == PROJECTIONS ? "leave out --projections if each page is a slice"
                                         : "give --projections if each page is an angle");
    free(row_sums);
    free(column_sums);
}
