#include "os/channel.h"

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
    const int stream = folder < 0 ? -1 : stream_of(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    const bool is_open =
        stream >= 0 &&
        !TEMP_FAILURE_RETRY((binds ? bind : connect)(stream, (void *)&address, sizeof address));
    os_close(folder);
    return kept_if(is_open, stream);
}

static int send_to(const char *folder, const char *name, int type, const char *bytes, size_t length)
{
    const int stream = open_socket(folder, name, type, false);
    ssize_t put = stream < 0 ? -1 : 0;
    for (size_t done = 0; put >= 0 && done < length; done += (size_t)put)
        put = TEMP_FAILURE_RETRY(send(stream, bytes + done, length - done, MSG_NOSIGNAL));
    return kept_if(put >= 0, stream);
}

int os_listen_for_messages(const char *folder, const char *name)
{
    return open_socket(folder, name, SOCK_DGRAM | SOCK_NONBLOCK, true);
}

bool os_send_message(const char *folder, const char *name, const void *bytes, size_t length)
{
    const int stream = send_to(folder, name, SOCK_DGRAM, bytes, length);
    return stream >= 0 && os_close(stream);
}

int os_listen_for_requests(const char *folder, const char *name)
{
    const int stream = open_socket(folder, name, SOCK_STREAM | SOCK_NONBLOCK, true);
    return kept_if(stream >= 0 && listen(stream, SOMAXCONN) == 0, stream);
}

int os_accept(int listener)
{
    return stream_of(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
}

int os_send_request(const char *folder, const char *name, const void *bytes, size_t length)
{
    const int stream = send_to(folder, name, SOCK_STREAM, bytes, length);
    return kept_if(stream >= 0 && shutdown(stream, SHUT_WR) == 0, stream);
}
