/* The command's end of a session: see protocol/session.h. */
#pragma once
#include "protocol/session.h"
#include "protocol/whereabouts.h"
#include "supervise/parts.h"

struct meeting {
    struct path folder;
    int findings, rewriter; /* sockets */
    struct whereabouts *whereabouts;
};

/* Also sets `session`. On failure it says why, and leaves nothing behind. */
bool meeting_open(struct meeting *meeting, struct settings settings);

void meeting_close(struct meeting *meeting);

/* Sets the variables that bring a process, and its children, into the session. */
void meeting_invite(const struct meeting *meeting);
