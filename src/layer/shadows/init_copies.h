/* Remembers which store of a kernel copied an unset value into a buffer. That is no fault, but a
 * finding about the copy names it. These functions take `init_lock` themselves. */
#pragma once
#include "layer/shadows/init_state.h"

/* A launch that may copy unset values into the state is between these two until its records are
 * in. The first gives the state, held. The second drops it, and takes NULL. */
struct init_state *copier_begin(struct init_state *state);
void copier_end(struct init_state *state);

/* It takes `copy`, which has a finding's "source", with the store and where the value was read, and
 * its "origin". That holds for the bytes in `written`, until another launch's replaces it. */
void note_unset_copy(struct init_state *state, struct byte_range written, json_t *copy);

/* Appends those places to a finding about the bytes in `range`. False if there are none. */
bool add_unset_copy(json_t *finding, const struct init_state *state, struct byte_range range);
