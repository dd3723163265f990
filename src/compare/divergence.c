/* Finds the first statement at which two runs of a capture part. It traces, in both, a work-item
 * that writes the first value that differs. If that only reads what another has got wrong, it
 * follows the other. Events are compared as text, which has no padding and no addresses. */
#include "capture/types.h"
#include "compare/comparison.h"
#include "debug/debuggee.h"
#include "debug/events.h"
#include "debug/position.h"
#include "debug/range.h"

enum { MOST_WRITERS_FOLLOWED = 4 };

struct side {
    const struct replay *row;
    struct debuggee debuggee;
    size_t at; /* an event */
};

/* Bytes of an object. */
struct element {
    uint32_t object;
    int64_t offset;
    size_t size;
};

struct search {
    struct comparison *comparison;
    struct side sides[2];
    bool passes_rounding, is_after_gap;
    json_t *rounding; /* the first difference that it has passed */
    struct text problem;
};

/* Of the rows that can run again, the one that the verdict is about, or else the furthest off. */
static bool choose_rows(struct search *search)
{
    const struct comparison *comparison = search->comparison;
    const struct replay *one = comparison->suspect, *other = comparison->trusted;
    int best = 0;
    EACH_ROW (row, comparison) {
        const int score =
            2 * (int)difference_of(comparison, row)->likeness - (row->mode == MODE_FAST_MATH);
        if (!comparison->suspect && row->device >= 0 && score > best) {
            best = score;
            one = row;
            other = comparison->reference;
        }
    }
    search->sides[0].row = one;
    search->sides[1].row = other;
    return one && other && one->device >= 0 && other->device >= 0 && has_results(comparison, one) &&
           has_results(comparison, other);
}

static bool fail_on(struct search *search, const struct side *side)
{
    text_format(&search->problem, "it cannot be traced on %s: %s",
                device_of(search->comparison, side->row), text_string(&side->debuggee.problem));
    return false;
}

/* Sets the first side's work-item to one that writes those bytes in either run. */
static bool find_writer(struct search *search, struct element element)
{
    uint64_t *item = search->sides[0].debuggee.item;
    for (struct side *side = search->sides; side < search->sides + 2; side++) {
        struct tracing run;
        memmove(side->debuggee.item, item, sizeof side->debuggee.item);
        const bool has_run =
            record_writes(&side->debuggee, element.object, element.offset, element.size, &run);
        bool is_found = false;
        EACH_IN (const struct trace_writer, writer, run.writers) {
            const bool is_other =
                memcmp(writer->item, side->debuggee.item, sizeof writer->item) != 0;
            if (!is_found && (is_other || !side->debuggee.trace)) {
                memcpy(item, writer->item, sizeof writer->item);
                is_found = true;
            }
        }
        tracing_free(&run);
        if (!has_run || is_found)
            return is_found || fail_on(search, side);
    }
    return false;
}

/* Writes to images are not traced, so the work-item with the pixel's coordinates stands in. */
static bool find_first_writer(struct search *search, const struct difference *difference)
{
    const json_t *capture = search->comparison->capture;
    const json_t *image = json_object_get(item_at(capture, "memory", difference->memory), "image");
    uint64_t *item = search->sides[0].debuggee.item;
    uint64_t pixel = image ? difference->offset / (uint64_t)image_pixel_bytes(image) : 0;
    for (size_t i = 0; i < 3; i++) {
        const uint64_t length =
            image ? (uint64_t)json_integer_value(item_at(image, "lengths", i)) : 1;
        const uint64_t first = range_size(capture, "offset", i), id = pixel % length;
        item[i] = id - first < range_size(capture, "global", i) ? id : first;
        pixel /= length;
    }
    EACH_AT (argument, image ? NULL : capture, "arguments") {
        const uint64_t offset = difference->offset - (uint64_t)integer_at(argument, "offset");
        if (strcmp(string_at(argument, "kind"), "memory") == 0 &&
            (size_t)integer_at(argument, "memory") == difference->memory &&
            offset < (uint64_t)integer_at(argument, "size") && !search->problem.length &&
            find_writer(search, (struct element){(uint32_t)argument_index, (int64_t)offset,
                                                 difference->size}))
            return true;
    }
    if (!image && !search->problem.length)
        text_add(&search->problem, "no traced work-item writes the value that differs");
    return image;
}

static bool is_compared(const struct trace *trace, size_t event)
{
    const uint8_t kind = trace->events[event].kind;
    return kind == TRACE_STEP || kind == TRACE_STORE || kind == TRACE_LOAD ||
           kind == TRACE_RESULT || kind == TRACE_COMPARE || kind == TRACE_GAP;
}

static uint8_t kind_at(const struct side *side)
{
    const struct trace *trace = side->debuggee.trace;
    return side->at < trace->event_count ? trace->events[side->at].kind : TRACE_OTHER;
}

static struct text words_at(const struct side *side)
{
    const struct trace *trace = side->debuggee.trace;
    struct text words = {0};
    if (side->at == trace->event_count)
        return text_new("the work-item ends");
    if (kind_at(side) == TRACE_STEP) {
        const struct source_place *place = place_of(trace, trace->events[side->at].point);
        return text_new("it goes on to `%s` at %s:%u", place->marked, place->file, place->line);
    }
    add_event(&words, trace, side->at);
    return words;
}

/* Whether both have floating-point numbers there, which differ only by rounding. */
static bool is_rounding(const struct side sides[2])
{
    const struct trace *trace = sides->debuggee.trace;
    SCOPED struct text one = {0}, other = {0};
    if (kind_at(&sides[0]) != kind_at(&sides[1]) || kind_at(sides) == TRACE_STEP ||
        kind_at(sides) == TRACE_COMPARE || kind_at(sides) == TRACE_OTHER)
        return false;
    if (trace->events[sides[0].at].offset != sides[1].debuggee.trace->events[sides[1].at].offset)
        return false;
    struct debug_type type = type_at(&sides->debuggee.types, type_of_event(trace, sides->at));
    size_t lanes = SIZE_MAX;
    if (type.kind == DEBUG_VECTOR) {
        lanes = type.length;
        type = type_at(&sides->debuggee.types, type.element);
    }
    add_event_bytes(&one, trace, sides[0].at);
    add_event_bytes(&other, sides[1].debuggee.trace, sides[1].at);
    bool is_near = is_floating(&type) && one.length == other.length;
    for (size_t i = 0; is_near && i < lanes && (i + 1) * type.size <= one.length; i++)
        is_near =
            is_within_rounding(one.bytes + i * type.size, other.bytes + i * type.size, type.size);
    return is_near;
}

/* Where the paths part, the statement is the last that both have begun. */
static json_t *describe(const struct search *search)
{
    const struct side *sides = search->sides, *own = &sides[kind_at(sides) == TRACE_STEP];
    const struct trace *trace = own->debuggee.trace;
    const bool is_between = kind_at(own) == TRACE_STEP || own->at == trace->event_count;
    const struct trace_step *step =
        &trace->steps[trace_step_at(trace, own->at - (own->at > trace->steps->moment))];
    const struct position position =
        is_between ? (struct position){step->frame, step->point} : position_at(trace, own->at);
    const struct source_place *place = place_of(trace, position.point);
    json_t *item = json_array(), *runs = json_array();
    for (size_t i = 0; i < range_dimensions(search->comparison->capture); i++)
        json_array_append_new(item, json_integer((json_int_t)own->debuggee.item[i]));
    for (const struct side *side = sides; side < sides + 2; side++) {
        SCOPED struct text words = words_at(side);
        json_array_append_new(runs, json_pack("{ss ss so}", "device",
                                              device_of(search->comparison, side->row), "build",
                                              mode_name(side->row->mode), "event",
                                              json_text(span_of(&words))));
    }
    return json_pack("{so ss so sI sI so sI sb so}", "item", item, "function",
                     function_of(trace, position.frame)->name, "file",
                     json_textf("%s", place->file), "line", (json_int_t)place->line, "column",
                     (json_int_t)place->column, "statement", json_textf("%s", place->marked),
                     "step", (json_int_t)step->number + 1, "is_after_gap", search->is_after_gap,
                     "runs", runs);
}

/* Moves both to the first step after their gaps that both have. */
static bool pass_gaps(struct side sides[2])
{
    uint64_t number = 0;
    for (const struct side *side = sides; side < sides + 2; side++) {
        const struct trace *trace = side->debuggee.trace;
        size_t next = trace_step_at(trace, side->at) + 1;
        while (next < trace->step_count && trace->steps[next].number == next)
            next++;
        if (next < trace->step_count && trace->steps[next].number > number)
            number = trace->steps[next].number;
    }
    for (struct side *side = sides; side < sides + 2; side++) {
        const struct trace_step *step = number ? step_numbered(side->debuggee.trace, number) : NULL;
        if (!step)
            return false;
        side->at = step->moment;
    }
    return true;
}

static bool is_cut_short(const struct side *side)
{
    const struct trace *trace = side->debuggee.trace;
    return side->at == trace->event_count && (trace->lacks_end || trace->was_stopped);
}

/* Leaves both sides at their first difference, and gives whether there is one. */
static bool find_difference(struct search *search)
{
    struct side *sides = search->sides;
    for (;;) {
        for (struct side *side = sides; side < sides + 2; side++)
            while (side->at < side->debuggee.trace->event_count &&
                   !is_compared(side->debuggee.trace, side->at))
                side->at++;
        if (kind_at(&sides[0]) == TRACE_GAP || kind_at(&sides[1]) == TRACE_GAP) {
            search->is_after_gap = true;
            if (!pass_gaps(sides))
                return false;
        }
        search->is_after_gap |= is_cut_short(&sides[0]) || is_cut_short(&sides[1]);
        if (is_cut_short(&sides[0]) || is_cut_short(&sides[1]) ||
            (kind_at(&sides[0]) == TRACE_OTHER && kind_at(&sides[1]) == TRACE_OTHER))
            return false;
        SCOPED struct text one = words_at(&sides[0]), other = words_at(&sides[1]);
        const bool are_addresses =
            strstr(text_string(&one), " 0x") && strstr(text_string(&other), " 0x");
        if (strcmp(text_string(&one), text_string(&other)) != 0 && !are_addresses) {
            if (!search->passes_rounding || !is_rounding(sides))
                return true;
            search->rounding = search->rounding ? search->rounding : describe(search);
        }
        for (struct side *side = sides; side < sides + 2; side++)
            side->at = end_of_event(side->debuggee.trace, side->at);
    }
}

static bool compare_traces(struct search *search)
{
    uint64_t item[3];
    memcpy(item, search->sides[0].debuggee.item, sizeof item);
    json_decref(search->rounding);
    search->rounding = NULL;
    search->is_after_gap = false;
    for (struct side *side = search->sides; side < search->sides + 2; side++) {
        if (!record_item(&side->debuggee, item, (struct window){0}))
            return fail_on(search, side);
        side->at = side->debuggee.trace->steps[0].moment;
    }
    return find_difference(search);
}

/* Whether both read the same bytes there, which other work-items may have written. */
static bool reads_shared(const struct side sides[2], struct element *element)
{
    if (kind_at(&sides[0]) != TRACE_LOAD || kind_at(&sides[1]) != TRACE_LOAD)
        return false;
    const struct trace *trace = sides->debuggee.trace;
    const struct trace_event *one = &trace->events[sides[0].at],
                             *other = &sides[1].debuggee.trace->events[sides[1].at];
    for (; one->bytes == other->bytes && one + 1 < trace->events + end_of_event(trace, sides->at) &&
           other + 1 < sides[1].debuggee.trace->events + sides[1].debuggee.trace->event_count;
         one++)
        other++;
    const uint64_t differing = one->bytes ^ other->bytes;
    *element = (struct element){one->object,
                                one->offset + (differing ? __builtin_ctzll(differing) / 8 : 0), 1};
    return one->object != NO_INDEX && one->object == other->object &&
           one->offset == other->offset &&
           trace->manifest->objects.rows[one->object].space != SPACE_PRIVATE;
}

static json_t *follow_writers(struct search *search)
{
    json_t *found = NULL;
    struct element element;
    for (int count = 1; compare_traces(search); count++) {
        json_decref(found);
        found = describe(search);
        if (search->rounding)
            json_object_set(found, "after_rounding", search->rounding);
        if (count == MOST_WRITERS_FOLLOWED || !reads_shared(search->sides, &element) ||
            !find_writer(search, element))
            break;
    }
    if (!found && search->rounding)
        return json_incref(search->rounding);
    if (!found && !search->problem.length) {
        text_add(&search->problem, "both traces of work-item ");
        add_item(&search->problem, search->comparison->capture, search->sides[0].debuggee.item);
        text_format(&search->problem, " agree%s; tracing changes what a compiler does",
                    search->is_after_gap ? " in the steps that they keep" : "");
    }
    return found;
}

void find_divergence(struct comparison *comparison)
{
    struct search search = {.comparison = comparison};
    if (comparison->verdict == VERDICT_PROGRAM || !choose_rows(&search))
        return;
    const struct difference *difference = difference_of(comparison, search.sides[0].row);
    search.passes_rounding = difference->likeness == LIKE_APART;
    for (struct side *side = search.sides; side < search.sides + 2; side++)
        side->debuggee =
            (struct debuggee){comparison->folder.bytes, comparison->capture, side->row->device,
                              side->row->mode, .seconds = comparison->seconds};
    if (find_first_writer(&search, difference))
        comparison->divergence = follow_writers(&search);
    if (!comparison->divergence)
        json_array_append_new(comparison->evidence,
                              json_textf("the statement at which they part is not known: %s",
                                         text_string(&search.problem)));
    for (struct side *side = search.sides; side < search.sides + 2; side++)
        debuggee_free(&side->debuggee);
    json_decref(search.rounding);
    text_free(&search.problem);
}
