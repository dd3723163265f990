/* Built-ins and constants that only the driver knows. Their types are never guessed: the layer asks
 * the driver, and the parse declares what it has answered. See protocol/rewriting.h. */
#pragma once
#include "rewrite/tree/tree.h"

#define FOREIGN_HEADER "clsan-foreign.h"

/* The declarations for a unit's answers and its `undeclared` functions. */
struct span foreign_header(const struct unit *unit);

/* Adds to that list from the errors of the last parse, and gives whether it grew. */
bool note_undeclared(struct unit *unit);

/* Adds to each unit's `questions` those about the functions that `entries` reach, and about its
 * file scope. Gives whether there are any. */
bool find_questions(struct program *program, struct list entries);
