#include "layer/shadows/init_scans.h"

#include "layer/objects/devices.h"
#include "layer/shadows/init_copies.h"

#include <utlist.h>

struct scan {
    struct init_state *state; /* held */
    const char *function;     /* that reads; NULL after a launch */
    struct box box;
    struct stack stack;
    struct text writer;
    size_t element, first_element;
    unsigned generation;
    uint64_t copiers; /* that had begun, and whose records it waits for */

    struct byte_set unset;
    unsigned char *bits; /* of the bitmap from `first_bit` on, once `fetched`; or NULL */
    size_t first_bit;
    cl_event fetched;
    cl_event launch; /* retained: the one that it comes after; or NULL */
    uint64_t due_at; /* the count of launches from which it needs no wait of the program's */
    struct scan *prev, *next;
};

static struct scan *pending;
static atomic_bool has_pending;

static void scan_free(struct scan *scan)
{
    RELEASE(scan->fetched);
    RELEASE(scan->launch);
    object_drop(scan->state);
    text_free(&scan->writer);
    text_free(&scan->unset.list);
    free(scan->bits);
    free(scan);
}

static bool fetch(struct scan *scan, const struct command_order *order)
{
    const size_t first = scan->box.start / 8, size = (box_end(&scan->box) + 7) / 8 - first;
    SCOPED struct text waits = {0};
    if (!init_update_bitmap(scan->state, order, &waits))
        return false;
    const struct wait_list all = joined_waits(&waits, order->waits);
    scan->first_bit = first * 8;
    if (!waits.failed && (scan->bits = malloc(size)))
        driver.clEnqueueReadBuffer(order->queue, scan->state->bitmap, CL_FALSE, first, size,
                                   scan->bits, all.count, all.events, &scan->fetched);
    return scan->fetched;
}

struct scan *scan_begin(const char *function, struct init_state *state, const struct box *box,
                        const struct command_order *order)
{
    if (!state)
        return NULL;
    const struct byte_range hull = {box->start, box_end(box)};
    if (!byte_set_meets(&state->unset, hull) || order_is_in_doubt())
        return NULL;
    struct scan *scan = malloc(sizeof *scan);
    if (!scan)
        return NULL;
    *scan = (struct scan){object_hold(state),
                          function,
                          *box,
                          .element = state->element,
                          .first_element = state->first_element % state->element,
                          .generation = state->generation,
                          .copiers = function ? state->copiers_begun : 0};
    byte_set_within(&state->unset, hull, &scan->unset.list);
    text_add(&scan->writer, text_string(&state->writer));
    if (function)
        stack_capture(&scan->stack);
    if (!state->bitmap || fetch(scan, order))
        return scan;
    scan_free(scan);
    return NULL;
}

/* The first byte from `at` on that is unset, or is not; or `end`. */
static size_t next_where(const struct scan *scan, size_t at, size_t end, bool is_unset)
{
    if (!scan->bits)
        return is_unset ? at : end;
    while (at < end) {
        const unsigned byte = scan->bits[(at - scan->first_bit) / 8];
        const unsigned found = ((is_unset ? byte : ~byte) & 0xff) >> at % 8;
        at = found ? at + (size_t)__builtin_ctz(found) : (at | 7) + 1;
        if (found)
            break;
    }
    return at < end ? at : end;
}

struct unset_count {
    size_t bytes, first;
};

/* Counts the whole elements in a range that are unset. */
static void count_unset(const struct scan *scan, struct byte_range range, struct unset_count *found)
{
    const size_t size = scan->element, shift = size - scan->first_element;
    SCOPED struct text unset = {0};
    byte_set_within(&scan->unset, range, &unset);
    EACH_IN (const struct byte_range, part, unset) {
        for (size_t at = part->start, end; (at = next_where(scan, at, part->end, true)) < part->end;
             at = end) {
            end = next_where(scan, at, part->end, false);
            const size_t first = (at + shift + size - 1) / size * size,
                         last = (end + shift) / size * size;
            found->first = found->bytes ? found->first : first - shift;
            found->bytes += last > first ? last - first : 0;
        }
    }
}

static void warn_of_read(const struct scan *scan)
{
    const struct box *box = &scan->box;
    struct unset_count found = {0};
    for (size_t row = 0; row < box->rows * box->slices; row++) {
        const size_t start = box_byte(box, row * box->width);
        count_unset(scan, (struct byte_range){start, start + box->width}, &found);
    }
    if (!found.bytes)
        return;
    const bool has_writer = scan->writer.length;
    json_t *finding =
        finding_new("uninitialized-read", SEVERITY_WARNING,
                    "%s reads %zu bytes, and nothing has written %zu of them, from byte %zu on%s%s",
                    scan->function, box->width * box->rows * box->slices, found.bytes, found.first,
                    has_writer ? ", of " : "", text_string(&scan->writer));
    const struct init_state *state = scan->state;
    const bool is_copy =
        add_unset_copy(finding, state, (struct byte_range){found.first, found.first + 1});
    finding_add_note(finding, &state->object.made, "its %zu bytes were allocated%s at", state->size,
                     state->began_unset && !is_copy ? ", with no value," : "");
    if (!is_copy && !state->generation && found.first && found.first + found.bytes == state->size)
        finding_set(finding, "hint", "what was written ends after %zu of its %zu %s",
                    found.first / scan->element, state->size / scan->element,
                    has_writer ? "elements" : "bytes");
    finding_set(finding, "key", "read back");
    send_with_stack(finding, &scan->stack);
}

/* Short runs of written bytes stay in the unset ranges, to keep those few. */
static void shrink_unset(const struct scan *scan)
{
    struct init_state *state = scan->state;
    const size_t shortest = state->size / (MOST_RANGES / 8);
    if (state->generation == scan->generation)
        EACH_IN (const struct byte_range, part, scan->unset.list) {
            for (size_t at = part->start, end;
                 (at = next_where(scan, at, part->end, false)) < part->end; at = end) {
                end = next_where(scan, at, part->end, true);
                if (end - at > shortest || at == part->start || end == part->end)
                    byte_set_remove(&state->unset, (struct byte_range){at, end});
            }
        }
    if (!state->unset.list.length)
        init_set_all(state);
}

void scan_submit(struct scan *scan, bool is_made)
{
    if (!scan)
        return;
    scan->function = is_made ? scan->function : NULL;
    if (scan->fetched) {
        DL_APPEND(pending, scan);
        has_pending = true;
        return;
    }
    if (scan->function)
        warn_of_read(scan);
    scan_free(scan);
}

/* A buffer that stays partly unset is looked at less and less often. */
void scan_after_launch(struct init_state *state, cl_command_queue queue, cl_event launch)
{
    enum { LAUNCHES_WITHOUT_WAIT = 64 };
    const unsigned before = state->launches++;
    const struct box whole = box_of_run(0, state->size);
    struct scan *scan =
        state->bitmap && !(before & (before + 1))
            ? scan_begin(NULL, state, &whole, &(struct command_order){queue, {1, &launch}})
            : NULL;
    if (scan) {
        driver.clRetainEvent(scan->launch = launch);
        scan->due_at = session->launches + LAUNCHES_WITHOUT_WAIT;
    }
    scan_submit(scan, true);
}

/* What is unset decides which variant the next launch needs. If that changed whenever a bitmap
 * came, each run would compile other variants; so it changes where the program has waited. */
bool collect_scans(bool has_waited)
{
    struct scan *scan, *next;
    if (!has_pending)
        return true;
    OS_HOLD(&init_lock);
    DL_FOREACH_SAFE (pending, scan, next) {
        if (!has_waited && session->launches < scan->due_at)
            continue;
        const cl_int progress = event_state(scan->fetched);
        if (progress > CL_COMPLETE || scan->state->copiers_ended < scan->copiers)
            return !scan->launch || event_state(scan->launch) != CL_COMPLETE;
        if (progress == CL_COMPLETE && scan->function)
            warn_of_read(scan);
        else if (progress == CL_COMPLETE)
            shrink_unset(scan);
        DL_DELETE(pending, scan);
        scan_free(scan);
    }
    has_pending = pending;
    return true;
}
