#include "sound/header.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "sound/coding.h"
#include "sound/library.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

// What the containers that hold plain samples have in common.
static const struct container {
    int format;
    // Where the length of the samples stands: from the file's start or, if negative, from theirs.
    // 0 means that libsndfile tells it.
    int length_at;
    size_t length_bytes;
    bool is_big_endian;
    size_t counted_before; // bytes before the samples that the length includes
    size_t alignment;      // of the next chunk
} containers[] = {
    {SF_FORMAT_WAV, 0, 4, false, 0, 2},   {SF_FORMAT_WAVEX, 0, 4, false, 0, 2},
    {SF_FORMAT_RF64, 28, 8, false, 0, 2}, {SF_FORMAT_W64, -8, 8, false, 24, 8},
    {SF_FORMAT_AIFF, 0, 4, true, 8, 2},   {SF_FORMAT_CAF, -12, 8, true, 4, 1},
    {SF_FORMAT_AU, 8, 4, true, 0, 1},
};

// libsndfile does not tell where the samples start, but leaves its stream there.
static size_t find_samples(const struct input *input)
{
    struct input own = input_open(input->path);
    struct sound_file file = {own.stream, own.path};
    SNDFILE *sound = sound_open(&file, SFM_READ, &(SF_INFO){0});
    if (sound)
        sf_seek(sound, 0, SEEK_SET);
    const size_t start = sound ? (size_t)ftello(own.stream) : 0;
    if (sound)
        sf_close(sound);
    input_close(&own);
    return start;
}

static uint64_t read_number(struct input *input, size_t at, size_t bytes, bool is_big_endian)
{
    uint64_t number = 0;
    input_seek(input, at);
    input_read(input, &number, bytes);
    return is_big_endian ? __builtin_bswap64(number) >> (64 - 8 * bytes) : number;
}

// A program that writes to a pipe cannot know the length, and puts a very large one.
static bool is_placeholder(uint64_t length, size_t bytes)
{
    return bytes == 8 ? length > INT64_MAX / 2 || length == UINT32_MAX
                      : (length & INT32_MAX) >= 0x7F000000 || length == 0x80000000;
}

// The length of the chunk of samples in a WAV or AIFF file, as its header has it.
static size_t chunk_length(SNDFILE *sound, struct container container)
{
    SF_CHUNK_INFO chunk = {.id_size = 4};
    memcpy(chunk.id, container.format == SF_FORMAT_AIFF ? "SSND" : "data", chunk.id_size);
    const SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(sound, &chunk);
    return found && !sf_get_chunk_size(found, &chunk) ? chunk.datalen : 0;
}

// The bytes of samples that the header announces, or 0 if it does not know. `start` is 0 if it is
// not known.
static size_t announced_bytes(SNDFILE *sound, struct container container, struct input *input,
                              size_t start)
{
    if (container.length_at < 0 && !start)
        return 0;
    const size_t at = (container.length_at < 0 ? start : 0) + (size_t)container.length_at;
    const uint64_t length = container.length_at ? read_number(input, at, container.length_bytes,
                                                              container.is_big_endian)
                                                : chunk_length(sound, container);
    if (is_placeholder(length, container.length_bytes) || length < container.counted_before)
        return 0;
    // An AIFF file may have padding before the samples, which the length includes too.
    const bool is_padded = container.format == SF_FORMAT_AIFF && start &&
                           read_number(input, start - 12, 4, true) != length;
    return is_padded ? 0 : length - container.counted_before;
}

// Whether the bytes from `at` on are a chunk, a tag or padding, and so no samples.
static bool is_trailer(struct container container, struct input *input, size_t at)
{
    static const unsigned char zeros[4096];
    unsigned char bytes[sizeof zeros] = {0};
    const size_t left = input->size - smaller(at, input->size);
    input_seek(input, at);
    input_read(input, bytes, smaller(left, sizeof bytes));
    if (left < 8 || (left <= sizeof bytes && !memcmp(bytes, zeros, left)) ||
        !memcmp(bytes, "ID3", 3) || !memcmp(bytes, "TAG", 3) || !memcmp(bytes, "APETAGEX", 8))
        return true;
    for (size_t i = 0; i < 4; i++)
        if (!isprint(bytes[i]))
            return false;
    return container.format == SF_FORMAT_W64 ||
           read_number(input, at + 4, 4, container.is_big_endian) <= left;
}

static SNDFILE *reopen_as_raw(SNDFILE *sound, SF_INFO *info, const struct input *input,
                              size_t start)
{
    const bool is_swapped = sf_command(sound, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
    SF_INFO raw = {.samplerate = info->samplerate,
                   .channels = info->channels,
                   .format = SF_FORMAT_RAW | (info->format & SF_FORMAT_SUBMASK) |
                             (is_swapped ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE)};
    sf_close(sound);
    sf_count_t offset = (sf_count_t)start;
    if (!(sound = sf_open(input->path, SFM_READ, &raw)) ||
        sf_command(sound, SFC_SET_RAW_START_OFFSET, &offset, sizeof offset) ||
        sf_seek(sound, 0, SEEK_SET))
        fail("%s: its header was never finished, and its samples cannot be read: %s", input->path,
             sf_strerror(sound));
    return sound;
}

SNDFILE *header_verify(SNDFILE *sound, SF_INFO *info, struct input *input)
{
    struct container container = {0};
    for (size_t i = 0; i < sizeof containers / sizeof *containers; i++)
        if (containers[i].format == (info->format & SF_FORMAT_TYPEMASK))
            container = containers[i];
    const size_t start = container.format ? find_samples(input) : 0;
    if (!start || start > input->size)
        return sound;
    // RIFX is WAV with the other byte order, and `dns.` is AU so.
    const uint64_t magic = read_number(input, 0, 4, false);
    container.is_big_endian ^= !memcmp(&magic, "RIFX", 4) || !memcmp(&magic, "dns.", 4);

    const size_t frames = (size_t)info->frames, present = input->size - start;
    const size_t frame_bytes = (size_t)sample_bytes(info->format) * (size_t)info->channels;
    // A decoder of blocks has read ahead, so for it `start` is too late.
    const size_t announced = announced_bytes(sound, container, input, frame_bytes ? start : 0);
    if (frame_bytes ? announced / frame_bytes > present / frame_bytes : announced > input->size)
        fail("%s: the file is truncated: its header announces %zu bytes of sound, and only %zu "
             "frames follow",
             input->path, announced, frames);
    if (!frame_bytes && !frames && !is_trailer(container, input, start))
        fail("%s: its header was never finished, and compressed samples cannot be read without it",
             input->path);
    if (!frame_bytes)
        return sound;

    // Some programs leave out the padding before the next chunk.
    const size_t end = start + larger(announced, frames * frame_bytes);
    if (present / frame_bytes <= frames || is_trailer(container, input, end) ||
        is_trailer(container, input, round_up(end, container.alignment)))
        return sound;
    info->frames = (sf_count_t)(present / frame_bytes);
    note("%s: its header was never finished, and announces %zu frames; all %zu are read",
         input->path, frames, present / frame_bytes);
    return reopen_as_raw(sound, info, input, start);
}
