/* Which accesses a hand-off by atomics may order: see acquire.h.
 *
 * An access can wait for another work-item only if what an atomic has read decides whether it is
 * made, or where. And it can be waited for only if its work-item may go on to tell the others. */
#pragma once
#include "rewrite/tree/tree.h"

void find_hand_offs(struct program *program);

/* These take the lvalue or the call that makes an access. */
bool may_await(const struct node *access);
bool may_be_awaited(const struct node *access);
