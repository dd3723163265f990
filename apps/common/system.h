// What Linux and Windows do in different ways. Each has its file in system/. On failure a result is
// false or NULL, and errno says why.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Without its folder or its extension.
const char *program_name(void);

// A monotonic clock.
double seconds_now(void);

// These are in bytes. The second is infinite if the file system does not say.
double physical_memory(void);
double room_beside(const char *path);

// Whether errno says that a file has no room to grow.
bool is_out_of_room(void);

// The part of a path after its last separator.
const char *file_name(const char *path);

// The path of a file that exists, with no link in it. The caller frees it.
char *real_path(const char *path);

// Makes a file to write and read, which may be removed while it is open. `path` ends in XXXXXX,
// which is replaced by what makes the name new.
FILE *create_unique(char *path);

// Gives it the permissions of the file at `path`, or those of a new file if there is none.
void inherit_permissions(FILE *stream, const char *path);

// Empties it, and goes to its start.
bool make_empty(FILE *stream);

// Renames a file, even if another has that name.
bool replace_file(const char *from, const char *to);

// Has `clean_up` run before a signal, such as that of Ctrl-C, ends the program.
void before_fatal_signals(void (*clean_up)(void));
