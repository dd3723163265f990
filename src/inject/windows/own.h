/* What the injected library knows of itself, and the parts that its start calls. */
#pragma once
#include "os/windows/injection.h"

#define EXPORTED __declspec(dllexport)

/* Tells the command why this process is not checked. */
void tell_missed(const char *reason);

void hook_children(void);
void hook_exit(void);

/* Each keeps what the header of that topic in os/preloaded/ describes. */
void hook_heap(void);
void hook_opened_files(void);
void hook_threads(void);
