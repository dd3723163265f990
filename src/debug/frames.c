#include "debug/frames.h"

#include "debug/output.h"
#include "report/print.h"

enum { MOST_IN_FRAME = 4 };

struct position selected_position(const struct debugger *debugger)
{
    struct position position = position_at(debugger->debuggee.trace, debugger->moment);
    for (unsigned i = 0; i < debugger->level; i++)
        to_caller(debugger->debuggee.trace, &position);
    return position;
}

struct evaluation evaluation_in(struct debugger *debugger)
{
    return (struct evaluation){&debugger->debuggee, debugger->moment,
                               selected_position(debugger).point, .doubt.is_wanted = true};
}

static void add_variable(struct text *out, const struct debuggee *debuggee, size_t moment,
                         uint32_t object, const char *joint, size_t most, struct doubt *doubt)
{
    const struct debug_object *row = &debuggee->types.manifest.objects.rows[object];
    text_format(out, "%s%s", row->name, joint);
    add_memory(out, debuggee, moment, row->type, object, 0, 0, most, doubt);
}

void add_frame(struct text *out, const struct debuggee *debuggee, size_t moment,
               struct position position)
{
    const struct trace *trace = debuggee->trace;
    const char *joint = "";
    text_format(out, "%s (", function_of(trace, position.frame)->name);
    for (uint32_t i = 0; i < trace->manifest->objects.count; i++) {
        const struct debug_object *row = &trace->manifest->objects.rows[i];
        if (row->function == trace->frames[position.frame].function && row->parameter != NO_INDEX) {
            text_add(out, joint);
            add_variable(out, debuggee, moment, i, "=", MOST_IN_FRAME, &(struct doubt){0});
            joint = ", ";
        }
    }
    text_format(out, ") at %s:%u", place_of(trace, position.point)->file,
                place_of(trace, position.point)->line);
}

/* A line that is too long to read, as where a kernel has no line ends, is shown in part. */
void say_current_line(const struct debugger *debugger)
{
    enum { LONGEST_LINE = 200 };
    const struct debuggee *debuggee = &debugger->debuggee;
    const struct trace *trace = debuggee->trace;
    const struct source_place *place = place_of(trace, selected_position(debugger).point);
    const struct trace_step *step = step_beginning(trace, debugger->moment);
    SCOPED struct text line = {0}, shown = {0};
    const bool is_whole = add_source_line(&line, &debuggee->sources, place->file, place->line) &&
                          line.length <= LONGEST_LINE;
    const bool is_within = !debugger->level && step &&
                           !(debuggee->step_flags.bytes[step - trace->steps] & STEP_BEGINS_LINE);
    if (is_whole && !is_within) {
        say("%-6u%s", place->line, text_string(&line));
        return;
    }
    say("%-6u%s%s%s", place->line, place->before, place->marked, place->after);
    const int indent = 6 + add_shown(&shown, place->before);
    text_free(&line);
    for (int length = add_shown(&shown, place->marked); length > 0; length--)
        text_add(&line, "^");
    say("%*s%s", indent, "", text_string(&line));
}

static void say_numbered(struct debugger *debugger, unsigned level, struct position position)
{
    SCOPED struct text frame = {0};
    add_frame(&frame, &debugger->debuggee, debugger->moment, position);
    say("#%-2u %s", level, text_string(&frame));
}

void say_frame(struct debugger *debugger)
{
    say_numbered(debugger, debugger->level, selected_position(debugger));
    say_current_line(debugger);
}

bool read_count(const char *operands, unsigned *count)
{
    const size_t digits = strspn(operands, "0123456789");
    *count = *operands ? (unsigned)strtoul(operands, NULL, 10) : 1;
    return (!operands[digits] && digits <= 9) ||
           refuse_command("`%s` is not a number of up to nine digits.", operands);
}

/* With `parameters` or without them. Gives how many there are. */
static size_t say_variables(const struct debugger *debugger, struct position position,
                            bool parameters, const char *indent)
{
    const struct trace *trace = debugger->debuggee.trace;
    size_t count = 0;
    for (uint32_t i = 0; i < trace->manifest->objects.count; i++) {
        const struct debug_object *row = &trace->manifest->objects.rows[i];
        if (row->function != trace->frames[position.frame].function || !*row->name ||
            (row->parameter != NO_INDEX) != parameters ||
            (!parameters && !trace_is_visible(trace->manifest, position.point, i)))
            continue;
        SCOPED struct text line = {0}, note = {0};
        struct doubt doubt = {.is_wanted = true};
        add_variable(&line, &debugger->debuggee, debugger->moment, i, " = ", MOST_LISTED, &doubt);
        say("%s%s", indent, text_string(&line));
        add_doubt(&note, &debugger->debuggee, debugger->moment, &doubt);
        fputs(text_string(&note), stdout);
        count++;
    }
    return count;
}

bool print_backtrace(struct debugger *debugger, char *operands)
{
    const bool is_full = word_in(operands, "full -full");
    struct position position = position_at(debugger->debuggee.trace, debugger->moment);
    unsigned level = 0, most = UINT_MAX;
    if (*operands && !is_full && !read_count(operands, &most))
        return false;
    do {
        say_numbered(debugger, level++, position);
        if (is_full)
            say_variables(debugger, position, false, "        ");
    } while (level < most && to_caller(debugger->debuggee.trace, &position));
    return true;
}

static bool choose_level(struct debugger *debugger, unsigned level)
{
    debugger->level = level;
    debugger->listed_to = 0;
    say_frame(debugger);
    return true;
}

static unsigned outermost_level(const struct debugger *debugger)
{
    return depth_at(debugger->debuggee.trace, debugger->moment);
}

bool select_frame(struct debugger *debugger, char *operands)
{
    unsigned level = debugger->level;
    if (*operands && !read_count(operands, &level))
        return false;
    if (level > outermost_level(debugger))
        return refuse_command("No frame at level %u.", level);
    return choose_level(debugger, level);
}

bool select_caller(struct debugger *debugger, char *operands)
{
    const unsigned room = outermost_level(debugger) - debugger->level;
    unsigned count;
    if (!room)
        return refuse_command("The kernel's own frame is selected; you cannot go up.");
    return read_count(operands, &count) &&
           choose_level(debugger, debugger->level + (count < room ? count : room));
}

bool select_callee(struct debugger *debugger, char *operands)
{
    unsigned count;
    if (!debugger->level)
        return refuse_command("The innermost frame is selected; you cannot go down.");
    return read_count(operands, &count) &&
           choose_level(debugger, count < debugger->level ? debugger->level - count : 0);
}

bool print_locals(struct debugger *debugger, char *operands)
{
    (void)operands;
    if (!say_variables(debugger, selected_position(debugger), false, ""))
        say("No locals.");
    return true;
}

bool print_arguments(struct debugger *debugger, char *operands)
{
    (void)operands;
    if (!say_variables(debugger, selected_position(debugger), true, ""))
        say("No arguments.");
    return true;
}
