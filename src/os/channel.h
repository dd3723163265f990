/* Named channels, on which one process hears from any number of others. A channel belongs to a
 * private folder. Streams and failures are as in os/file.h. A sender keeps nothing open, and
 * survives a listener that has gone. */
#pragma once
#include <stddef.h>

enum { OS_LARGEST_MESSAGE = 192 << 10 };

enum os_channel {
    OS_MESSAGES, /* each os_read of the listener takes one whole message, or fails at once */
    OS_REQUESTS  /* the listener is for os_accept */
};

int os_listen(const char *folder, const char *name, enum os_channel kind);

/* Gives a stream to read a request from and write its reply to, or fails at once. */
int os_accept(int listener);

/* Gives a stream for the sender to close, which has the reply if this is a request. */
int os_send(const char *folder, const char *name, enum os_channel kind, const void *bytes,
            size_t length);
