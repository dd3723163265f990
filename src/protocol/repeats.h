/* Counts the repeats of findings in the session's state, which costs far less than to send them.
 *
 * A finding that is sent has a "repeat_key". The command enters that in a table, and keeps a copy
 * of the finding. From then on the layer only adds to the entry's count, which the command takes.
 */
#pragma once
#include "finding/finding.h"

#include <stdatomic.h>

enum { REPEAT_SLOTS = 4096, MOST_REPEATED = REPEAT_SLOTS / 2 };

/* A slot of a hash table, which is free while its key is 0. Only the command sets a key. */
struct repeat {
    _Atomic uint64_t key, count;
};

/* The slot that has the key, or else the free one that it would get. */
struct repeat *repeat_slot(uint64_t key);

/* Of a finding's kind, kernel, key and places in the source. */
uint64_t hash_of_place(const json_t *finding, uint64_t seed);

/* Whether the command has a finding that this one, made at `stack`, would only add its count to. */
bool is_repeat(const json_t *finding, const struct stack *stack);

/* The same, and then it is counted and must not be sent. Else it gets its "repeat_key". */
bool count_if_repeat(json_t *finding, const struct stack *stack);

/* Takes a finding, and counts it or sends it with that stack. */
void send_with_stack(json_t *finding, const struct stack *stack);
