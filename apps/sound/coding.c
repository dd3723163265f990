#include "sound/coding.h"

#include "files/input.h"

#include <sndfile.h>

int integer_bits(int format)
{
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
        return 8;
    case SF_FORMAT_PCM_16:
        return 16;
    case SF_FORMAT_PCM_24:
        return 24;
    case SF_FORMAT_PCM_32:
        return 32;
    default:
        return 0;
    }
}

int sample_bytes(int format)
{
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_ULAW:
    case SF_FORMAT_ALAW:
        return 1;
    case SF_FORMAT_FLOAT:
        return 4;
    case SF_FORMAT_DOUBLE:
        return 8;
    default:
        return integer_bits(format) / 8;
    }
}

int radio_format(const char *path)
{
    static const struct {
        const char *extension;
        int coding;
    } known[] = {{"cu8", SF_FORMAT_PCM_U8},
                 {"cs8", SF_FORMAT_PCM_S8},
                 {"cs16", SF_FORMAT_PCM_16},
                 {"cf32", SF_FORMAT_FLOAT}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (has_extension(path, known[i].extension))
            return SF_FORMAT_RAW | SF_ENDIAN_LITTLE | known[i].coding;
    return 0;
}

bool is_cu8(int format)
{
    return (format & ~SF_FORMAT_ENDMASK) == (SF_FORMAT_RAW | SF_FORMAT_PCM_U8);
}
