/* Parses a program's units and builds the trees of what a kernel reaches. */
#pragma once
#include "rewrite/tree/tree.h"

/* `units` and `wanted` are the fields of a "rewrite" request. Where the kernel uses a program-scope
 * variable, every kernel that does so is an entry. */
struct program *program_open(struct span units, const char *wanted);
