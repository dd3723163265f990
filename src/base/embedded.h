/* Files that the build puts into a program, as a table that ends with one that has no name. */
#pragma once

struct embedded_file {
    const char *name; /* without its folder and its extension */
    const char *text;
};

#define EACH_EMBEDDED(file, table) \
    for (const struct embedded_file *file = (table); file->name; file++)
