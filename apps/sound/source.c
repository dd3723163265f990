#include "sound/sound.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/npy.h"
#include "files/range.h"
#include "sound/coding.h"
#include "sound/header.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CHANNELS = 1024 };

struct file {
    struct source source;
    struct npy npy; // its `input` serves for all formats
    SNDFILE *sound;
    bool has_doubles;
    double largest; // of the doubles so far
    float scale;    // of an array's values
};

static size_t read_sound(struct file *file, struct array *into, size_t frames)
{
    const struct source *source = &file->source;
    const size_t got =
        (size_t)(into->type == F64 ? sf_readf_double(file->sound, into->data, (sf_count_t)frames)
                                   : sf_readf_float(file->sound, into->data, (sf_count_t)frames));
    const size_t reached = source->position + got;
    if (got < frames && source->sound.frames != SIZE_MAX && reached < source->sound.frames)
        fail("%s: the file is truncated or damaged: only %zu of its %zu frames can be read",
             file->npy.input.path, reached, source->sound.frames);
    if (sf_error(file->sound))
        fail("%s: the file is damaged near frame %zu: %s", file->npy.input.path, reached,
             sf_strerror(file->sound));
    return got;
}

static size_t read_array(struct file *file, struct array *into, size_t frames)
{
    struct npy *npy = &file->npy;
    const struct source *source = &file->source;
    const size_t channels = source->stream.channels, parts = (size_t)1 << npy->array.is_complex;
    if (!npy->is_fortran) {
        npy_read_values(npy, into, frames * channels);
        return frames;
    }
    // In Fortran order, the file has one whole column after another.
    struct array column = {into->type, .data = allocate(frames * parts, type_size(into->type))};
    for (size_t channel = 0; channel < channels; channel += parts) {
        const size_t first = channel * source->sound.frames + source->position * parts;
        input_seek(&npy->input, npy->data_offset + first * npy->encoding.width);
        npy_read_values(npy, &column, frames * parts);
        for (size_t i = 0; i < frames * parts; i++)
            array_set(into, i / parts * channels + channel + i % parts, array_get(&column, i));
    }
    array_free(&column);
    return frames;
}

static size_t read_floats(struct file *file, float *samples, size_t frames)
{
    const size_t channels = file->source.stream.channels;
    struct array into = {F32, .rank = 1, .shape = {frames * channels}, .data = samples};
    if (file->has_doubles)
        into = array_like(&into, F64, false);
    const size_t got = (file->sound ? read_sound : read_array)(file, &into, frames);
    if (!file->has_doubles)
        return got;
    file->largest = fmax(file->largest, array_largest(&into));
    // Only at the end is it known that all are too small.
    if (file->largest > 1 || file->source.position + got == file->source.sound.frames)
        require_float_range(file->largest, file->npy.input.path);
    for (size_t i = 0; i < got * channels; i++)
        samples[i] = (float)array_get(&into, i);
    array_free(&into);
    return got;
}

static size_t file_read(struct stream *stream, float *samples, size_t frames)
{
    struct file *file = (struct file *)stream;
    struct source *source = &file->source;
    if (source->ended)
        return 0;
    const size_t got =
        read_floats(file, samples, smaller(frames, source->sound.frames - source->position));
    const size_t count = got * stream->channels;
    if (is_cu8(source->sound.format))
        for (size_t i = 0; i < count; i++)
            samples[i] = cu8_from_library(samples[i]);
    else if (file->scale != 1)
        for (size_t i = 0; i < count; i++)
            samples[i] *= file->scale;
    else if (!integer_bits(source->sound.format))
        for (size_t i = 0; i < count; i++)
            if (!isfinite(samples[i]))
                fail("%s: frame %zu has a sample of %g, and all must be finite",
                     file->npy.input.path, source->position + i / stream->channels, samples[i]);
    source->position += got;
    source->ended = got < frames;
    return got;
}

static void file_close(struct stream *stream)
{
    struct file *file = (struct file *)stream;
    if (file->sound)
        sf_close(file->sound);
    input_close(&file->npy.input);
    free(file);
}

// Without a header, the extension is all that tells the format.
static SF_INFO describe_radio_samples(struct input *input, int format)
{
    char start[12] = {0};
    input_read(input, start, smaller(sizeof start, input->size));
    if (!memcmp(start + 8, "WAVE", 4) && start[0] == 'R')
        fail("%s: it is a WAV file, not raw samples; name it .wav", input->path);
    const size_t surplus = input->size % (2 * (size_t)sample_bytes(format));
    if (surplus)
        note("%s: the last sample has only %zu of its %d bytes, and is left out", input->path,
             surplus, 2 * sample_bytes(format));
    return (SF_INFO){.samplerate = 1, .channels = 2, .format = format};
}

static void open_sound(struct file *file, const char *path)
{
    file->npy.input = input_open(path);
    const int radio = radio_format(path);
    SF_INFO info = radio ? describe_radio_samples(&file->npy.input, radio) : (SF_INFO){0};
    if (!(file->sound = sf_open(path, SFM_READ, &info)))
        fail("%s: it cannot be read as sound: %s%s", path, sf_strerror(NULL),
             sf_error(NULL) == SF_ERR_UNRECOGNISED_FORMAT
                 ? " Raw radio samples must be named .cu8, .cs8, .cs16 or .cf32."
                 : "");
    file->sound = header_verify(file->sound, &info, &file->npy.input);
    file->has_doubles = sample_bytes(info.format) == 8;
    // The length of an MP3 file is only an estimate.
    const bool is_counted =
        info.frames != SF_COUNT_MAX && (info.format & SF_FORMAT_TYPEMASK) <= SF_FORMAT_RF64;
    file->source.stream.channels = (size_t)info.channels;
    file->source.sound = (struct sound){.rate = radio ? 0 : (size_t)info.samplerate,
                                        .frames = is_counted ? (size_t)info.frames : SIZE_MAX,
                                        .format = info.format,
                                        .is_complex = radio,
                                        .is_flat = radio};
}

static void open_array(struct file *file, const char *path)
{
    file->npy = npy_open(path);
    const struct array *array = &file->npy.array;
    const size_t columns = array->rank == 2 ? array->shape[1] : array->rank == 1;
    if (columns < 1 || columns > MOST_CHANNELS)
        fail("%s: the shape is %s; sound has a row for each frame, and 1 to %d columns", path,
             array_shape_text(array), MOST_CHANNELS);
    if (columns > array->shape[0] && array->shape[0])
        note("%s: a row is a frame, so this is %zu frames of %zu channels; transpose it if a row "
             "is a channel",
             path, array->shape[0], columns);
    npy_note_surplus(&file->npy);
    file->has_doubles = array->type == F64;
    file->source.stream.channels = columns << array->is_complex;
    file->source.sound =
        (struct sound){0, array->shape[0], SF_FORMAT_FLOAT, array->is_complex, array->rank == 1};
}

struct source *source_open(const char *path)
{
    struct file *file = allocate(1, sizeof *file);
    file->source.stream = (struct stream){.read = file_read, .close = file_close};
    file->scale = 1;
    (has_extension(path, "npy") ? open_array : open_sound)(file, path);
    return &file->source;
}

void source_scale_integers(struct source *source)
{
    struct file *file = (struct file *)source;
    if (file->npy.encoding.kind != 'i' || file->npy.encoding.width != 2)
        return;
    file->scale = -1.0f / INT16_MIN;
    source->sound.format = SF_FORMAT_PCM_16;
}

void source_pair_channels(struct source *source)
{
    if (source->stream.channels % 2)
        fail("%s: --iq needs pairs of channels, and there are %zu",
             ((struct file *)source)->npy.input.path, source->stream.channels);
    source->sound.is_complex = true;
}
