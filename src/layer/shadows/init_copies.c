#include "layer/shadows/init_copies.h"

#include "layer/shadows/init_scans.h"

struct init_state *copier_begin(struct init_state *state)
{
    OS_HOLD(&init_lock);
    state->copiers_begun++;
    return object_hold(state);
}

/* A read-back may have been waiting for it. */
void copier_end(struct init_state *state)
{
    if (!state)
        return;
    os_lock(&init_lock);
    state->copiers_ended++;
    os_unlock(&init_lock);
    object_drop(state);
    collect_scans(false);
}

void note_unset_copy(struct init_state *state, struct byte_range written, json_t *copy)
{
    OS_HOLD(&init_lock);
    json_decref(state->copy);
    state->copy = copy;
    state->copied = written;
}

bool add_unset_copy(json_t *finding, const struct init_state *state, struct byte_range range)
{
    OS_HOLD(&init_lock);
    if (!state || !state->copy || range.start >= state->copied.end ||
        range.end <= state->copied.start)
        return false;
    json_auto_t *places = json_deep_copy(json_object_get(state->copy, "source"));
    if (!items_at(finding, "source"))
        set_integer(finding, "origin", integer_at(state->copy, "origin"));
    return json_array_extend(json_object_get(finding, "source"), places) == 0;
}
