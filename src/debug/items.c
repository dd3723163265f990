#include "debug/items.h"

#include "debug/frames.h"
#include "debug/gaps.h"
#include "debug/motion.h"
#include "debug/output.h"
#include "debug/printing.h"
#include "debug/range.h"
#include "trace/show.h"

void say_item(const struct debuggee *debuggee)
{
    SCOPED struct text item = {0};
    add_item(&item, debuggee->capture, debuggee->item);
    text_add(&item, " of ");
    add_range(&item, debuggee->capture);
    say("Work-item %s, in kernel `%s`.", text_string(&item),
        string_at(debuggee->capture, "kernel"));
    if (debuggee->trace->was_stopped)
        say("It was stopped when the launch had run for %g s; --time-limit gives it longer.",
            debuggee->seconds);
    say_what_is_kept(debuggee->trace);
}

bool change_item(struct debugger *debugger, char *operands)
{
    struct debuggee *debuggee = &debugger->debuggee;
    SCOPED struct text problem = {0};
    uint64_t item[3];
    if (!*operands)
        return print_progress(debugger, operands);
    if (!read_item(debuggee->capture, operands, item, &problem))
        return refuse_command("Cannot change: %s.", text_string(&problem));
    if (!record_item(debuggee, item, (struct window){0}))
        return refuse_command("Cannot trace that work-item: %s.", text_string(&debuggee->problem));
    say_item(debuggee);
    return go_to_start(debugger, operands);
}

bool print_progress(struct debugger *debugger, char *operands)
{
    const struct trace *trace = debugger->debuggee.trace;
    (void)operands;
    say_item(&debugger->debuggee);
    say("It is at step %llu of %llu.",
        (unsigned long long)trace->steps[trace_step_at(trace, debugger->moment)].number + 1,
        (unsigned long long)trace->steps_in_all);
    return true;
}

static bool is_same_writer(const struct trace_writer *one, const struct trace_writer *other,
                           const struct manifest *manifest)
{
    return memcmp(one->item, other->item, sizeof one->item) == 0 &&
           is_same_line(&manifest->points.rows[one->point].place,
                        &manifest->points.rows[other->point].place);
}

static void say_writers(const struct debuggee *debuggee, const struct tracing *run)
{
    const struct trace_writer *first = (const struct trace_writer *)run->writers.bytes;
    const size_t count = run->writers.length / sizeof *first;
    for (size_t i = 0, times; i < count; i += times) {
        for (times = 1;
             i + times < count && is_same_writer(first + i, first + i + times, &run->manifest);)
            times++;
        const struct source_place *place = &run->manifest.points.rows[first[i].point].place;
        SCOPED struct text line = {0};
        add_item(&line, debuggee->capture, first[i].item);
        text_format(&line, " at %s:%u", place->file, place->line);
        if (times > 1)
            text_format(&line, ", %zu times", times);
        say("  %s", text_string(&line));
    }
    if (run->writes > count)
        say("  and %llu more times, which there was no room to list",
            (unsigned long long)(run->writes - count));
}

bool print_writers(struct debugger *debugger, char *operands)
{
    struct debuggee *debuggee = &debugger->debuggee;
    struct evaluation evaluation = evaluation_in(debugger);
    struct value value;
    if (!evaluate_text(&evaluation, operands, &value))
        return false;
    const struct manifest *manifest = &debuggee->types.manifest;
    const uint64_t size = type_of(&evaluation, value).size;
    if (!value.is_lvalue || manifest->objects.rows[value.object].space == SPACE_PRIVATE)
        return refuse_command("`who` takes an element of global or local memory, as in `who "
                              "out[3]`. For a variable, use `watch` and `reverse-continue`.");
    SCOPED struct text name = {0};
    const uint64_t room = trace_object_size(debuggee->trace, value.object);
    if ((uint64_t)value.offset >= room || !size) {
        add_lack(&name, debuggee, TRACE_OUTSIDE, value.object, value.offset, size);
        return refuse_command("%s", text_string(&name));
    }
    struct tracing run;
    const bool has_run = record_writes(debuggee, value.object, value.offset, size, &run);
    const bool is_local = manifest->objects.rows[value.object].space == SPACE_LOCAL;
    if (!has_run) {
        refuse_command("The launch could not be run again: %s.", text_string(&debuggee->problem));
    } else {
        say(run.writes ? "%s is written%s by:" : "No work-item writes %s%s.", operands,
            is_local ? " in this work-group" : " in this launch");
        say_writers(debuggee, &run);
    }
    if (has_run && run.traces[0]->was_stopped)
        say("  note: the launch was stopped at --time-limit, so there may be more");
    tracing_free(&run);
    return has_run;
}
