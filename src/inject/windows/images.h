/* Reading a module that is loaded. The system's functions for that may start a module that has not
 * been started yet. */
#pragma once
#include <stdbool.h>
#include <windows.h>

/* The data of one of its directories, such as IMAGE_DIRECTORY_ENTRY_IMPORT; or NULL. */
void *directory_of(HMODULE module, unsigned entry);

/* NULL too for one that it only forwards to another module. */
void *export_of(HMODULE module, const char *name);

/* Whether its constants have this text. */
bool has_text(HMODULE module, const char *text);

/* Whether its file has this name, in any case. */
bool is_named(HMODULE module, const wchar_t *name);
