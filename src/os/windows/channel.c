/* A channel is a ring in shared memory, under a mutex that a sender's crash frees. The listener's
 * stream is an event, which is set while the ring has a message. For a request, the message is the
 * handle of a pipe's end, which the sender has put into the listener's process. */
#include "os/channel.h"

#include "os/clock.h"
#include "os/process.h"
#include "os/windows/handles.h"
#include "os/windows/wide.h"

#include <errno.h>
#include <stdatomic.h>

enum { RING_BYTES = 1 << 20, FULL_WAIT_US = 1000, PIPE_BYTES = 64 << 10, MOST_LISTENERS = 16 };

struct ring {
    int32_t listener; /* its process; 0 once it has stopped */
    _Atomic uint64_t written, taken;
    char bytes[RING_BYTES]; /* each message follows its length, a uint32_t */
};

struct channel {
    HANDLE mapping, mutex, event;
    struct ring *ring;
};

static struct channel listeners[MOST_LISTENERS];

/* The folder's own name is unique, and an object's name may have no backslash. */
static wchar_t *object_name(const char *folder, const char *name, const char *part)
{
    char *whole OS_FREED = os_format("Local\\%s-%s-%s", os_file_name(folder), name, part);
    return whole ? os_wide(whole) : NULL;
}

static void close_channel(struct channel *channel)
{
    const HANDLE handles[] = {channel->mapping, channel->mutex, channel->event};
    if (channel->ring)
        UnmapViewOfFile(channel->ring);
    for (size_t i = 0; i < ARRAYSIZE(handles); i++)
        if (handles[i])
            CloseHandle(handles[i]);
    *channel = (struct channel){0};
}

static bool open_channel(struct channel *channel, const char *folder, const char *name, bool makes)
{
    wchar_t *ring WIDE_FREED = object_name(folder, name, "ring");
    wchar_t *mutex WIDE_FREED = object_name(folder, name, "mutex");
    wchar_t *event WIDE_FREED = object_name(folder, name, "event");
    *channel = (struct channel){0};
    if (!ring || !mutex || !event)
        return false;
    channel->mapping = makes ? CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                                  sizeof(struct ring), ring)
                             : OpenFileMappingW(FILE_MAP_WRITE, FALSE, ring);
    if (succeeded(channel->mapping && (channel->mutex = CreateMutexW(NULL, FALSE, mutex)) &&
                  (channel->event = CreateEventW(NULL, TRUE, FALSE, event)) &&
                  (channel->ring = MapViewOfFile(channel->mapping, FILE_MAP_WRITE, 0, 0, 0))))
        return true;
    close_channel(channel);
    return false;
}

static struct channel *channel_with(HANDLE event)
{
    for (struct channel *channel = listeners; channel < listeners + MOST_LISTENERS; channel++)
        if (channel->event == event)
            return channel;
    return NULL;
}

int os_listen(const char *folder, const char *name, enum os_channel kind)
{
    (void)kind;
    struct channel *channel = channel_with(NULL);
    errno = EMFILE;
    if (!channel || !open_channel(channel, folder, name, true))
        return -1;
    channel->ring->listener = os_process_id();
    return stream_of(channel->event);
}

static void copy_out(const struct ring *ring, uint64_t from, void *to, size_t length)
{
    const size_t at = from % RING_BYTES, first = min(length, RING_BYTES - at);
    memcpy(to, ring->bytes + at, first);
    memcpy((char *)to + first, ring->bytes, length - first);
}

static void copy_in(struct ring *ring, uint64_t to, const void *from, size_t length)
{
    const size_t at = to % RING_BYTES, first = min(length, RING_BYTES - at);
    memcpy(ring->bytes + at, from, first);
    memcpy(ring->bytes, (const char *)from + first, length - first);
}

/* It takes no lock, so a sender that a debugger has stopped cannot hold it up. */
ptrdiff_t os_receive(int listener, void *bytes, size_t room)
{
    const struct channel *channel = channel_with(handle_of(listener));
    struct ring *ring = channel->ring;
    uint32_t length;
    if (ring->taken == ring->written) {
        ResetEvent(channel->event);
        errno = EAGAIN;
        if (ring->taken == ring->written)
            return -1;
        SetEvent(channel->event);
    }
    copy_out(ring, ring->taken, &length, sizeof length);
    const size_t given = min(min(length, room), OS_LARGEST_MESSAGE);
    copy_out(ring, ring->taken + sizeof length, bytes, given);
    ring->taken += sizeof length + length;
    return (ptrdiff_t)given;
}

int os_accept(int listener)
{
    int32_t stream;
    return os_receive(listener, &stream, sizeof stream) == sizeof stream ? stream : -1;
}

static bool post(const struct channel *channel, const void *bytes, uint32_t length)
{
    struct ring *ring = channel->ring;
    const size_t whole = sizeof length + length;
    WaitForSingleObject(channel->mutex, INFINITE);
    while (ring->written + whole - ring->taken > RING_BYTES && os_is_alive(ring->listener))
        os_sleep(FULL_WAIT_US);
    const bool is_posted = ring->listener && ring->written + whole - ring->taken <= RING_BYTES;
    if (is_posted) {
        copy_in(ring, ring->written, &length, sizeof length);
        copy_in(ring, ring->written + sizeof length, bytes, length);
        ring->written += whole;
        SetEvent(channel->event);
    } else {
        errno = EPIPE;
    }
    ReleaseMutex(channel->mutex);
    return is_posted;
}

/* Those who wait for the replies to the last requests get an end. */
void os_stop_listening(int listener, enum os_channel kind)
{
    struct channel *channel = listener < 0 ? NULL : channel_with(handle_of(listener));
    if (!channel)
        return;
    channel->ring->listener = 0;
    for (int request; kind == OS_REQUESTS && (request = os_accept(listener)) >= 0;)
        os_close(request);
    close_channel(channel);
}

/* Gives the sender's end of a new pipe, whose other end the listener has been sent. */
static int connect_to(const struct channel *channel)
{
    static atomic_uint count;
    char *name OS_FREED = os_format("\\\\.\\pipe\\clsan-%d-%u", os_process_id(), count++);
    HANDLE given = NULL;
    const int other_end = stream_of(
        CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                         PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS, 1,
                         PIPE_BYTES, PIPE_BYTES, 0, NULL));
    const int own_end = other_end < 0 ? -1 : os_open(name, OS_TO_UPDATE);
    const int listener =
        stream_of(OpenProcess(PROCESS_DUP_HANDLE, FALSE, (DWORD)channel->ring->listener));
    const bool is_sent =
        own_end >= 0 && listener >= 0 &&
        succeeded(DuplicateHandle(GetCurrentProcess(), handle_of(other_end), handle_of(listener),
                                  &given, 0, FALSE, DUPLICATE_SAME_ACCESS)) &&
        post(channel, &(int32_t){stream_of(given)}, sizeof(int32_t));
    os_close(listener);
    os_close(other_end);
    if (!is_sent)
        os_close(own_end);
    return is_sent ? own_end : -1;
}

bool os_send(const char *folder, const char *name, const void *bytes, size_t length)
{
    struct channel channel;
    errno = EMSGSIZE;
    if (length > OS_LARGEST_MESSAGE || !open_channel(&channel, folder, name, false))
        return false;
    const bool is_sent = post(&channel, bytes, length);
    close_channel(&channel);
    return is_sent;
}

/* A pipe cannot be closed in one direction, so an empty message ends the request. */
int os_request(const char *folder, const char *name, const void *bytes, size_t length)
{
    struct channel channel;
    if (!open_channel(&channel, folder, name, false))
        return -1;
    const int stream = connect_to(&channel);
    close_channel(&channel);
    if (stream < 0 || (os_write(stream, bytes, length) &&
                       succeeded(WriteFile(handle_of(stream), "", 0, &(DWORD){0}, NULL))))
        return stream;
    os_close(stream);
    return -1;
}
