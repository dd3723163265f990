/* The CPython interpreter that this process may have. clsan links to none, and never takes its
 * global lock, which could deadlock a correct program. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum os_python { OS_NO_PYTHON, OS_PYTHON_UNKNOWN, OS_PYTHON_KNOWN };

/* To be called once. The rest are only for a known one. */
enum os_python os_python_find(void);

bool os_is_in_python(const void *code);

/* A `str`, where the interpreter has it. */
struct os_python_string {
    const void *characters;
    size_t length, width; /* in characters; and of each, in bytes */
};

/* What is between the folders of its paths, where clsan's have a slash. */
#ifdef _WIN32
enum { OS_PYTHON_SEPARATOR = '\\' };
#else
enum { OS_PYTHON_SEPARATOR = '/' };
#endif

/* It lasts until this thread returns to the interpreter. */
struct os_python_frame {
    const void *own, *code;
    uintptr_t position; /* tells the instructions of `code` apart */
    struct os_python_string file, function;
};

/* Gives how many of this thread's frames it has filled in, innermost first. It is cheap, and
 * changes nothing. */
size_t os_python_frames(struct os_python_frame *frames, size_t room);

/* Less than 1 for a frame of the interpreter's own. */
int os_python_line(const struct os_python_frame *frame);

/* What Python code gets as a function of three integers. */
typedef void os_python_callback(uint64_t, uint64_t, uint64_t);

/* Calls `update(callback)` in the module that has this text, which is run at the first call. Gives
 * a copy of the bytes that it returns, with two NULs added, for the caller to free. It gives NULL
 * if this thread does not hold the interpreter's lock; and also sets `has_failed` if that raises.
 */
char *os_python_update(const char *text, os_python_callback *callback, bool *has_failed);

/* That module's file, in its frames. */
#define OS_PYTHON_OWN_FILE "<clsan>"
