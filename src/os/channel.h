/* Named channels, on which one process hears from any number of others. A channel belongs to a
 * private folder. Streams and failures are as in os/file.h. A sender keeps nothing open, and
 * survives a listener that has gone. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { OS_LARGEST_MESSAGE = 192 << 10 };

enum os_channel { OS_MESSAGES, OS_REQUESTS };

/* A listener is a stream only for os_await. The second takes -1 too. */
int os_listen(const char *folder, const char *name, enum os_channel kind);
void os_stop_listening(int listener, enum os_channel kind);

/* The second takes one whole message and gives its length, or fails at once. */
bool os_send(const char *folder, const char *name, const void *bytes, size_t length);
ptrdiff_t os_receive(int listener, void *bytes, size_t room);

/* The first gives a stream that has the reply. The second gives one to read a request from and
 * write its reply to, or fails at once. */
int os_request(const char *folder, const char *name, const void *bytes, size_t length);
int os_accept(int listener);
