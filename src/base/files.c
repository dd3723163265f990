#include "base/files.h"

bool read_all(int stream, size_t limit, struct text *into)
{
    char block[8192];
    for (size_t total = 0;;) {
        const ptrdiff_t got = os_read(stream, block, sizeof block);
        if (got <= 0)
            return got == 0 && !into->failed;
        total += (size_t)got;
        if (total > limit) {
            errno = EFBIG;
            return false;
        }
        text_add_bytes(into, block, (size_t)got);
    }
}

bool read_path(const char *path, size_t limit, struct text *into)
{
    const int stream = os_open(path, OS_TO_READ);
    const bool is_read = stream >= 0 && read_all(stream, limit, into);
    os_close(stream);
    return is_read;
}

bool read_file(const char *path, size_t limit, struct text *into)
{
    struct os_status status;
    if (!os_path_status(path, &status))
        return false;
    if (status.is_regular && status.size <= limit)
        return read_path(path, limit, into);
    errno = status.is_regular ? EFBIG : EINVAL;
    return false;
}

bool write_all(int stream, struct span data)
{
    return os_write(stream, data.bytes, data.length);
}

bool append_file(const char *path, struct span data)
{
    const int stream = os_open(path, OS_TO_APPEND);
    const bool is_written = stream >= 0 && write_all(stream, data);
    return os_close(stream) && is_written;
}

bool replace_file(const char *path, struct span data)
{
    return os_replace_file(path, data.bytes, data.length, false);
}

bool make_folders(const char *path)
{
    if (os_make_folder(path, true) || errno == EEXIST)
        return true;
    const int length = (int)(os_file_name(path) - path) - 1;
    SCOPED struct text above = text_new("%.*s", length, path);
    if (errno != ENOENT || length <= 0 || !make_folders(text_string(&above)))
        return false;
    return os_make_folder(path, true) || errno == EEXIST;
}
