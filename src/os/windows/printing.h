/* What clsan's own programs print through the C library is UTF-8, with lines that end as on Linux.
 * printing.c is linked into each of them, and into no library that the user's program loads. */
#pragma once
#include <stdbool.h>

/* Whether a console is told so. It must not be while the user's program has the console. */
void print_as_utf8(bool is_on);
