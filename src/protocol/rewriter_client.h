/* Asks clsan-rewrite one of the questions of rewriting.h. */
#pragma once
#include "base/fields.h"

/* For each request on this channel of the session, the command starts a rewriter. */
#define REWRITER_CHANNEL "rewriter"

/* Appends the fields that follow "ok" to `reply`, or else the reason to `refusal`. `is_pure` says
 * that the reply depends on nothing but the request, so that the store may keep it. */
bool ask_rewriter(const char *verb, struct span first, struct span second, bool is_pure,
                  struct text *reply, struct text *refusal);

/* Takes a request to a rewriter, and appends what that writes. It goes through the channel, unless
 * the process sets another way. */
extern void (*rewriter_transport)(struct span request, struct text *answer);

/* What a rewriter is started with, for os_start. */
extern const char *const rewriter_variables[];
