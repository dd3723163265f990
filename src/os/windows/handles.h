/* What the sources for Windows share. A stream is a handle, of which only 32 bits count. No handle
 * has the number of a standard stream, since all are multiples of 4. */
#pragma once
#include "os/file.h"

#include <windows.h>

HANDLE handle_of(int stream);

/* Takes either of the system's values for no handle, for which it sets errno and gives -1. */
int stream_of(HANDLE handle);

/* Gives whether a function of the system's has succeeded, and sets errno if it has not. */
bool succeeded(BOOL result);

/* Opens a path so that others may still read, write, rename and remove it. */
HANDLE open_shared(const char *path, DWORD access, DWORD creation, DWORD flags);
