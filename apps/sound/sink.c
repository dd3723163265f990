#include "sound/sound.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "common/system.h"
#include "files/npy.h"
#include "sound/coding.h"
#include "sound/library.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>

struct sink {
    struct output *output;
    size_t channels, clipped;
    struct sound_file file;
    SNDFILE *sound;
    int format, bits; // the second is 0 for floating point
    float peak;
    struct array array; // for .npy, without data
};

static int container_of(const char *path)
{
    static const struct {
        const char *extension;
        int format;
    } known[] = {{"wav", SF_FORMAT_WAV},  {"flac", SF_FORMAT_FLAC}, {"aiff", SF_FORMAT_AIFF},
                 {"aif", SF_FORMAT_AIFF}, {"w64", SF_FORMAT_W64},   {"rf64", SF_FORMAT_RF64},
                 {"caf", SF_FORMAT_CAF}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (has_extension(path, known[i].extension))
            return known[i].format;
    return radio_format(path) & SF_FORMAT_TYPEMASK;
}

struct output *sink_create(const char *path)
{
    if (!container_of(path) && !has_extension(path, "npy"))
        misuse("%s: the name to write must end in .wav, .flac, .aiff, .w64, .rf64, .caf, .cu8, "
               ".cs8, .cs16, .cf32 or .npy",
               path);
    return output_open(path);
}

static bool is_floating(int coding)
{
    return coding == SF_FORMAT_FLOAT || coding == SF_FORMAT_DOUBLE;
}

// The input's coding, or the nearest that the container has.
static void choose_coding(SF_INFO *info, int container, int wanted, const char *path)
{
    const int bits = integer_bits(wanted);
    const int other_eight = wanted == SF_FORMAT_PCM_U8 ? SF_FORMAT_PCM_S8 : SF_FORMAT_PCM_U8;
    const int nearest = bits == 8                          ? other_eight
                        : bits > 16 || is_floating(wanted) ? SF_FORMAT_PCM_24
                                                           : SF_FORMAT_PCM_16;
    // Codings that work in blocks would change the length, and lose quality a second time.
    info->format = container | wanted;
    if (sample_bytes(wanted) && sf_format_check(info))
        return;
    info->format = container | nearest;
    if (!sf_format_check(info))
        fail("%s: this kind of file cannot hold %d channels; .wav and .npy hold more", path,
             info->channels);
    if (bits != 8)
        note("%s cannot keep the input's sample format, and gets %d-bit integers", path,
             integer_bits(nearest));
}

static void open_sound(struct sink *sink, struct sound sound)
{
    const char *path = sink->output->path;
    int container = container_of(path);
    const int coding = sound.format & SF_FORMAT_SUBMASK;
    const int bytes = sample_bytes(coding) ? sample_bytes(coding) : 2;
    // The lengths in a WAV or AIFF file have 32 bits. RF64 turns back into WAV if it stays small.
    const bool is_long = (double)sound.frames * (double)sink->channels * bytes > 0xFFF00000;
    if (container == SF_FORMAT_AIFF && is_long && sound.frames != SIZE_MAX)
        fail("%s: an AIFF file holds at most 4 GiB; .wav and .caf hold more", path);
    if (container == SF_FORMAT_WAV && is_long)
        container = SF_FORMAT_RF64;
    if (container == SF_FORMAT_WAV && (sound.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAVEX)
        container = SF_FORMAT_WAVEX;

    SF_INFO info = {.samplerate = (int)sound.rate, .channels = (int)sink->channels};
    if (!(info.format = radio_format(path)))
        choose_coding(&info, container, coding, path);
    else if (sink->channels != 2)
        fail("%s holds the I and Q of one signal, and the result has %zu channel%s", path,
             sink->channels,
             sink->channels == 1 ? "; --mix makes I and Q of it"
                                 : "s; --iq says that two are I and Q already");
    sink->format = info.format;
    sink->file = (struct sound_file){sink->output->stream, path};
    if (!(sink->sound = sound_open(&sink->file, SFM_WRITE, &info)))
        fail("cannot write %s: %s", path, sf_strerror(NULL));
    if (is_long && has_extension(path, "wav"))
        sf_command(sink->sound, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    // That chunk holds the time of day, which would make equal results differ.
    sf_command(sink->sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    if (!is_floating(info.format & SF_FORMAT_SUBMASK))
        sink->bits = integer_bits(info.format) ? integer_bits(info.format) : 16;
}

struct sink *sink_open(struct output *output, struct sound sound, size_t channels)
{
    struct sink *sink = allocate(1, sizeof *sink);
    sink->output = output;
    sink->channels = channels;
    // With --time, each round writes the file anew.
    if (!make_empty(output->stream))
        fail_with_errno("cannot write %s", output->path);
    if (container_of(output->path)) {
        open_sound(sink, sound);
        return sink;
    }
    sink->array = (struct array){F32, sound.is_complex, .rank = sound.is_flat ? 1 : 2,
                                 .shape = {0, channels >> sound.is_complex}};
    npy_write_header(output, &sink->array);
    return sink;
}

// libsndfile reads integers by one scale and writes floats by another, and it truncates. Rounding
// here keeps a sample that did not change exactly as it was.
static sf_count_t write_integers(struct sink *sink, const float *samples, size_t count)
{
    const double top = ldexp(1, sink->bits - 1), unit = ldexp(1, 32 - sink->bits);
    const bool is_offset = is_cu8(sink->format);
    int *rounded = allocate(count, sizeof *rounded);
    for (size_t i = 0; i < count; i++) {
        const double sample = is_offset ? cu8_to_library(samples[i]) : samples[i];
        const double nearest = rint(sample * top);
        const double kept = nearest < -top ? -top : nearest >= top ? top - 1 : nearest;
        sink->clipped += kept != nearest;
        rounded[i] = (int)(kept * unit);
    }
    const sf_count_t written = sf_write_int(sink->sound, rounded, (sf_count_t)count);
    free(rounded);
    return written;
}

void sink_write(struct sink *sink, const float *samples, size_t frames)
{
    const size_t count = frames * sink->channels;
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(samples[i]) <= sink->peak) && !isfinite(sink->peak = fabsf(samples[i])))
            fail("cannot write %s: the samples are so large that the result overflows the range of "
                 "single-precision float; scale them down",
                 sink->output->path);
    if (!sink->sound) {
        output_write(sink->output, samples, count * sizeof *samples);
        sink->array.shape[0] += frames;
        return;
    }
    const sf_count_t written = sink->bits ? write_integers(sink, samples, count)
                                          : sf_write_float(sink->sound, samples, (sf_count_t)count);
    if ((size_t)written != count)
        fail("cannot write %s: %s", sink->output->path, sf_strerror(sink->sound));
}

void sink_close(struct sink *sink)
{
    if (sink->sound) {
        // Without this, a FLAC file of no frames would have no header either.
        sf_command(sink->sound, SFC_UPDATE_HEADER_NOW, NULL, 0);
        const int status = sf_close(sink->sound);
        if (status)
            fail("cannot write %s: %s", sink->output->path, sf_error_number(status));
    } else {
        output_seek(sink->output, 0);
        npy_write_header(sink->output, &sink->array);
    }
    if (sink->clipped)
        note("%s: %zu samples went past full scale, and were clipped", sink->output->path,
             sink->clipped);
    // Floats hold any value, but a player clips them.
    if (sink->sound && !sink->bits && !radio_format(sink->output->path) && sink->peak > 2)
        note("%s: samples reach %.6g, and full scale is 1", sink->output->path, sink->peak);
    free(sink);
}
