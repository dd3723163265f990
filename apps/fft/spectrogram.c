#include "fft/spectrogram.h"

#include "common/messages.h"
#include "common/sizes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// The span of the colours, in decibels, if the noise decides it. Floats show no more than the most.
#define LEAST_DECIBELS 30
#define MOST_DECIBELS 120

// A pixel stands for `down` transforms, whose power is averaged, and for `across` bins, of which it
// shows the strongest, so that a narrow carrier does not fade.
struct canvas {
    size_t transforms, down;
    size_t bins, across;
    size_t lowest;       // the bin of the lowest frequency
    double scale;        // makes the power of a tone at full scale 1
    double *sums;        // for each point of a transform, over the current row of pixels
    struct array levels; // in decibels
};

static void finish_row(struct canvas *canvas, size_t length, size_t row, size_t transforms)
{
    float *levels = picture_row(&canvas->levels, row);
    for (size_t column = 0; column < canvas->levels.shape[COLUMNS]; column++) {
        double power = DBL_MIN;
        for (size_t bin = column * canvas->across;
             bin < smaller((column + 1) * canvas->across, canvas->bins); bin++) {
            const size_t point = canvas->lowest + bin;
            double *sum = &canvas->sums[point < length ? point : point - length];
            power = fmax(power, *sum * canvas->scale / (double)transforms);
            *sum = 0;
        }
        levels[column] = (float)(10 * log10(power));
    }
}

static void add_block(void *context, const struct array *block, size_t first)
{
    struct canvas *canvas = context;
    const size_t signals = block->shape[0], rows = block->shape[1], length = block->shape[2];
    for (size_t row = 0; row < rows; row++) {
        for (size_t signal = 0; signal < signals; signal++) {
            const float *power = array_at(block, (signal * rows + row) * length);
            for (size_t i = 0; i < length; i++)
                canvas->sums[i] += power[i];
        }
        const size_t at = first + row, gathered = at % canvas->down + 1;
        if (gathered == canvas->down || at + 1 == canvas->transforms)
            finish_row(canvas, length, at / canvas->down, gathered);
    }
}

// Hann's. Without one, a strong tone would leak over the whole row.
static float *make_window(size_t length)
{
    float *window = allocate(length, sizeof *window);
    for (size_t i = 0; i < length; i++)
        window[i] =
            length < 2 ? 0.5f : (float)(0.5 - 0.5 * cos(2 * M_PI * (double)i / (double)length));
    return window;
}

// At half a window apart, every sample counts. A short recording's rows come closer, to fill the
// picture.
static size_t choose_hop(struct spectrogram wishes, size_t frames, size_t length)
{
    const size_t filling = divide_up(frames - length + 1, wishes.most_rows);
    return wishes.overlaps ? smaller(larger(filling, divide_up(length, 32)), divide_up(length, 2))
                           : length;
}

// How far below `white` the weakest tenth of the pixels begins, in whole decibels. Digital silence,
// which lies past any span, is not counted.
static double depth_of_noise(const struct array *levels, double white)
{
    size_t counts[2 * MOST_DECIBELS] = {0}, counted = 0, depth = 0;
    for (size_t i = 0, pixels = array_values(levels); i < pixels; i++) {
        const double below = white - array_get(levels, i);
        if (below < 2 * MOST_DECIBELS) {
            counts[(size_t)below]++;
            counted++;
        }
    }
    for (size_t above = 0; above < counted - counted / 10;)
        above += counts[depth++];
    return fmin(fmax((double)depth, LEAST_DECIBELS), MOST_DECIBELS);
}

// The colours grow steadily brighter, so the picture reads in gray too.
static struct array paint(const struct array *levels, double black, double white)
{
    static const uint8_t colours[][3] = {{0, 0, 0},      {30, 20, 110},  {150, 35, 120},
                                         {240, 100, 40}, {255, 200, 50}, {255, 255, 255}};
    const size_t steps = sizeof colours / sizeof *colours - 1;
    struct array picture =
        picture_make("the spectrogram", U8, levels->shape[ROWS], levels->shape[COLUMNS], 3);
    for (size_t i = 0, pixels = array_values(levels); i < pixels; i++) {
        const double place =
            (double)steps * fmax(array_get(levels, i) - black, 0) / (white - black);
        const size_t step = smaller((size_t)place, steps - 1);
        for (size_t c = 0; c < 3; c++)
            array_set(&picture, 3 * i + c,
                      colours[step][c] +
                          (place - (double)step) * (colours[step + 1][c] - colours[step][c]));
    }
    return picture;
}

static void note_axes(const struct canvas *canvas, size_t length, size_t hop, double rate)
{
    const double bin = (rate > 0 ? rate : 1) / (double)length, lowest = (double)canvas->lowest;
    const char *frequency = rate > 0 ? "Hz" : "cycles a sample";
    note("across: %zu columns from %.8g %s on, %.6g apart%s", canvas->levels.shape[COLUMNS],
         canvas->lowest ? bin * (lowest - (double)length) : 0, frequency,
         bin * (double)canvas->across, rate > 0 ? "" : "; --sample-rate gives Hz");
    note("down: %zu rows, %.6g %s apart", canvas->levels.shape[ROWS],
         (double)(hop * canvas->down) / (rate > 0 ? rate : 1), rate > 0 ? "s" : "samples");
}

void spectrogram_draw(struct spectrogram wishes, struct recording *recording, struct transform job,
                      struct picture_writer *writer)
{
    const size_t length = job.length, hop = choose_hop(wishes, recording->frames, length);
    // A real signal's negative frequencies mirror the others, until a chirp is taken out.
    const bool is_two_sided = recording->is_complex || job.chirp != 0;
    const double amplitude = (double)length / (recording->is_complex ? 2 : 4);
    struct canvas canvas = {.transforms = recording_rows(recording, length, hop),
                            .bins = is_two_sided ? length : length / 2 + 1,
                            .lowest = is_two_sided ? (length - length / 2) % length : 0,
                            .scale = 1 / (amplitude * amplitude * (double)recording->signals),
                            .sums = allocate(length, sizeof *canvas.sums)};
    canvas.down = divide_up(canvas.transforms, wishes.most_rows);
    canvas.across = divide_up(canvas.bins, wishes.most_columns);
    canvas.levels = picture_make("the spectrogram", F32, divide_up(canvas.transforms, canvas.down),
                                 divide_up(canvas.bins, canvas.across), 1);
    float *window = make_window(length);
    job.power = true;
    recording_transform(recording, job, (struct framing){hop, window}, add_block, &canvas);
    free(window);
    free(canvas.sums);

    double white = -INFINITY;
    for (size_t i = 0, pixels = array_values(&canvas.levels); i < pixels; i++)
        white = fmax(white, array_get(&canvas.levels, i));
    if (white < 10 * log10(2 * DBL_MIN)) {
        note("%s is silent", recording->path);
        white = 0;
    }
    const double black =
        white - (wishes.decibels > 0 ? wishes.decibels : depth_of_noise(&canvas.levels, white));
    note_axes(&canvas, length, hop, wishes.rate);
    note("colours: black at %.1f dB of full scale, and white at %.1f dB", black, white);
    struct array picture = paint(&canvas.levels, black, white);
    array_free(&canvas.levels);
    picture_writer_add(writer, &picture, (struct tones){UINT8_MAX, .depth = U8});
}
