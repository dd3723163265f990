#include "sound/library.h"

#include "common/messages.h"

static sf_count_t position(void *file)
{
    return ftello(((struct sound_file *)file)->stream);
}

// A seek writes what the stream has held back.
static sf_count_t seek(sf_count_t offset, int from, void *data)
{
    const struct sound_file *file = data;
    if (!fseeko(file->stream, offset, from))
        return position(data);
    if (ferror(file->stream))
        fail_with_errno("cannot write %s", file->path);
    return -1;
}

static sf_count_t length(void *file)
{
    const sf_count_t here = position(file), end = seek(0, SEEK_END, file);
    seek(here, SEEK_SET, file);
    return end;
}

static sf_count_t read_bytes(void *bytes, sf_count_t count, void *file)
{
    return (sf_count_t)fread(bytes, 1, (size_t)count, ((struct sound_file *)file)->stream);
}

static sf_count_t write_bytes(const void *bytes, sf_count_t count, void *data)
{
    const struct sound_file *file = data;
    if (fwrite(bytes, 1, (size_t)count, file->stream) != (size_t)count)
        fail_with_errno("cannot write %s", file->path);
    return count;
}

SNDFILE *sound_open(struct sound_file *file, int mode, SF_INFO *info)
{
    static SF_VIRTUAL_IO functions = {length, seek, read_bytes, write_bytes, position};
    return sf_open_virtual(&functions, mode, info, file);
}
