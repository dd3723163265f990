/* Keeps what the command needs to find a kernel's text in a Python program: see protocol/python.h.
 */
#pragma once
#include "base/fields.h"

/* Names a file that may hold the text of kernels. */
void add_possible_source(const char *path);

/* The same for a file that the program opens, if its name is like that of a kernel's. */
void note_opened_file(const char *path);

/* For a program that this thread is making. Gives the number of its origin, or 0 if no Python code
 * makes it. */
uint64_t keep_origin(struct span source);
