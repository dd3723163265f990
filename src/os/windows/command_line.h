/* A process gets one line, which its own runtime splits into arguments. */
#pragma once
#include <wchar.h>

/* The line for a list that ends in NULL, for the caller to free; or NULL. */
wchar_t *command_line_for(const char *const *arguments);
