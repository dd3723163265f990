// cl-fft: the Fourier transform of each row of an array or a recording, and spectrograms.
#include "common/device.h"
#include "common/messages.h"
#include "common/options.h"
#include "common/sizes.h"
#include "fft/spectrogram.h"
#include "files/npy.h"
#include "files/range.h"

enum { LONGEST = 1 << 24, USUAL_LENGTH = 1024 };

static struct transform job = {.trigonometry = MEASURED};
static struct spectrogram spectrogram = {.most_rows = 1024, .most_columns = 8192};
static double sample_rate;
static bool is_paired;

static const char usage[] =
    "Usage: cl-fft [OPTIONS] IN OUT.npy\n"
    "       cl-fft [OPTIONS] IN PICTURE\n"
    "Transforms each row of an array, as numpy.fft.fft does, in single precision.\n"
    "IN is .npy, or a recording, which is one row: .wav and other sound, or raw radio samples in\n"
    ".cu8, .cs8, .cs16 or .cf32. A PICTURE (.png, .jpg, .tif) gets a spectrogram.\n";

static const struct setting settings[] = {
    {"inverse", NULL, "as numpy.fft.ifft", .flag = &job.inverse},
    {"chirp", "RATE", "first multiply by exp(-i pi RATE t^2), where t is 0 at each row's start",
     .number = &job.chirp, .least = -1e30, .most = 1e30},
    {"sample-rate", "HZ", "makes t seconds, and RATE Hz per second (default: the file's, or 1)",
     .number = &sample_rate, .least = 1e-9, .most = 1e15},
    {"power", NULL, "write the squared magnitudes", .flag = &job.power},
    {"length", "N", "after --chirp, cut rows into transforms of N points (a picture's: 1024)",
     .whole = &job.length, .least = 1, .most = LONGEST},
    {"iq", NULL, "a sound file's channels are pairs of I and Q", .flag = &is_paired},
    {"height", "ROWS", "the most in a picture; more transforms are averaged (default: 1024)",
     .whole = &spectrogram.most_rows, .least = 1, .most = 65500},
    {"width", "COLUMNS", "the most in a picture; each shows its strongest bin (default: 8192)",
     .whole = &spectrogram.most_columns, .least = 1, .most = 65500},
    {"decibels", "DB", "from a picture's black to its white (default: down to the noise)",
     .number = &spectrogram.decibels, .least = 1, .most = 300},
    {"trigonometry", "measured|native|precise", "default: native if it measures accurate enough",
     .choice = &job.trigonometry},
    {0},
};

static struct array read_array(const char *path)
{
    if (is_paired)
        misuse("--iq is for sound files; an array has I and Q as complex numbers");
    struct array in = npy_read(path);
    if (!in.rank || !array_elements(&in))
        fail("%s: the shape is %s, so there is no row to transform", path, array_shape_text(&in));
    array_convert_checked(&in, F32, 1, path);
    return in;
}

// The transform of one point is that point, which nobody wants of a column. Returns how many axes
// of length 1 were taken from the end.
static int lay_columns_down(struct array *in, const char *path)
{
    const int rank = in->rank;
    while (in->rank > 1 && in->shape[in->rank - 1] == 1 && job.length != 1)
        in->rank--;
    const size_t row = in->shape[in->rank - 1];
    if (in->rank < rank && row > 1)
        note("%s has columns of %zu points, and no longer rows; the columns are transformed", path,
             row);
    else if (in->rank == 2 && row == 2 && in->shape[0] > 64 && !in->is_complex && !job.length)
        note("%s: each row of 2 points is transformed; if they are I and Q, make them complex, and "
             "if they are channels, transpose the array",
             path);
    return rank - in->rank;
}

static void scale_chirp(void)
{
    if (sample_rate > 0)
        job.chirp /= sample_rate * sample_rate;
}

// Settles the length, and with --length gives the array its new axis.
static void cut_into_rows(struct array *in, const char *path)
{
    const size_t row = job.chirp_period = in->shape[in->rank - 1];
    if (row > (job.length ? INT32_MAX : LONGEST))
        fail("%s: a row has %zu points; the limit is %d, or %d if --length cuts it up", path, row,
             LONGEST, INT32_MAX);
    if (!job.length) {
        job.length = row;
        return;
    }
    if (row % job.length)
        fail("%s: a row has %zu points, which --length=%zu does not divide", path, row, job.length);
    if (in->rank == MOST_AXES)
        fail("the result would have more than %d axes", MOST_AXES);
    in->shape[in->rank - 1] = row / job.length;
    in->shape[in->rank++] = job.length;
}

static void transform_array(const char *from, struct output *output)
{
    struct array in = read_array(from);
    const int dropped_axes = lay_columns_down(&in, from);
    const bool is_cut = job.length;
    cut_into_rows(&in, from);
    scale_chirp();
    array_make_complex(&in);
    struct array out = array_like(&in, F32, !job.power);
    out.rank += is_cut ? 0 : dropped_axes;

    device_open();
    transform_rows(&job, &in, &out);
    device_close();

    if (array_is_finite(&in))
        array_require_no_overflow(&out, from);
    else
        note("%s has NaN or infinite values, which spread over their rows", from);
    if (job.power && array_largest(&out) == 0 && array_is_finite(&in) && array_largest(&in) > 0)
        fail("%s: the values are so small that their power is below the range of single-precision "
             "float; scale them up",
             from);
    npy_write(output, &out);
    array_free(&out);
    array_free(&in);
}

static struct recording open_recording(const char *path, const char *channels_become)
{
    const struct recording recording = recording_open(path, is_paired);
    if (!recording.frames)
        fail("%s: the recording has no samples", path);
    if (recording.frames < job.length)
        fail("%s: the recording has %zu samples, fewer than --length=%zu", path, recording.frames,
             job.length);
    if (recording.signals > 1)
        note("%s has %zu channels, which %s%s", path, recording.signals, channels_become,
             recording.is_complex || recording.signals % 2 ? "" : "; --iq takes two as I and Q");
    if (sample_rate == 0)
        sample_rate = (double)recording.rate;
    return recording;
}

// The array has all rows of one signal together, and a block has some rows of each.
struct spectra {
    struct output *output;
    size_t start, rows; // of the data in the file; of each signal
};

static void write_block(void *context, const struct array *block, size_t first)
{
    const struct spectra *spectra = context;
    const size_t values = block->shape[2] << block->is_complex, rows = block->shape[1];
    for (size_t signal = 0; signal < block->shape[0]; signal++) {
        output_seek(spectra->output,
                    spectra->start + (signal * spectra->rows + first) * values * sizeof(float));
        output_write(spectra->output, array_at(block, signal * rows * values),
                     rows * values * sizeof(float));
    }
}

static void transform_recording(const char *from, struct output *output)
{
    struct recording recording =
        open_recording(from, "are transformed apart, along the first axis");
    const bool is_cut = job.length;
    if (!is_cut && (job.length = recording.frames) > LONGEST)
        fail("%s has %zu samples, and one transform takes at most %d; cut it up with --length",
             from, recording.frames, LONGEST);
    if (recording.frames % job.length)
        note("%s: the last %zu samples do not fill a row, and are left out", from,
             recording.frames % job.length);
    scale_chirp();

    struct spectra spectra = {output, .rows = recording_rows(&recording, job.length, job.length)};
    struct array shape = {F32, .is_complex = !job.power};
    if (recording.signals > 1)
        shape.shape[shape.rank++] = recording.signals;
    if (is_cut)
        shape.shape[shape.rank++] = spectra.rows;
    shape.shape[shape.rank++] = job.length;
    npy_write_header(output, &shape);
    spectra.start = (size_t)ftello(output->stream);

    device_open();
    recording_transform(&recording, job, (struct framing){.hop = job.length}, write_block,
                        &spectra);
    device_close();
}

static void draw(const char *from, struct picture_writer *writer)
{
    if (job.inverse)
        misuse("a spectrogram is of the forward transform; --inverse needs a .npy output");
    struct array in = {0};
    if (has_extension(from, "npy")) {
        in = read_array(from);
        array_require_finite(&in, from);
        lay_columns_down(&in, from);
    }
    struct recording recording =
        in.data ? recording_of_array(&in, from) : open_recording(from, "are averaged");
    // An array of several rows is cut into transforms already.
    spectrogram.overlaps = in.rank < 2 || recording.chirp_period == recording.frames;
    if (!spectrogram.overlaps)
        cut_into_rows(&in, from);
    else if (!job.length)
        job.length = smaller(USUAL_LENGTH, recording.frames);
    if (recording.frames < job.length)
        fail("%s has %zu points, fewer than --length=%zu", from, recording.frames, job.length);
    scale_chirp();
    spectrogram.rate = sample_rate;

    device_open();
    spectrogram_draw(spectrogram, &recording, job, writer);
    device_close();
    picture_writer_close(writer);
    array_free(&in);
}

int main(int argc, char **argv)
{
    struct command_line line = {.usage = usage, .settings = settings};
    options_parse(&line, argc, argv);
    options_expect(&line, 2, 2, "IN and OUT");
    const char *from = line.operands[0], *to = line.operands[1];
    if (!picture_format_of(to))
        misuse(
            "%s: the name to write must end in .npy or, for a spectrogram, in .png, .jpg or .tif",
            to);
    if (picture_format_of(to) != NPY)
        draw(from, picture_writer_open(to));
    else if (has_extension(from, "npy"))
        transform_array(from, npy_create(to));
    else
        transform_recording(from, npy_create(to));
    outputs_commit();
    return 0;
}
