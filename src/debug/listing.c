/* A row for each visit to a line: its number, its text, and what was read and written there. */
#include "debug/listing.h"

#include "debug/events.h"
#include "debug/frames.h"
#include "debug/output.h"
#include "debug/start.h"
#include "protocol/programs.h"
#include "report/print.h"
#include "supervise/child.h"

enum {
    MARGIN = 6,
    GAP = 3,
    LAST_COLUMN = 76,
    WIDTH = 132,
    LONGEST_LINE = 120,
    EVENTS_BETWEEN_LOOKS = 1024
};

struct listing {
    const struct debuggee *debuggee;
    const struct trace *trace;
    struct text row;
    int column;     /* at which values begin, where the text leaves room */
    int width;      /* of the row so far */
    bool has_value; /* the row has */
    uint32_t frame; /* whose events go in the row; NO_INDEX while none do */
    bool is_in_gap;
};

static void end_row(struct listing *listing)
{
    if (listing->row.length)
        puts(listing->row.bytes);
    text_free(&listing->row);
    listing->has_value = false;
}

/* A bar stands for each call that the row is in. */
static void begin_row(struct listing *listing, uint32_t line, uint32_t frame, const char *text)
{
    SCOPED struct text row = line ? text_new("%-*u", MARGIN, line) : text_new("%*s", MARGIN, "");
    end_row(listing);
    for (uint32_t depth = listing->trace->frames[frame].depth; depth; depth--)
        text_add(&row, "| ");
    text_add(&row, text);
    listing->width = add_shown(&listing->row, text_string(&row));
    listing->frame = frame;
}

/* A value that would make the row too wide goes on a line of its own. */
static void add_to_row(struct listing *listing, const char *value)
{
    text_add(&listing->row, listing->has_value ? "," : "");
    listing->width += listing->has_value;
    const bool fits = listing->width + GAP + strlen(value) <= WIDTH ||
                      (!listing->has_value && listing->width < listing->column);
    if (!fits) {
        text_add(&listing->row, "\n");
        listing->width = 0;
    }
    const int spaces = listing->has_value && fits               ? 1
                       : listing->width + GAP > listing->column ? GAP
                                                                : listing->column - listing->width;
    text_format(&listing->row, "%*s", spaces, "");
    listing->width += spaces + add_shown(&listing->row, value);
    listing->has_value = true;
}

/* A line that is too long to read gets a row for each statement. */
static void list_step(struct listing *listing, const struct trace_step *step)
{
    const struct trace *trace = listing->trace;
    const struct source_place *place = place_of(trace, step->point);
    const char flags = listing->debuggee->step_flags.bytes[step - trace->steps];
    SCOPED struct text line = {0}, frame = {0};
    if (flags & STEP_BEGINS_CALL || listing->is_in_gap) {
        add_frame(&frame, listing->debuggee, step->moment,
                  (struct position){step->frame, function_of(trace, step->frame)->entry});
        begin_row(listing, 0, step->frame, text_string(&frame));
    }
    listing->is_in_gap = false;
    if (!add_source_line(&line, &listing->debuggee->sources, place->file, place->line) ||
        line.length > LONGEST_LINE)
        begin_row(listing, place->line, step->frame, place->marked);
    else if (flags & STEP_BEGINS_LINE)
        begin_row(listing, place->line, step->frame, text_string(&line));
}

static void list_value(struct listing *listing, size_t event, const char *value)
{
    const struct trace *trace = listing->trace;
    const struct position position = position_at(trace, event);
    if (position.frame != listing->frame) {
        const struct source_place *place = place_of(trace, position.point);
        SCOPED struct text rest =
            text_new("%.*s...", (int)strspn(place->before, " \t"), place->before);
        begin_row(listing, place->line, position.frame, text_string(&rest));
    }
    add_to_row(listing, value);
}

static void list_gap(struct listing *listing, size_t moment)
{
    const struct trace *trace = listing->trace;
    const size_t last = trace_step_at(trace, moment);
    const uint64_t end =
        last + 1 < trace->step_count ? trace->steps[last + 1].number : trace->steps_in_all;
    end_row(listing);
    say("      [%llu steps were dropped here; `clsan debug` can go to them]",
        (unsigned long long)(end - trace->steps[last].number - 1));
    listing->is_in_gap = true;
}

static bool repeats_last_load(const struct listing *listing, const struct trace_event *event,
                              const struct text *value)
{
    SCOPED struct text tail = text_new(" %s", text_string(value));
    return event->kind == TRACE_LOAD && event->frame == listing->frame && listing->has_value &&
           ends_with(text_string(&listing->row), text_string(&tail));
}

/* The stores of parameters are in the row of their call. */
static void list_event(struct listing *listing, size_t index)
{
    const struct trace *trace = listing->trace;
    const struct trace_event *event = &trace->events[index];
    SCOPED struct text value = text_new("%s", event->kind == TRACE_FAULT ? "FAULT: " : "");
    if (event->kind == TRACE_STEP) {
        list_step(listing, step_beginning(trace, index));
    } else if (event->kind == TRACE_GAP) {
        list_gap(listing, index);
    } else if (!listing->is_in_gap && !is_entering(trace, index)) {
        add_event(&value, trace, index);
        if (value.length && !repeats_last_load(listing, event, &value))
            list_value(listing, index, text_string(&value));
    }
}

static int column_of_values(const struct trace *trace)
{
    size_t column = 0;
    for (const struct trace_step *step = trace->steps; step < trace->steps + trace->step_count;
         step++) {
        const struct source_place *place = place_of(trace, step->point);
        const size_t end = MARGIN + 2 * trace->frames[step->frame].depth + strlen(place->before) +
                           strlen(place->marked) + strlen(place->after) + GAP;
        column = end > column && end <= LAST_COLUMN ? end : column;
    }
    return column ? (int)column : LAST_COLUMN;
}

int print_trace(struct debuggee *debuggee, const char *item)
{
    const size_t fault = record_first_trace(debuggee, item);
    const struct trace *trace = debuggee->trace;
    struct listing listing = {debuggee, trace, .column = column_of_values(trace),
                              .frame = NO_INDEX};
    puts("");
    for (size_t at = trace->steps[0].moment, count = 1; at < trace->event_count && !ferror(stdout);
         at = end_of_event(trace, at)) {
        if (count++ % EVENTS_BETWEEN_LOOKS == 0 && look_for_interruption())
            break;
        list_event(&listing, at);
        if (at == fault && trace->events[at].kind != TRACE_FAULT)
            list_value(&listing, at, "FAULT");
    }
    if (trace->lacks_end)
        list_gap(&listing, trace->event_count);
    end_row(&listing);
    const int error = fflush(stdout) != 0 || ferror(stdout) ? errno : 0;
    debuggee_free(debuggee);
    if (error && error != EPIPE)
        exit_with(EXIT_SETUP, "cannot write the trace: %s", strerror(error));
    return interruption() ? os_status_for_signal(interruption()) : EXIT_SUCCESS;
}
