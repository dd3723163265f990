/* The observers that entry.c lists: see call/call.h. */
#pragma once

void observe_extensions(void);
