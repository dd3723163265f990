#include "os/channel.h"

#include "os/file.h"
#include "os/linux/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A socket's path has room for 107 bytes, so it goes through the folder's descriptor. */
static int open_socket(const char *path, const char *name, int type, bool binds)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    int stream = stream_of(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
    if (stream >= 0 &&
        TEMP_FAILURE_RETRY(binds ? bind(stream, (void *)&address, sizeof address)
                                 : connect(stream, (void *)&address, sizeof address))) {
        os_close(stream);
        stream = -1;
    }
    os_close(folder);
    return stream;
}

static bool send_all(int stream, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t put =
            TEMP_FAILURE_RETRY(send(stream, bytes + done, length - done, MSG_NOSIGNAL));
        if (put < 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

int os_listen_for_messages(const char *folder, const char *name)
{
    return open_socket(folder, name, SOCK_DGRAM | SOCK_NONBLOCK, true);
}

bool os_send_message(const char *folder, const char *name, const void *bytes, size_t length)
{
    const int stream = open_socket(folder, name, SOCK_DGRAM, false);
    const bool is_sent = stream >= 0 && send_all(stream, bytes, length);
    os_close(stream);
    return is_sent;
}

int os_listen_for_requests(const char *folder, const char *name)
{
    const int stream = open_socket(folder, name, SOCK_STREAM | SOCK_NONBLOCK, true);
    if (stream < 0 || listen(stream, SOMAXCONN) == 0)
        return stream;
    os_close(stream);
    return -1;
}

int os_accept(int listener)
{
    return stream_of(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
}

int os_send_request(const char *folder, const char *name, const void *bytes, size_t length)
{
    const int stream = open_socket(folder, name, SOCK_STREAM, false);
    if (stream < 0 || (send_all(stream, bytes, length) && shutdown(stream, SHUT_WR) == 0))
        return stream;
    os_close(stream);
    return -1;
}
