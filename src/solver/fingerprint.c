#include "solver/fingerprint.h"

#include "base/text.h"
#include "solver/numbers.h"

#include <stdlib.h>
#include <xxhash.h>

struct known {
    wide value;
    bool is_uniform; /* it has `value` in all work-items */
    bool is_needed;  /* by a term that is not, by a claim or by a touch */
};

static void evaluate(const struct instance *instance, const struct term *term, struct known *all,
                     struct known *own)
{
    const int count = operand_count(term->operation);
    wide operands[3] = {0};
    own->is_uniform = true;
    for (int i = 0; i < count; i++) {
        own->is_uniform &= all[term->operands[i]].is_uniform;
        operands[i] = all[term->operands[i]].value;
    }
    if (count) {
        own->is_uniform = own->is_uniform && fold_term(term, operands, &own->value);
    } else {
        const struct interval values = range_of_leaf(term, instance);
        *own = (struct known){values.low, .is_uniform = values.low == values.high};
    }
    for (int i = 0; i < count && !own->is_uniform; i++)
        all[term->operands[i]].is_needed = true;
}

bool take_fingerprint(const struct instance *instance, struct fingerprint *fingerprint)
{
    const struct problem *problem = instance->problem;
    struct known *all = calloc(problem->term_count + 1, sizeof *all);
    SCOPED struct text key = {0};
    if (!all)
        return false;
    for (size_t i = 0; i < problem->term_count; i++)
        evaluate(instance, &problem->terms[i], all, &all[i]);
    for (size_t i = 0; i < problem->case_count; i++)
        all[problem->cases[i].term].is_needed = all[problem->cases[i].guard].is_needed = true;
    for (size_t i = 0; i < problem->touch_count; i++)
        all[problem->touches[i].term].is_needed = all[problem->touches[i].guard].is_needed = true;
    for (size_t i = 0; i < problem->term_count; i++)
        if (all[i].is_uniform && all[i].is_needed && problem->terms[i].operation != TERM_CONSTANT)
            text_add_bytes(&key, (wide[]){i, all[i].value}, sizeof(wide[2]));
    free(all);
    for (size_t i = 0; i < problem->touch_count; i++)
        if (problem->touches[i].flags & TOUCH_IS_TEXEL)
            text_add_bytes(&key, &instance->arguments[problem->touches[i].argument].image,
                           sizeof(struct given_image));
    text_add_bytes(&key, instance->range, sizeof *instance->range);
    for (size_t i = 0; i < instance->argument_count; i++)
        text_add_bytes(&key, &instance->arguments[i], offsetof(struct given, bytes));
    const XXH128_hash_t hash = XXH3_128bits(key.bytes, key.length);
    *fingerprint = (struct fingerprint){{hash.low64, hash.high64}};
    return !key.failed;
}
