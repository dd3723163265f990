/* How clsan gets into a process on Windows.
 *
 * The process is made suspended, and its first thread is asked to load the injected library before
 * the program's entry point. That library does the same to each child: see inject/windows/. The
 * way of a loader's layers is not taken, since an elevated process ignores its variable. */
#pragma once
#include <windows.h>

#define INJECTED_FILE "clsan-inject.dll"
#define LAYER_FILE "clsan-layer.dll"

/* All of clsan's variables begin with this. */
#define VARIABLE_PREFIX "CLSAN_"

/* The library's path; and a folder with a file for each process that it has not got into, which
 * says why. */
#define LIBRARY_VARIABLE "CLSAN_INJECTED"
#define MISSED_VARIABLE "CLSAN_MISSED"

/* For a process that is suspended at its start. The last may be NULL. */
void inject_into(const PROCESS_INFORMATION *made, const char *library, const char *missed);

/* Says in that folder why this process is not checked; or, with NULL, that it is. */
void note_own_miss(const char *missed, const char *reason);

/* The library's export that has a function run at ExitProcess, while other threads still live. The
 * last that was added runs first. */
#define AT_EXIT_SYMBOL "clsan_at_exit"
typedef void at_exit_function(void (*function)(void));
