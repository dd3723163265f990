/* A console, which takes and gives UTF-16. The user's program shares it, and so its modes and its
 * code page are left as they were. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <windows.h>

/* As os_read and os_write. A line ends in a newline alone, and Ctrl-Z at its start is the end. */
ptrdiff_t read_console(HANDLE console, void *bytes, size_t room);
bool write_console(HANDLE console, const void *bytes, size_t length);
