/* Findings about the call that this thread is in. */
#pragma once
#include "finding/finding.h"

/* Gives the finding its call site, and sends it. `verb` may be NULL. */
void send_at_call(json_t *finding, const char *verb);
