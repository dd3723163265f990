/* The programs that the command runs. They are in ../lib/clsan, from its own folder. */
#pragma once
#include "os/process.h"

#define REWRITER_FILE "clsan-rewrite" OS_PROGRAM_SUFFIX
#define REPLAY_FILE "clsan-replay" OS_PROGRAM_SUFFIX
#define DEBUGGER_FILE "clsan-debugger" OS_PROGRAM_SUFFIX
#define LINT_FILE "clsan-lint" OS_PROGRAM_SUFFIX
#define SELF_TEST_FILE "clsan-self-test" OS_PROGRAM_SUFFIX
#define SPEEDS_FILE "clsan-speeds" OS_PROGRAM_SUFFIX

/* Set for a clsan that another one runs. */
#define NESTED_VARIABLE "CLSAN_NESTED"

/* Set for one that is to trace its program's launch. These files are in its working directory. */
#define TRACE_VARIABLE "CLSAN_TRACES"
#define TRACE_REQUEST_FILE "request"
#define TRACE_FILE "trace"
#define TRACE_MANIFEST_FILE "manifest"

#define OPTIONS_VARIABLE "CLSAN_OPTIONS"

/* clsan's own exit statuses. The last two are the shell's. */
enum {
    EXIT_USAGE = 2,
    EXIT_FOUND = 66,
    EXIT_SETUP = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};
