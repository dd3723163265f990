/* Keeps the list of os/preloaded/opened.h. */
#pragma once
#include <stdbool.h>

bool ends_in(const char *path, const char *ending);

/* For a file that has been opened to read. */
void note_opened(const char *path);
