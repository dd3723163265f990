/* Recognises the ways in which kernels order their accesses without barriers. A race shadow cannot
 * hold such an order, so a conflict that it may explain is only a note. */
#pragma once
#include "rewrite/tree/tree.h"

/* Whether an atomic call may tell its work-item that another's earlier writes are done. */
bool may_acquire(const struct program *program, const struct node *call);

/* Whether an atomic call is one only for the work-items of its group. */
bool has_narrow_scope(const struct node *call);

/* Whether any call in the program may. */
bool has_acquires(const struct program *program);

/* Whether a plain read is a volatile one that a loop waits on, in a program with fences. */
bool is_polling(const struct program *program, const struct node *read);

/* Whether it is that, or the first guess of a compare-and-swap loop on the same regions. */
bool is_like_atomic_load(const struct program *program, const struct node *read, uint64_t regions);

/* Lists the program's fences and swaps, for the above. */
void find_swaps_and_fences(struct program *program);
