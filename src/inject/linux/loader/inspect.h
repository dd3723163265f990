/* Files that the injected libraries look at. */
#pragma once
#include <stdbool.h>

/* Whether the file is a 64-bit module with this name in it, and not the layers' entry point. */
bool ignores_layers(const char *path, const char *name);

/* Fills and gives `path`, of PATH_MAX bytes, for a file in the folder of the calling library. */
char *beside_self(char *path, const char *file);
