#include "layer/plan/pattern.h"

#include <xxhash.h>

static void mix(uint64_t *key, const void *bytes, size_t size)
{
    *key = XXH3_64bits_withSeed(bytes, size, *key);
}

static void mix_shape(uint64_t *key, const struct plan *plan, cl_uint index)
{
    const struct launch_argument *argument = &plan->arguments[index];
    const void *pointer = plan->kernel->arguments[index].pointer;
    cl_uint first_alias = 0;
    while (plan->arguments[first_alias].identity != argument->identity)
        first_alias++;
    const uint64_t shape[] = {argument->word, argument->place, first_alias,
                              (pointer ? (uintptr_t)pointer : argument->facts.start) % 1024,
                              argument->facts.annotations.allows_races};
    mix(key, shape, sizeof shape);
}

static void mix_value(uint64_t *key, const struct text *bytes, uint64_t bits)
{
    uint64_t value = 0;
    if (!bits || !bytes->length)
        return;
    if (bytes->length > sizeof value) {
        mix(key, bytes->bytes, bytes->length);
        return;
    }
    memcpy(&value, bytes->bytes, bytes->length);
    mix(key, &(uint64_t){value & bits}, sizeof value);
}

/* The kernel's own changes would make each launch a new one. */
static void mix_buffer(struct launch_keys *keys, const struct launch_argument *argument,
                       bool is_written)
{
    mix(&keys->of[SAME_BUFFERS], &argument->identity, sizeof argument->identity);
    if (argument->memory && !is_written) {
        const uint64_t changed_at = whole_of(argument->memory, &(size_t){0})->changed_at;
        mix(&keys->of[SAME_CONTENTS], &changed_at, sizeof changed_at);
    }
}

struct launch_keys keys_of(const struct plan *plan, uint64_t scope)
{
    const struct twin_facts *facts = &plan->twin->manifest.facts;
    struct launch_keys keys = {{scope}};
    mix(&keys.of[SAME_SHAPE], &plan->range, sizeof plan->range);
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const uint64_t region = region_bit(region_of_argument(i));
        if (plan->arguments[i].has_word)
            mix_shape(&keys.of[SAME_SHAPE], plan, i);
        else
            mix_value(&keys.of[SAME_VALUES], &plan->kernel->arguments[i].bytes,
                      use_of_argument(plan->twin, i)->steering_bits);
        if (facts->steering_contents & region)
            mix_buffer(&keys, &plan->arguments[i], facts->written & region);
    }
    for (int i = 1; i < LIKENESSES; i++) {
        if (keys.of[i])
            mix(&keys.of[i], &keys.of[i - 1], sizeof *keys.of);
        else
            keys.of[i] = keys.of[i - 1];
    }
    return keys;
}
