/* Which file a program's source came from. */
#pragma once
#include "base/fields.h"

/* Appends the path, as the program wrote it, of a file that it has read and that holds `source`. */
void find_source_file(struct span source, struct text *path);
