// cl-resample: a change of sample rate, and a digital down-converter.
#include "common/device.h"
#include "common/kernels.h"
#include "common/messages.h"
#include "common/options.h"
#include "common/sizes.h"
#include "common/system.h"
#include "common/timing.h"
#include "files/input.h"
#include "resample/stages.h"
#include "sound/sound.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

extern const char polyphase_source[];

static struct conversion job = {.mix = NAN};
static size_t input_rate;

static const char usage[] =
    "Usage: cl-resample --rate=HZ [OPTIONS] IN OUT\n"
    "Changes the sample rate, with no delay, and keeps the sample format.\n"
    "Files are .wav, .flac, .aiff, .w64, .rf64, .caf, .npy with a row for each frame, or raw\n"
    "radio samples of I and Q: .cu8, .cs8, .cs16 or .cf32.\n";

static const struct setting settings[] = {
    {"rate", "HZ", "the new rate", .whole = &job.to, .least = 1, .most = 1e9},
    {"mix", "HZ", "first move this frequency to 0; each channel becomes two, I and Q",
     .number = &job.mix, .least = -1e9, .most = 1e9},
    {"iq", NULL, "the input's channels are pairs of I and Q already", .flag = &job.paired},
    {"input-rate", "HZ", "the rate of IN, which .npy and raw files need", .whole = &input_rate,
     .least = 1, .most = 1e9},
    {0},
};

static struct source *open_input(const char *path, const struct output *output)
{
    struct source *source = source_open(path);
    if (!(job.from = input_rate ? input_rate : source->sound.rate))
        misuse("%s: the file does not say its sample rate; give --input-rate", path);
    if (!has_extension(output->path, "npy"))
        source_scale_integers(source);
    if (job.paired)
        source_pair_channels(source);
    job.paired = source->sound.is_complex;
    if (job.mixes && fabs(job.mix) > (double)job.from / 2)
        note("--mix is above half the input's rate of %zu Hz, so it picks an alias", job.from);
    return source;
}

static size_t converted_length(size_t frames)
{
    const unsigned __int128 length = ((unsigned __int128)frames * job.to + job.from - 1) / job.from;
    return frames == SIZE_MAX || length > SIZE_MAX ? SIZE_MAX : (size_t)length;
}

// Even FLAC needs about a bit for each sample of real sound.
static void require_disk(const struct output *output, size_t frames, size_t channels)
{
    if ((double)frames * (double)channels / 8 > room_beside(output->temporary))
        fail("cannot write %s: the disk has no room for %zu frames", output->path, frames);
}

// Closes the source.
static void convert(cl_program program, struct source *source, struct output *output)
{
    struct stream *stream = stages_open(program, &source->stream, job);
    struct sound sound = source->sound;
    sound.rate = job.to;
    sound.frames = converted_length(sound.frames);
    sound.is_complex = job.mixes || job.paired;
    sound.is_flat |= source->sound.rate && stream->channels >> sound.is_complex == 1;
    if (source->sound.frames != SIZE_MAX)
        require_disk(output, sound.frames, stream->channels);
    struct sink *sink = sink_open(output, sound, stream->channels);

    // A block is about a mebibyte of the output, or of the input if that is the larger.
    const size_t block =
        larger(MIB / sizeof(float) / stream->channels / divide_up(job.from, job.to), 1);
    float *samples = allocate(block * stream->channels, sizeof *samples);
    // The stages read ahead, so the source has ended by the time that its length matters.
    for (size_t done = 0, total = sound.frames; done < total; done += block) {
        stream->read(stream, samples, smaller(block, total - done));
        if (source->ended)
            total = converted_length(source->position);
        sink_write(sink, samples, total > done ? smaller(block, total - done) : 0);
        progress_add((double)block / (double)total);
    }
    free(samples);
    sink_close(sink);
    stream->close(stream);
}

int main(int argc, char **argv)
{
    struct command_line line = {.usage = usage, .settings = settings};
    options_parse(&line, argc, argv);
    options_expect(&line, 2, 2, "IN and OUT");
    if (!job.to)
        misuse("give the new rate, as in --rate=48000");
    if (!(job.mixes = !isnan(job.mix)))
        job.mix = 0;
    struct output *output = sink_create(line.operands[1]);
    struct source *source = open_input(line.operands[0], output);

    device_open();
    cl_program program = program_build(polyphase_source, "%s", "");
    for (; another_round(); source = NULL)
        convert(program, source ? source : open_input(line.operands[0], output), output);
    clReleaseProgram(program);
    device_close();
    outputs_commit();
    return 0;
}
