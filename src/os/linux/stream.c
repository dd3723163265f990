#include "os/linux/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int stream_of(int descriptor)
{
    if (descriptor < 0 || descriptor > OS_ERRORS)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, OS_ERRORS + 1);
    os_close(descriptor);
    return moved;
}

int os_open(const char *path, enum os_opening opening)
{
    static const int flags[] = {[OS_TO_READ] = O_RDONLY,
                                [OS_TO_READ_PLAIN] = O_RDONLY | O_NOFOLLOW | O_NONBLOCK,
                                [OS_TO_UPDATE] = O_RDWR,
                                [OS_TO_APPEND] = O_WRONLY | O_CREAT | O_APPEND,
                                [OS_TO_REWRITE] = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW};
    struct os_status status;
    const int stream = stream_of(open(path, flags[opening] | O_CLOEXEC, 0666));
    if (stream < 0 || opening != OS_TO_READ_PLAIN ||
        (os_stream_status(stream, &status) && status.is_regular))
        return stream;
    os_close(stream);
    errno = EINVAL;
    return -1;
}

int os_open_temporary(const void *bytes, size_t length)
{
    const int stream = stream_of(memfd_create("clsan", MFD_CLOEXEC));
    return kept_if(stream >= 0 && os_write(stream, bytes, length) && os_rewind(stream), stream);
}

ptrdiff_t os_read(int stream, void *bytes, size_t room)
{
    return TEMP_FAILURE_RETRY(read(stream, bytes, room));
}

bool os_write(int stream, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t put =
            TEMP_FAILURE_RETRY(write(stream, (const char *)bytes + done, length - done));
        if (put < 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

bool os_rewind(int stream)
{
    return lseek(stream, 0, SEEK_SET) == 0;
}

bool os_truncate(int stream)
{
    return ftruncate(stream, 0) == 0;
}

bool os_is_terminal(int stream)
{
    return isatty(stream);
}

bool os_close(int stream)
{
    return stream < 0 || close(stream) == 0;
}
