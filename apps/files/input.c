#include "files/input.h"

#include "common/messages.h"

#include <string.h>
#include <sys/stat.h>

struct input input_open(const char *path)
{
    struct stat about;
    if (stat(path, &about))
        fail_with_errno("%s", path);
    if (!S_ISREG(about.st_mode))
        fail("%s: it is %s", path, S_ISDIR(about.st_mode) ? "a directory" : "not a regular file");
    if (!about.st_size)
        fail("%s: the file is empty", path);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        fail_with_errno("%s", path);
    return (struct input){path, stream, (size_t)about.st_size};
}

void input_close(struct input *input)
{
    fclose(input->stream);
    input->stream = NULL;
}

void input_read(struct input *input, void *data, size_t bytes)
{
    if (fread(data, 1, bytes, input->stream) == bytes)
        return;
    if (ferror(input->stream))
        fail_with_errno("%s", input->path);
    fail("%s: the file is truncated: it ends after %zu bytes", input->path, input->size);
}

void input_seek(struct input *input, size_t offset)
{
    if (fseeko(input->stream, (off_t)offset, SEEK_SET))
        fail_with_errno("%s", input->path);
}

void input_require(const struct input *input, double bytes)
{
    const double left = (double)input->size - (double)ftello(input->stream);
    if (bytes > left)
        fail("%s: the file is truncated: its header announces %.15g bytes of data, and %.0f follow",
             input->path, bytes, left > 0 ? left : 0);
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot + 1, extension);
}
