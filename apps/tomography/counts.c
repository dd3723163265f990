#include "tomography/counts.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/input.h"
#include "files/npy.h"

#include <math.h>
#include <stdlib.h>

// A pixel is dead if the beam raises it by less than this share of what it does to a typical one.
#define DEAD_SHARE 0.05

// Both frames are F32, with a row for each slice or one for all.
struct calibration {
    const char *path;
    struct array dark, gain; // flat - dark, or NaN for a dead pixel
    size_t slices, dead;
    size_t *unusable; // values of living pixels, for each slice, since one may be read twice
};

static float *row_for(const struct array *frame, size_t slice)
{
    return picture_row(frame, frame->shape[ROWS] > 1 ? slice : 0);
}

static void add_row(struct array *sum, size_t slice, const struct array *frame, size_t row,
                    double weight)
{
    const size_t columns = sum->shape[COLUMNS];
    double *to = picture_row(sum, slice);
    for (size_t i = 0; i < columns; i++)
        to[i] += weight * array_get(frame, row * columns + i);
}

// Whether the pages are slices with a row for each frame, as the scan's sinograms have one for each
// angle. Otherwise they are frames with a row for each slice, or with one row for all.
static bool is_sorted_by_slice(const struct slices *frames, const struct slices *scan)
{
    const bool by_frame = frames->rows == scan->count, by_slice = frames->count == scan->count;
    if (frames->columns != scan->columns ||
        !(by_frame || by_slice || frames->rows == 1 || scan->count == 1))
        fail("%s: a frame is %zux%zu, and must have the scan's %zu columns and a row for each of "
             "its "
             "%zu slices%s",
             frames->path, frames->columns, frames->rows, scan->columns, scan->count,
             scan->kind == SINOGRAMS && frames->rows == scan->rows
                 ? "; give --projections if each page of the scan is an angle"
                 : "");
    if (by_frame && by_slice && scan->count > 1 && scan->kind == SINOGRAMS)
        note("%s has as many pages as rows; each page is taken as a frame, with a row for each "
             "slice",
             frames->path);
    return !by_frame && by_slice;
}

static struct array average_frames(const char *path, const struct slices *scan)
{
    struct slices *frames = slices_open(path, SINOGRAMS);
    const bool by_slice = is_sorted_by_slice(frames, scan);
    const size_t rows = by_slice || frames->rows > 1 ? scan->count : 1;
    const double weight = (double)rows / (double)(frames->count * frames->rows);
    struct array mean = picture_make(path, F64, rows, scan->columns, 1);
    for (size_t page = 0; page < frames->count; page++) {
        struct array frame = slices_read(frames, page, AS_STORED);
        for (size_t row = 0; row < frames->rows; row++)
            add_row(&mean, (by_slice ? page : row) % rows, &frame, row, weight);
        array_free(&frame);
    }
    slices_close(frames);
    return mean;
}

static bool has_one_axis(const char *path)
{
    if (!has_extension(path, "npy"))
        return false;
    struct npy npy = npy_open(path);
    input_close(&npy.input);
    return npy.array.rank == 1 && !npy.array.is_complex;
}

static struct array read_frame(const char *text, const struct slices *scan)
{
    char *end;
    const double number = strtod(text, &end);
    struct array mean;
    if (end != text && !*end) {
        mean = picture_make(text, F32, 1, scan->columns, 1);
        for (size_t i = 0; i < scan->columns; i++)
            array_set(&mean, i, number);
    } else if (has_one_axis(text)) {
        const struct array row = npy_read(text);
        if (row.shape[0] != scan->columns)
            fail("%s has %zu values, and the scan has %zu columns", text, row.shape[0],
                 scan->columns);
        mean =
            (struct array){row.type, .rank = 3, .shape = {1, scan->columns, 1}, .data = row.data};
    } else {
        mean = average_frames(text, scan);
    }
    array_convert(&mean, F32, 1);
    return mean;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// Marks a row's dead pixels, and returns their count.
static size_t mark_dead(float *gain, size_t columns)
{
    float *sorted = allocate(columns, sizeof *sorted);
    for (size_t i = 0; i < columns; i++)
        sorted[i] = isfinite(gain[i]) ? gain[i] : 0;
    qsort(sorted, columns, sizeof *sorted, compare_floats);
    const double least = DEAD_SHARE * fmaxf(sorted[columns / 2], 0);
    free(sorted);
    size_t dead = 0;
    for (size_t i = 0; i < columns; i++)
        if (!isfinite(gain[i]) || gain[i] <= least) {
            gain[i] = NAN;
            dead++;
        }
    return dead;
}

struct calibration *calibration_read(const char *flat, const char *dark, const struct slices *scan)
{
    struct calibration *made = allocate(1, sizeof *made);
    *made = (struct calibration){scan->path, read_frame(dark, scan), .slices = scan->count,
                                 .unusable = allocate(scan->count, sizeof *made->unusable)};
    struct array bright = read_frame(flat, scan);
    const size_t rows = larger(bright.shape[ROWS], made->dark.shape[ROWS]),
                 pixels = rows * scan->columns;
    made->gain = picture_make(flat, F32, rows, scan->columns, 1);
    for (size_t row = 0; row < rows; row++) {
        float *gain = row_for(&made->gain, row);
        const float *high = row_for(&bright, row), *low = row_for(&made->dark, row);
        for (size_t i = 0; i < scan->columns; i++)
            gain[i] = high[i] - low[i];
        made->dead += mark_dead(gain, scan->columns);
    }
    array_free(&bright);
    if (made->dead > pixels / 10 * 9)
        fail("--flat=%s is no brighter than --dark=%s in %zu of %zu pixels; are they swapped?",
             flat, dark, made->dead, pixels);
    return made;
}

// Fills each run of NaNs with a line between its neighbours.
static void interpolate_gaps(float *row, size_t columns)
{
    for (size_t first = 0, end; first < columns; first = end + 1) {
        for (end = first; end < columns && isnan(row[end]);)
            end++;
        const float after = end < columns ? row[end] : first ? row[first - 1] : 0;
        const float before = first ? row[first - 1] : after;
        for (size_t i = first; i < end; i++)
            row[i] = before + (after - before) * (float)(i - first + 1) / (float)(end - first + 1);
    }
}

void counts_to_attenuation(struct calibration *calibration, struct array *sinogram, size_t slice)
{
    const size_t columns = sinogram->shape[COLUMNS];
    const float *dark = row_for(&calibration->dark, slice),
                *gain = row_for(&calibration->gain, slice);
    size_t unusable = 0;
    for (size_t angle = 0; angle < sinogram->shape[ROWS]; angle++) {
        float *row = picture_row(sinogram, angle);
        for (size_t i = 0; i < columns; i++) {
            const float share = (row[i] - dark[i]) / gain[i];
            const bool is_usable = share > 0 && share < INFINITY;
            row[i] = is_usable ? -logf(share) : NAN;
            unusable += !is_usable && !isnan(gain[i]);
        }
        interpolate_gaps(row, columns);
    }
    calibration->unusable[slice] = unusable;
}

void calibration_close(struct calibration *calibration)
{
    if (!calibration)
        return;
    size_t unusable = 0;
    for (size_t slice = 0; slice < calibration->slices; slice++)
        unusable += calibration->unusable[slice];
    if (calibration->dead)
        note("%zu of the detector's pixels hardly answer to the beam, and were interpolated",
             calibration->dead);
    if (unusable)
        note("%s: %zu values are not above the dark level, and were interpolated",
             calibration->path, unusable);
    array_free(&calibration->dark);
    array_free(&calibration->gain);
    free(calibration->unusable);
    free(calibration);
}
