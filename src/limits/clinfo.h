/* Reads what clinfo prints: Debian's as text, --raw or --json, and AMD's. */
#pragma once
#include "limits/profile.h"

/* Appends a `struct profile` for each device that is listed in full. If there is none, or a value
 * is not what clinfo would print, `problem` says why. */
bool read_clinfo(struct span contents, struct text *profiles, struct text *problem);
