/* Keeps what the command needs to find a kernel's text in a Python program: see protocol/python.h.
 */
#pragma once
#include "base/fields.h"

/* Names a file that may hold the text of kernels. */
void add_possible_source(const char *path);

/* For a program that this thread is making. Gives the number of its origin, or 0 if no Python code
 * makes it. */
uint64_t keep_origin(struct span source);
