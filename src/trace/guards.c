#include "trace/guards.h"

#include "base/json.h"

#include <inttypes.h>

enum { MOST_TESTS = 16 };

/* A comparison as it came out: `subject` is at most `limit`, or at least. */
struct bound {
    const struct debug_node *test, *subject;
    int64_t value, limit;
    bool is_upper, includes_other_side;
    const struct reached_variable *variable; /* in the subject */
};

/* The side that names a variable of the slice is the subject. Where both do, it is the left. */
static bool bound_of(const struct slice *slice, const struct trace_event *event, uint32_t test,
                     struct bound *bound)
{
    const struct manifest *manifest = slice->trace->manifest;
    const struct debug_node *nodes = manifest->nodes.rows;
    const uint32_t right = test - 1, left = nodes[right].first - 1;
    const bool is_left = reached_in(slice, left);
    const struct reached_variable *variable = reached_in(slice, is_left ? left : right);
    const int64_t a = event->offset, b = (int64_t)event->bytes;
    if (!variable || a == INT64_MIN || b == INT64_MIN || a == INT64_MAX || b == INT64_MAX ||
        (manifest->types.rows[nodes[left].type].number == VALUE_UNSIGNED && (a < 0 || b < 0)))
        return false;
    /* `<=` and `>` part the numbers between the right side and the next; the others, before it. */
    const bool equal_is_below = word_in(nodes[test].sign, "<= >");
    const bool is_below = a < b || (a == b && equal_is_below);
    const int64_t gap = is_below != equal_is_below;
    *bound = (struct bound){&nodes[test],
                            &nodes[is_left ? left : right],
                            is_left ? a : b,
                            is_left ? b : a,
                            is_below == is_left,
                            !gap,
                            variable};
    bound->limit += bound->is_upper ? -gap : gap;
    return true;
}

/* How likely a test is to be the cause: it bounds the index itself; or a variable in the index,
 * which has come to that bound; or one that may equal a size, which is often one too many. */
static int blame_of(const struct bound *bound, const json_t *mark)
{
    const int64_t index = integer_at(mark, "index");
    if (!bound->test || !json_object_get(mark, "index") || bound->is_upper != (index >= 0) ||
        !bound->variable->is_direct)
        return 0;
    const bool is_loose = bound->is_upper && bound->includes_other_side;
    return bound->value == index ? 4 : 2 * (bound->value == bound->limit) + is_loose;
}

/* The test of a loop that is over guards nothing. */
static bool is_in_force(const struct slice *slice, uint32_t test, uint32_t frame)
{
    const struct manifest *manifest = slice->trace->manifest;
    const uint32_t current = current_node(slice, frame);
    while (test != NO_INDEX && manifest->nodes.rows[test].kind != DEBUG_LOOP)
        test = manifest->nodes.rows[test].parent;
    return current != NO_INDEX && (test == NO_INDEX || node_holds(manifest, test, current));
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
        if (event->kind != TRACE_COMPARE)
            continue;
        const uint32_t test = trace->manifest->points.rows[event->point].node;
        bool is_new = is_in_force(slice, test, event->frame);
        for (size_t i = 0; i < count; i++)
            is_new &= passed[i].node != test;
        if (!is_new || trace->manifest->nodes.rows[test].depends & slice->doubtful ||
            !bound_of(slice, event, test, &bound) || !is_unchanged(slice, test, at))
            continue;
        passed[count].node = test;
        passed[count].frame = event->frame;
        passed[count++].moment = at;
        const int blame = blame_of(&bound, mark), most = blame_of(&best, mark);
        if (blame > most || (blame && blame == most && bound.variable < best.variable))
            best = bound;
    }
    for (size_t i = 0; i < count; i++)
        add_to_slice(slice, passed[i].node, passed[i].frame, passed[i].moment);
    if (best.test)
        describe(&best, mark, hint);
}
