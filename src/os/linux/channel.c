#include "os/channel.h"

#include "os/linux/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static const int types[] = {[OS_MESSAGES] = SOCK_DGRAM, [OS_REQUESTS] = SOCK_STREAM};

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

int os_listen(const char *folder, const char *name, enum os_channel kind)
{
    const int stream = open_socket(folder, name, types[kind] | SOCK_NONBLOCK, true);
    return kept_if(stream >= 0 && (kind == OS_MESSAGES || listen(stream, SOMAXCONN) == 0), stream);
}

void os_stop_listening(int listener, enum os_channel kind)
{
    (void)kind;
    os_close(listener);
}

ptrdiff_t os_receive(int listener, void *bytes, size_t room)
{
    return os_read(listener, bytes, room);
}

int os_accept(int listener)
{
    return stream_of(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
}

static int send_on(const char *folder, const char *name, enum os_channel kind, const void *bytes,
                   size_t length)
{
    const int stream = open_socket(folder, name, types[kind], false);
    ssize_t put = stream < 0 ? -1 : 0;
    for (size_t done = 0; put >= 0 && done < length; done += (size_t)put)
        put = TEMP_FAILURE_RETRY(
            send(stream, (const char *)bytes + done, length - done, MSG_NOSIGNAL));
    return kept_if(put >= 0 && (kind == OS_MESSAGES || shutdown(stream, SHUT_WR) == 0), stream);
}

bool os_send(const char *folder, const char *name, const void *bytes, size_t length)
{
    const int stream = send_on(folder, name, OS_MESSAGES, bytes, length);
    os_close(stream);
    return stream >= 0;
}

int os_request(const char *folder, const char *name, const void *bytes, size_t length)
{
    return send_on(folder, name, OS_REQUESTS, bytes, length);
}
