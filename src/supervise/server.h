/* The command's end of a session: see protocol/session.h. */
#pragma once
#include "protocol/session.h"

struct server {
    int messages, requests; /* the channels */
    struct text variables;  /* fields, for os_start: they bring a process into the session */
};

/* Makes the session, and joins it. On failure it says why, and leaves nothing behind. */
bool server_open(struct server *server, const struct settings *settings);

/* Starts a rewriter for each request that is waiting. */
void server_answer(const struct server *server);

/* The session stays until session_remove. */
void server_close(struct server *server);

/* Removes its folder, if there is one. `session` can still be read. */
void session_remove(void);
