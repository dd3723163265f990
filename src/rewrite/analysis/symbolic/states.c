#include "rewrite/analysis/symbolic/states.h"

struct state copy_of_state(const struct state *state)
{
    struct state copy = *state;
    copy.slots = (const struct contents **)arena_array((size_t)state->count, sizeof *copy.slots);
    for (int i = 0; i < state->count; i++)
        copy.slots[i] = state->slots[i];
    return copy;
}

static int length_of(const struct path *path)
{
    return path ? path->length : 0;
}

void pass_condition(struct terms *terms, struct state *state, unsigned truth)
{
    const struct path *path = state->path;
    wide holds;
    if (is_constant_term(terms, truth, &holds))
        state->is_alive &= holds != 0;
    else if (state->is_alive)
        state->path = NEW_WITH(struct path, path, truth,
                               path ? both(terms, path->all, truth) : truth, length_of(path) + 1);
}

static const struct path *fork_of(const struct path *one, const struct path *other)
{
    while (one != other) {
        if (length_of(one) > length_of(other))
            one = one->before;
        else
            other = other->before;
    }
    return one;
}

static unsigned since(struct terms *terms, const struct path *path, const struct path *fork)
{
    return path == fork ? constant_term(terms, 1)
                        : both(terms, since(terms, path->before, fork), path->condition);
}

unsigned telling_apart(struct terms *terms, const struct state *one, const struct state *other)
{
    if (!one->is_alive || !other->is_alive)
        return constant_term(terms, one->is_alive);
    const struct path *fork = fork_of(one->path, other->path);
    if (one->path == fork || other->path == fork)
        return any_term(terms, truth_type);
    return length_of(one->path) <= length_of(other->path)
               ? since(terms, one->path, fork)
               : negation(terms, since(terms, other->path, fork));
}

static const struct contents *chosen_contents(struct terms *terms, unsigned truth,
                                              const struct contents *one,
                                              const struct contents *other)
{
    if (one == other || !one || !other)
        return one == other ? one : NULL;
    const bool *unset = one->unset ? one->unset : other->unset;
    if (one->unset && other->unset && one->unset != other->unset) {
        bool *in_either = arena_array((size_t)one->size, sizeof *in_either);
        for (long long i = 0; i < one->size; i++)
            in_either[i] = one->unset[i] || other->unset[i];
        unset = in_either;
    }
    return NEW_WITH(struct contents, chosen_value(terms, truth, one->value, other->value), unset,
                    one->size);
}

struct state joined(struct terms *terms, const struct state *one, const struct state *other)
{
    struct state all = copy_of_state(other->is_alive && !one->is_alive ? other : one);
    if (!one->is_alive || !other->is_alive)
        return all;
    const unsigned truth = telling_apart(terms, one, other);
    for (int i = 0; i < all.count; i++)
        all.slots[i] = chosen_contents(terms, truth, one->slots[i], other->slots[i]);
    all.path = fork_of(one->path, other->path);
    pass_condition(
        terms, &all,
        either(terms, since(terms, one->path, all.path), since(terms, other->path, all.path)));
    return all;
}
