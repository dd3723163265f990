/* Whether a work-item can come to a node more than once. */
#pragma once
#include "rewrite/tree/tree.h"

/* In its own function or in one that calls that. Any `goto` may make a loop. */
bool may_be_in_loop(const struct node *node);

/* It is in no loop, and only one chain of calls leads to it. */
bool runs_once(const struct node *node);
