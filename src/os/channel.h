/* Named channels, on which one process hears from any number of others. A channel belongs to a
 * private folder. Streams and failures are as in os/file.h. A sender keeps nothing open, and
 * survives a listener that has gone. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { OS_LARGEST_MESSAGE = 192 << 10 };

/* Gives a stream from which each os_read takes one whole message, or fails at once. */
int os_listen_for_messages(const char *folder, const char *name);

bool os_send_message(const char *folder, const char *name, const void *bytes, size_t length);

/* Gives a stream for os_accept. */
int os_listen_for_requests(const char *folder, const char *name);

/* Gives a stream to read a request from and write its reply to, or fails at once. */
int os_accept(int listener);

/* Sends a request, and gives the stream of its reply. */
int os_send_request(const char *folder, const char *name, const void *bytes, size_t length);
