/* Whole files and streams. On failure the result is false and errno says why. */
#pragma once
#include "base/fields.h"
#include "os/file.h"

/* Appends what `stream` gives until its end. More than `limit` bytes fails with EFBIG. */
bool read_all(int stream, size_t limit, struct text *into);

/* The same for whatever a user names, such as a pipe. */
bool read_path(const char *path, size_t limit, struct text *into);

/* The same for a regular file. Anything else, which might block, fails with EINVAL. */
bool read_file(const char *path, size_t limit, struct text *into);

bool write_all(int stream, struct span data);

/* Adds to the end of a file, in one write. */
bool append_file(const char *path, struct span data);

/* Replaces the file in one step, so that no reader sees half of it. */
bool replace_file(const char *path, struct span data);

/* Makes a folder and those above it, for this user alone. */
bool make_folders(const char *path);
