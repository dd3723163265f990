/* Streams, files and folders. base/files.h reads and writes whole ones.
 *
 * A stream is a small number, and -1 is none. No child inherits one unless it is given it. On
 * failure a result is false, -1 or NULL, and errno says why. A `char *` is the caller's to free. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* As in `char *path OS_FREED = os_real_path(".");`, which is freed at the end of its scope. */
#define OS_FREED __attribute__((cleanup(os_free_string)))

static inline void os_free_string(char **string)
{
    free(*string);
}

/* The standard streams. No other stream gets these numbers, even if they are closed. */
enum { OS_INPUT, OS_OUTPUT, OS_ERRORS };

/* Room for any path, with its NUL. */
enum { OS_PATH_BYTES = 4096 };

enum os_opening {
    OS_TO_READ,
    OS_TO_READ_PLAIN, /* only a regular file: a link fails with ELOOP, anything else with EINVAL */
    OS_TO_UPDATE,     /* to read and write one that is there */
    OS_TO_APPEND,     /* it is made if need be */
    OS_TO_REWRITE     /* it is made or emptied, and a link is not followed */
};

int os_open(const char *path, enum os_opening opening);

/* A stream on a file with no name, which holds these bytes and is at its start. */
int os_open_temporary(const void *bytes, size_t length);

/* Gives how many bytes it read, and 0 at the end. */
ptrdiff_t os_read(int stream, void *bytes, size_t room);

/* Writes all of them. */
bool os_write(int stream, const void *bytes, size_t length);

bool os_rewind(int stream);
bool os_truncate(int stream);
bool os_is_terminal(int stream);

/* Takes -1 too. It leaves errno as it is unless it fails. */
bool os_close(int stream);

struct os_status {
    uint64_t size;
    int64_t modified;        /* in nanoseconds */
    uint64_t volume, number; /* the same for two names of one file */
    bool is_regular;
};

bool os_path_status(const char *path, struct os_status *status);
bool os_stream_status(int stream, struct os_status *status);

enum { OS_EXISTS = 0, OS_RUNNABLE = 1, OS_WRITABLE = 2, OS_READABLE = 4, OS_FOLDER = 8 };

/* Whether the file has all of those properties for this user. */
bool os_path_is(const char *path, unsigned properties);

/* Replaces a file in one step, so that no reader sees half of it. Only this user may use it. */
bool os_replace_file(const char *path, const void *bytes, size_t length, bool is_runnable);

/* The first replaces a file, but not a folder that holds any. The second removes a file, or a
 * folder that is empty. */
bool os_rename(const char *from, const char *to);
bool os_remove(const char *path);

/* Sets the time at which it was modified to the present. */
void os_touch(const char *path);

bool os_make_folder(const char *path, bool is_private);

/* Makes a private folder. `path` ends in XXXXXX, which it replaces with what makes the name new. */
bool os_make_unique_folder(char *path);

/* Removes a folder and all that is in it, following no link. */
void os_remove_folder(const char *path);

/* The names in a folder, in no order. Each ends in a NUL, and an empty one ends the list. */
char *os_list_folder(const char *path);

/* Declares `name`, and goes through those. A folder that cannot be read has none. */
#define OS_EACH_NAME(name, path)                                                                \
    for (char *name##_list OS_FREED = os_list_folder(path), *name = name##_list; name && *name; \
         name += strlen(name) + 1)

bool os_is_absolute(const char *path);

/* The part of a path after its last separator. */
const char *os_file_name(const char *path);

/* Makes each separator a slash, as in all paths that os/ gives out. */
void os_use_slashes(char *path);

/* The absolute path, with no link in it. */
char *os_real_path(const char *path);

/* The working folder, by the name that the user's shell has for it. */
char *os_working_folder(void);
bool os_change_folder(const char *path);

/* Where the user wants temporary files, and the variable that says so. */
extern const char os_temporary_variable[];
const char *os_temporary_folder(void);

/* Where the user wants the cache of the program of that name. */
char *os_cache_folder(const char *name);
