/* What the layer and the command share for a host that is written in Python.
 *
 * A *scope* is a test or a notebook's cell: see python/clsan/_session.py. The command holds back
 * the findings of the calls that were made in one, until its *client* takes them. That is the
 * process that began it, whose id is the upper half of its number. */
#pragma once

/* If it is set and not empty, Python is a program like any other. */
#define NO_PYTHON_VARIABLE "CLSAN_NO_PYTHON"

/* The scope that a process starts in. */
#define SCOPE_VARIABLE "CLSAN_SCOPE"

/* The last argument of a program that only stands in for a process which calls clsan.enable(). */
#define STAND_IN_ARGUMENT "clsan-stand-in"

#define CLIENT_OF(scope) ((int)((unsigned long long)(scope) >> 32))

/* From the session's folder and a client: the answer to MESSAGE_TAKE_FINDINGS. It is an array of
 * findings as in the JSON report, each with its "text", its "scope" and a "number". */
#define TAKEN_FINDINGS_FILE "%s/findings-%d"

/* From the session's folder and a finding's "program": a list of the fields below. */
#define PROGRAM_ORIGIN_FILE "%s/program-%llx"

enum {
    ORIGIN_SOURCE,
    ORIGIN_STACK, /* as JSON: where the program was made */
    ORIGIN_FILES  /* fields: the absolute paths of files that may hold a part of the source */
};
