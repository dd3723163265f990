// The whole job of cl-fft: de-chirp, transform and power, for rows of any length.
#pragma once

#include "files/array.h"

enum trigonometry { MEASURED = 1, NATIVE, PRECISE };

struct transform {
    size_t length;
    bool inverse, power;
    double chirp;        // cycles per sample squared
    size_t chirp_period; // the points after which the chirp starts again
    int trigonometry;
};

// `in` is complex F32. So is `out`, unless it is for the power.
void transform_rows(const struct transform *job, const struct array *in, struct array *out);

// The kernels and buffers of a job, for rows that come in several batches. `job` must outlive the
// plan. The buffers are no larger than `most_rows` rows need, which is at least 1.
struct plan *plan_make(const struct transform *job, size_t most_rows);
void plan_release(struct plan *plan);

// `in` is complex. So is `out`, unless it is for the power. The chirp starts again in each batch.
void plan_run(struct plan *plan, const float *in, float *out, size_t rows);
