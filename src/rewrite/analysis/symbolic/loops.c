#include "protocol/rewriting.h"
#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/symbolic/executor.h"

/* Each visit with an offset of its own costs time at a launch. */
enum { MOST_ROUNDS = 64, MOST_UNROLLED_VISITS = 600 };

struct looping {
    struct executor *executor;
    struct node *statement;
    struct loop parts;
    struct exit ended;

    /* As they were before the loop, for another try. */
    struct state entry;
    struct exit returned;
    size_t visits, varying_visits;
};

static void start_again(struct looping *loop, const struct state *state)
{
    struct executor *executor = loop->executor;
    executor->state = copy_of_state(state);
    executor->frame->returned = loop->returned;
    executor->visits.count = loop->visits;
    executor->varying_visits = loop->varying_visits;
    loop->ended = (struct exit){0};
}

static void end_unless(struct looping *loop, unsigned truth)
{
    struct executor *executor = loop->executor;
    const struct state ending = fork_on(executor, truth), going = executor->state;
    executor->state = ending;
    leave_by(executor, &loop->ended, (struct value){0});
    executor->state = going;
}

/* Gives whether the condition is a constant. */
static bool test(struct looping *loop)
{
    if (!loop->parts.condition || !loop->executor->state.is_alive)
        return true;
    const unsigned truth = evaluate_truth(loop->executor, loop->parts.condition);
    end_unless(loop, truth);
    return is_constant_term(loop->executor->terms, truth, &(wide){0});
}

/* With `must_count`, it gives up at a condition that is no constant. */
static bool run_round(struct looping *loop, bool must_count)
{
    struct executor *executor = loop->executor;
    struct frame *frame = executor->frame;
    const bool tests_last = is_form(loop->statement, FORM_DO);
    struct exit continued = {0}, *outer_broken = frame->broken, *outer_continued = frame->continued;
    if (!tests_last && !test(loop) && must_count)
        return false;
    if (executor->program->checks & REWRITE_STOPPABLE)
        end_unless(loop, any_term(executor->terms, truth_type));
    const struct path *path = executor->state.path;
    frame->broken = &loop->ended;
    frame->continued = &continued;
    const unsigned exits = exits_taken(executor);
    execute(executor, loop->parts.body);
    join_with(executor, &continued.state);
    if (exits + continued.uses == exits_taken(executor))
        executor->state.path = path;
    frame->broken = outer_broken;
    frame->continued = outer_continued;
    if (loop->parts.step)
        execute(executor, loop->parts.step);
    return !tests_last || test(loop) || !must_count;
}

/* A round that stands for all loses what is in private arrays and tables, the bits of a shifted
 * counter, and which elements are written. */
static bool gains_by_unrolling(struct executor *executor, const struct node *node)
{
    const struct node *target = node->kind == NODE_ASSIGN ? node->children[0] : NULL;
    if ((node->kind == NODE_ELEMENT && node->type->space != SPACE_GLOBAL &&
         node->type->space != SPACE_LOCAL) ||
        (target && target->type->space == SPACE_GLOBAL) || calls_family(node, "vstore") ||
        (node->operation && word_in(node->operation, "<< >>")))
        return true;
    if (node->kind == NODE_CALL && node->function) {
        void **known = slot_at(&executor->loops, node->function);
        if (!*known) {
            bool *gains = *known = NEW(bool);
            *gains = gains_by_unrolling(executor, node->function->body);
        }
        if (*(bool *)*known)
            return true;
    }
    for (int i = 0; i < node->count; i++)
        if (gains_by_unrolling(executor, node->children[i]))
            return true;
    return false;
}

static bool unroll(struct looping *loop)
{
    struct executor *executor = loop->executor;
    void **known = slot_at(&executor->loops, loop->statement);
    const bool tests_last = is_form(loop->statement, FORM_DO);
    if (!*known)
        *known = NEW_WITH(bool, (tests_last && loop->parts.condition->is_constant) ||
                                    gains_by_unrolling(executor, loop->statement));
    bool *is_worth_it = *known;
    for (int round = 0; *is_worth_it && executor->state.is_alive; round++) {
        if (round > MOST_ROUNDS || executor->effort >= EFFORT_TO_UNROLL ||
            executor->varying_visits > loop->varying_visits + MOST_UNROLLED_VISITS) {
            *is_worth_it = false;
        } else if (!run_round(loop, true)) {
            *is_worth_it = !round && !tests_last; /* another call may give it a constant */
            return false;
        }
    }
    return *is_worth_it;
}

/* A counter, and where the state has it. */
struct carried {
    struct counter counter;
    int slot;
    struct scalar scalar;
};

static void replace_scalar(struct state *state, int slot, const struct scalar *old,
                           struct value value)
{
    struct contents *contents = COPY_OF(*state->slots[slot]);
    contents->value = with_part(contents->value, old->offset, old->type->size, value);
    state->slots[slot] = contents;
}

static void carry(struct terms *terms, struct state *head, int slot, struct scalar scalar,
                  struct list *carried)
{
    const struct number_type type = scalar.storage ? offset_type : number_type_of(scalar.type);
    const struct counter counter = {any_term(terms, type), scalar.term, .type = type};
    struct scalar *unknown = COPY_OF(scalar);
    unknown->offset = 0;
    unknown->term = scalar.term = counter.unknown;
    replace_scalar(head, slot, &scalar, (struct value){1, unknown});
    list_add(carried, NEW_WITH(struct carried, counter, slot, scalar));
}

static const struct scalar *scalar_after(const struct state *end, int slot,
                                         const struct scalar *scalar)
{
    const struct scalar *after =
        end->slots[slot] ? scalar_at(end->slots[slot]->value, scalar->offset, scalar->type) : NULL;
    return after && have_one_object(scalar, after) ? after : NULL;
}

static bool is_carried(struct list carried, int slot, const struct scalar *scalar)
{
    LIST_EACH (const struct carried, one, carried)
        if (one->slot == slot && one->scalar.term == scalar->term)
            return true;
    return false;
}

/* Makes the state at the head cover that at a round's end too. Gives whether it did not. */
static bool widen(struct executor *executor, struct state *head, struct list *carried)
{
    const struct state *end = &executor->state;
    bool has_grown = false;
    for (int slot = 0; end->is_alive && slot < head->count; slot++) {
        const struct contents *contents = head->slots[slot];
        for (int i = 0; contents && contents != end->slots[slot] && i < contents->value.count;
             i++) {
            const struct scalar *scalar = &contents->value.scalars[i],
                                *after = scalar_after(end, slot, scalar);
            if (after ? after->term == scalar->term || is_carried(*carried, slot, scalar)
                      : is_number(scalar->type) && is_carried(*carried, slot, scalar))
                continue;
            if (after)
                carry(executor->terms, head, slot, *scalar, carried);
            else
                replace_scalar(head, slot, scalar, (struct value){0});
            executor->effort += (size_t)contents->value.count / 4;
            has_grown = true;
        }
    }
    return has_grown;
}

/* What the loop changes starts a round as an unknown. Those that it assigns to by name are known
 * beforehand, and the rest come out when the round has run. */
static void summarise(struct looping *loop)
{
    struct executor *executor = loop->executor;
    const unsigned outside = executor->terms->unknowns;
    struct state head = copy_of_state(&loop->entry);
    struct list carried = {0}, counters = {0};
    LIST_EACH (const struct variable, variable, executor->frame->function->locals) {
        const int slot = executor->storages[variable->number]->slot;
        const struct contents *contents = slot == NO_SLOT ? NULL : head.slots[slot];
        if (contents && contents->value.count == 1 &&
            changes_in(variable, loop->statement) > changes_in(variable, loop->parts.start))
            carry(executor->terms, &head, slot, *contents->value.scalars, &carried);
    }
    do {
        start_again(loop, &head);
        run_round(loop, false);
    } while (executor->effort < MOST_EFFORT && widen(executor, &head, &carried));
    LIST_EACH (struct carried, one, carried) {
        const struct scalar *after = executor->state.is_alive
                                         ? scalar_after(&executor->state, one->slot, &one->scalar)
                                         : NULL;
        one->counter.next = after ? after->term : 0;
        if (!executor->state.is_alive)
            define_unknown(executor->terms, one->counter.unknown, one->counter.start);
        list_add(&counters, &one->counter);
    }
    if (executor->state.is_alive)
        define_counters(executor->terms, counters, executor->state.path, loop->entry.path, outside);
}

void execute_loop(struct executor *executor, struct node *statement)
{
    struct looping loop = {executor, statement, .parts = loop_of(statement)};
    forget_declared_in(executor, statement);
    if (loop.parts.start)
        execute(executor, loop.parts.start);
    if (!executor->state.is_alive)
        return;
    loop.entry = copy_of_state(&executor->state);
    loop.returned = executor->frame->returned;
    loop.visits = executor->visits.count;
    loop.varying_visits = executor->varying_visits;
    const unsigned exits = exits_taken(executor);
    if (!unroll(&loop))
        summarise(&loop);
    executor->state.is_alive = false;
    join_with(executor, &loop.ended.state);
    if (exits == exits_taken(executor))
        executor->state.path = loop.entry.path;
}
