/* Whether a value that is loaded or stored is a number to the kernel, or only bits that it moves.
 */
#pragma once
#include "rewrite/tree/tree.h"

/* Where there are several, the last counts. */
enum meaning {
    MEANING_NONE, /* a copy, a zero, or an operand of a bitwise operator */
    MEANING_NUMBER,
    MEANING_REINTERPRETED /* by as_type() */
};

/* These follow the value through variables and calls: to where it is used, and back to where it was
 * made. */
enum meaning meaning_of_loaded(struct node *value);
enum meaning meaning_of_stored(struct node *value);
