#include "rewrite/analysis/reach.h"

#include "rewrite/analysis/symbolic/execution.h"

/* The solver recurses as deep as a term is high. */
enum { GREATEST_HEIGHT = 200 };

struct proofs start_proofs(const struct program *program)
{
    return (struct proofs){.execution = program->shares_variables ? NULL : execute_kernel(program)};
}

/* The number of a record, or of the first of several, which are added unless they are there. */
static unsigned pool_add(struct pool *pool, const void *records, size_t count, size_t size)
{
    void **slot = map_slot(&pool->offsets, records, count * size);
    if (!*slot) {
        *slot = COPY_OF(pool->records.length);
        text_add_bytes(&pool->records, records, count * size);
    }
    return (unsigned)(*(size_t *)*slot / size);
}

/* One that holds whatever the launch is left out. */
static void add_case(struct proofs *proofs, struct pool *cases, struct claim_case one)
{
    wide value;
    if (is_constant_term(&proofs->execution->terms, one.term, &value) &&
        (one.argument == CLAIM_NOT_ZERO
             ? value != 0
             : one.argument == CLAIM_OWN_SIZE && value >= 0 && value + one.length <= one.size &&
                   value % one.align == 0))
        return;
    pool_add(cases, &one, 1, sizeof one);
}

static int add_claim(struct proofs *proofs, struct pool *cases)
{
    const struct span records = arena_keep(&cases->records);
    struct claim claim = {.count = (uint32_t)(records.length / sizeof(struct claim_case))};
    if (claim.count)
        claim.first =
            pool_add(&proofs->cases, records.bytes, claim.count, sizeof(struct claim_case));
    return (int)pool_add(&proofs->claims, &claim, 1, sizeof claim);
}

static bool find_visits(const struct proofs *proofs, struct reach reach, struct list *visits)
{
    if (!visits_of(proofs->execution, reach.node, reach.kind, visits))
        return false;
    LIST_EACH (const struct visit, visit, *visits)
        if (reach.kind >= VISIT_INDEX ? !visit->address.offset : !visit->address.storage)
            return false;
    return true;
}

int claim_inside(struct proofs *proofs, struct reach reach, long long bytes, long long align,
                 unsigned mode)
{
    struct list visits;
    struct pool cases = {0};
    if (!find_visits(proofs, reach, &visits) || bytes <= 0 || bytes > INT32_MAX)
        return NO_CLAIM;
    LIST_EACH (const struct visit, visit, visits)
        if (visit->address.storage->align < align)
            return NO_CLAIM;
    LIST_EACH (const struct visit, visit, visits) {
        const struct address at = visit->address;
        add_case(proofs, &cases,
                 (struct claim_case){at.offset, visit->guard, (uint64_t)at.storage->size,
                                     at.storage->argument, (uint32_t)bytes, (uint32_t)align, mode});
        for (const struct member_array *array = at.within; array; array = array->outer) {
            const unsigned offset = make_term(&proofs->execution->terms, TERM_SUBTRACT, offset_type,
                                              at.offset, array->start);
            add_case(proofs, &cases,
                     (struct claim_case){offset, visit->guard, (uint64_t)array->size,
                                         CLAIM_OWN_SIZE, (uint32_t)bytes, .align = 1});
        }
    }
    return add_claim(proofs, &cases);
}

static int claim_number(struct proofs *proofs, struct reach reach, int argument, long long length)
{
    struct list visits;
    struct pool cases = {0};
    if (!find_visits(proofs, reach, &visits))
        return NO_CLAIM;
    LIST_EACH (const struct visit, visit, visits)
        add_case(proofs, &cases,
                 (struct claim_case){visit->address.offset, visit->guard, (uint64_t)length,
                                     argument, 1, .align = 1});
    return add_claim(proofs, &cases);
}

int claim_index(struct proofs *proofs, const struct node *index, long long length)
{
    return claim_number(proofs, (struct reach){index, VISIT_INDEX}, CLAIM_OWN_SIZE, length);
}

int claim_not_zero(struct proofs *proofs, const struct node *divisor)
{
    return claim_number(proofs, (struct reach){divisor, VISIT_DIVISOR}, CLAIM_NOT_ZERO, 0);
}

struct list origins_of(const struct proofs *proofs, struct reach reach)
{
    struct list visits, origins = {0};
    if (!find_visits(proofs, reach, &visits))
        return origins;
    LIST_EACH (const struct visit, visit, visits) {
        struct storage *storage = visit->address.storage;
        bool is_new = true;
        LIST_EACH (const struct storage, origin, origins)
            is_new &=
                origin->argument != storage->argument || origin->variable != storage->variable;
        if (is_new)
            list_add(&origins, storage);
    }
    return origins;
}

bool has_one_object(const struct proofs *proofs, struct reach reach)
{
    struct list visits = {0};
    find_visits(proofs, reach, &visits);
    LIST_EACH (const struct visit, visit, visits)
        if (visit->address.within)
            return false;
    return origins_of(proofs, reach).count == 1;
}

bool add_touch(struct proofs *proofs, struct reach reach, long long bytes, unsigned mode,
               bool is_whole)
{
    struct list visits;
    if (!find_visits(proofs, reach, &visits) || bytes <= 0 || bytes > INT32_MAX)
        return false;
    LIST_EACH (const struct visit, visit, visits)
        if (visit->may_stray && visit->address.storage->argument < 0)
            return false;
    LIST_EACH (const struct visit, visit, visits) {
        const struct address at = visit->address;
        const struct touch_claim touch = {at.offset,
                                          visit->guard,
                                          (uint32_t)at.storage->argument,
                                          (uint32_t)bytes,
                                          mode,
                                          (is_whole && !at.within ? TOUCH_IS_WHOLE : 0) |
                                              (visit->may_stray ? TOUCH_MAY_STRAY : 0) |
                                              (reach.kind == VISIT_TEXEL ? TOUCH_IS_TEXEL : 0)};
        if (at.storage->argument >= 0)
            pool_add(&proofs->touches, &touch, 1, sizeof touch);
    }
    return true;
}

/* The terms that are needed, each after its operands. */
struct export
{
    const struct terms *terms;
    struct exported {
        uint32_t number;
        uint16_t height;
        bool is_weighed, is_opaque;
    } *states;
    struct text rows;
};

/* The rounds of a hash mix unknowns, and only what is masked of the result can be known. So such a
 * term is sent as an unknown. That is never wrong. */
static bool is_sent_as_unknown(const struct term *term, const struct exported *state)
{
    return state->height > GREATEST_HEIGHT || (state->is_opaque && term->operation == TERM_XOR);
}

static const struct exported *weigh(struct export *export, unsigned number)
{
    const struct term *term = term_at(export->terms, number);
    struct exported *state = &export->states[number];
    if (state->is_weighed)
        return state;
    const bool mixes = term->operation == TERM_XOR || term->operation == TERM_ADD ||
                       term->operation == TERM_SUBTRACT || term->operation == TERM_CONVERT;
    state->is_weighed = true;
    state->is_opaque = term->operation == TERM_ANY;
    for (int i = 0; i < operand_count(term->operation); i++) {
        const struct exported *operand = weigh(export, term->operands[i]);
        const struct term *own = term_at(export->terms, term->operands[i]);
        if (!is_sent_as_unknown(own, operand))
            state->height = (uint16_t)most(state->height, operand->height + 1);
        state->is_opaque |=
            mixes && operand->is_opaque && term->type.bits && own->type.bits >= term->type.bits;
    }
    return state;
}

static uint32_t export_term(struct export *export, unsigned number)
{
    struct exported *state = &export->states[number];
    if (!number || state->number)
        return state->number;
    struct term term = *term_at(export->terms, number);
    if (is_sent_as_unknown(&term, weigh(export, number)))
        term = (struct term){TERM_ANY, .type = term.type};
    for (int i = 0; i < operand_count(term.operation); i++)
        term.operands[i] = export_term(export, term.operands[i]);
    state->number = (uint32_t)(export->rows.length / sizeof term);
    text_add_bytes(&export->rows, &term, sizeof term);
    return state->number;
}

static void *copy_of(const struct pool *pool, size_t size, size_t *count)
{
    if (pool->records.failed)
        give_up("the rewriter ran out of memory");
    *count = pool->records.length / size;
    return arena_string(text_string(&pool->records), pool->records.length);
}

struct problem problem_of(const struct proofs *proofs)
{
    if (!proofs->execution)
        return (struct problem){0};
    const struct terms *terms = &proofs->execution->terms;
    struct export export = {terms,
                            .states = arena_array(terms->rows.count + 1, sizeof *export.states)};
    struct problem problem = {0};
    struct claim_case *cases = copy_of(&proofs->cases, sizeof *cases, &problem.case_count);
    struct touch_claim *touches = copy_of(&proofs->touches, sizeof *touches, &problem.touch_count);
    text_add_bytes(&export.rows, &(struct term){TERM_CONSTANT, truth_type, .value = 1},
                   sizeof(struct term));
    for (struct claim_case *one = cases; one < cases + problem.case_count; one++) {
        one->term = export_term(&export, one->term);
        one->guard = export_term(&export, one->guard);
    }
    for (struct touch_claim *one = touches; one < touches + problem.touch_count; one++) {
        one->term = export_term(&export, one->term);
        one->guard = export_term(&export, one->guard);
    }
    problem.term_count = export.rows.length / sizeof(struct term);
    problem.terms = (const void *)arena_keep(&export.rows).bytes;
    problem.claims = copy_of(&proofs->claims, sizeof(struct claim), &problem.claim_count);
    problem.cases = cases;
    problem.touches = touches;
    return problem;
}
