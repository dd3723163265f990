#include "layer/portability/submission.h"

struct os_lock submission_lock;

OS_GUARD_FORKS(submission_lock)

void forget_needs(struct submission *submission)
{
    while (submission->count)
        object_drop(submission->needs[--submission->count].source);
}

static void destroy(struct object *object)
{
    forget_needs((struct submission *)object);
}

static const struct object_class submission_class = {.size = sizeof(struct submission),
                                                     .destroy = destroy};

struct submission *submission_new(void)
{
    return object_new(&submission_class, NULL);
}

static bool is_met(const struct need *need)
{
    return need->number <= need->source->flushed;
}

void add_need(struct submission *to, const struct need *need)
{
    size_t at = 0;
    if (is_met(need) || need->source == to)
        return;
    while (at < to->count && to->needs[at].source != need->source)
        at++;
    if (at < to->count && to->needs[at].number >= need->number)
        return;
    if (at == to->count)
        for (at = 0; at < to->count && !is_met(&to->needs[at]);)
            at++;
    if (at == MOST_NEEDS)
        return;
    struct submission *replaced = at < to->count ? to->needs[at].source : NULL;
    to->count += !replaced;
    to->needs[at] = *need;
    object_hold(need->source);
    object_drop(replaced);
}

/* A user event's needs are known only once it is set, and then take its place. */
void join_needs(struct submission *to, const struct submission *from, bool is_for_callback)
{
    for (size_t i = 0; from && i < from->count; i++) {
        const struct submission *source = from->needs[i].source;
        for (size_t j = 0; source->is_user_event && j < source->count; j++)
            add_need(to, &source->needs[j]);
        struct need need = from->needs[i];
        need.is_for_callback |= is_for_callback;
        if (!source->is_user_event || !to->is_user_event)
            add_need(to, &need);
    }
}

bool find_unflushed(const struct submission *submission, bool forgives, struct need *found)
{
    struct submission all = {0};
    bool has_found = false;
    join_needs(&all, submission, false);
    for (size_t i = 0; i < all.count; i++) {
        const struct need *need = &all.needs[i];
        if (need->source->is_user_event || is_met(need))
            continue;
        if (!has_found && need->thread == os_thread_key() && !need->source->has_flusher) {
            *found = *need;
            has_found = true;
        }
        if (forgives)
            need->source->flushed = need->number;
    }
    forget_needs(&all);
    return has_found;
}
