#include "trace/guards.h"

#include "base/json.h"

#include <inttypes.h>

enum { MOST_TESTS = 16 };

/* A comparison as it came out: `subject` is at most `limit`, or at least. */
struct bound {
    const struct debug_node *test, *subject;
    int64_t value, limit;
    bool is_upper;
};

/* The side that names the slice's variables is the subject. Where both do, it is the left. */
static bool bound_of(const struct slice *slice, const struct trace_event *event, uint32_t test,
                     struct bound *bound)
{
    const struct manifest *manifest = slice->trace->manifest;
    const struct debug_node *nodes = manifest->nodes.rows;
    const uint32_t right = test - 1, left = nodes[right].first - 1;
    const bool is_left = slice_reaches(slice, left);
    const int64_t a = event->offset, b = (int64_t)event->bytes;
    if ((!is_left && !slice_reaches(slice, right)) || a == INT64_MIN || b == INT64_MIN ||
        a == INT64_MAX || b == INT64_MAX ||
        (manifest->types.rows[nodes[left].type].number == VALUE_UNSIGNED && (a < 0 || b < 0)))
        return false;
    /* `<=` and `>` part the numbers between the right side and the next; the others, before it. */
    const bool equal_is_below = word_in(nodes[test].sign, "<= >");
    const bool is_below = a < b || (a == b && equal_is_below);
    const int64_t gap = is_below != equal_is_below;
    *bound = (struct bound){&nodes[test], &nodes[is_left ? left : right], is_left ? a : b,
                            is_left ? b : a, is_below == is_left};
    bound->limit += bound->is_upper ? -gap : gap;
    return true;
}

/* 0 if the test has no evident part in the fault. */
static int blame_of(const struct bound *bound, const json_t *mark)
{
    const int64_t index = integer_at(mark, "index");
    if (!json_object_get(mark, "index") || bound->is_upper != (index >= 0))
        return 0;
    return bound->value == index ? 2 : bound->value == bound->limit;
}

static void describe(const struct bound *bound, const json_t *mark, struct text *hint)
{
    const int64_t index = integer_at(mark, "index"), length = integer_at(mark, "length");
    text_format(hint, "the test `%s` at line %u lets `%s` reach %" PRId64, bound->test->text,
                bound->test->line, bound->subject->text, bound->limit);
    if (bound->value == index && bound->is_upper && bound->limit >= length)
        text_format(hint, ", which is %" PRId64 " too far", bound->limit - (length - 1));
}

void examine_guards(struct slice *slice, const json_t *mark, struct text *hint)
{
    const struct trace *trace = slice->trace;
    struct {
        uint32_t node, frame;
        size_t moment;
    } passed[MOST_TESTS];
    struct bound best = {0}, bound;
    size_t count = 0;
    for (size_t at = slice->at.moment; at-- && count < MOST_TESTS;) {
        const struct trace_event *event = &trace->events[at];
        if (event->kind != TRACE_COMPARE || !is_on_stack(slice, event->frame))
            continue;
        const uint32_t test = trace->manifest->points.rows[event->point].node;
        bool is_new = true;
        for (size_t i = 0; i < count; i++)
            is_new &= passed[i].node != test;
        if (!is_new || trace->manifest->nodes.rows[test].depends & slice->doubtful ||
            !bound_of(slice, event, test, &bound) || !is_unchanged(slice, test, at))
            continue;
        passed[count].node = test;
        passed[count].frame = event->frame;
        passed[count++].moment = at;
        if (blame_of(&bound, mark) > (best.test ? blame_of(&best, mark) : 0))
            best = bound;
    }
    for (size_t i = 0; i < count; i++)
        add_to_slice(slice, passed[i].node, passed[i].frame, passed[i].moment);
    if (best.test)
        describe(&best, mark, hint);
}
