#include "debug/breakpoints.h"

#include "debug/frames.h"
#include "debug/locations.h"
#include "debug/output.h"
#include "debug/printing.h"

static void delete_one(struct breakpoint *breakpoint)
{
    location_free(&breakpoint->location);
    expression_free(&breakpoint->condition);
    expression_free(&breakpoint->watched);
    *breakpoint = (struct breakpoint){.is_deleted = true};
}

/* Takes what the breakpoint holds. */
static bool keep(struct debugger *debugger, struct breakpoint *breakpoint, bool is_right)
{
    breakpoint->is_enabled = true;
    if (is_right)
        text_add_bytes(&debugger->breakpoints, breakpoint, sizeof *breakpoint);
    else
        delete_one(breakpoint);
    return is_right;
}

/* Ends the operands before their `if`, and gives what follows that; or NULL. */
static char *split_condition(char *operands)
{
    for (char *at = operands; (at = strstr(at, "if")); at++) {
        if ((at > operands && !isspace((unsigned char)at[-1])) || !strchr(" \t(", at[2]))
            continue;
        for (char *end = at; end >= operands && (end == at || isspace((unsigned char)*end)); end--)
            *end = '\0';
        return at + 2 + strspn(at + 2, " \t");
    }
    return NULL;
}

/* A condition must make sense at one of the statements that it is for. */
static bool set_condition_of(struct debugger *debugger, struct breakpoint *breakpoint,
                             const char *text)
{
    const struct manifest *manifest = &debugger->debuggee.types.manifest;
    struct evaluation evaluation = evaluation_in(debugger);
    SCOPED_EXPRESSION struct expression condition = {0};
    bool holds, is_sound = breakpoint->kind == ON_FAULT;
    evaluation.is_dry = true;
    if (!expression_read(&condition, text, debugger->debuggee.sources.macros))
        return false;
    for (uint32_t i = 0; !is_sound && i < manifest->points.count; i++) {
        const struct debug_point *point = &manifest->points.rows[i];
        evaluation.point = i;
        if (breakpoint->kind == ON_CHANGE
                ? i == breakpoint->point
                : point->is_step && is_at_location(point, &breakpoint->location))
            is_sound = evaluate_condition(&evaluation, &condition, &holds);
    }
    if (!is_sound)
        return refuse_command("In the condition: %s", evaluation.problem);
    expression_free(&breakpoint->condition);
    breakpoint->condition = condition;
    condition = (struct expression){0};
    return true;
}

static bool add_at_location(struct debugger *debugger, char *operands, bool is_temporary,
                            bool is_numbered)
{
    struct breakpoint made = {AT_LOCATION, .is_temporary = is_temporary};
    const char *condition = split_condition(operands);
    const bool is_right = read_location(debugger, operands, &made.location) &&
                          move_to_statement(&debugger->debuggee.types.manifest, &made.location) &&
                          (!condition || set_condition_of(debugger, &made, condition));
    if (is_right && is_numbered) {
        made.number = ++debugger->breakpoints_made;
        say("%s %u at %s:%u", is_temporary ? "Temporary breakpoint" : "Breakpoint", made.number,
            text_string(&made.location.file), made.location.line);
    }
    return keep(debugger, &made, is_right);
}

bool add_breakpoint(struct debugger *debugger, char *operands)
{
    return add_at_location(debugger, operands, false, true);
}

bool add_temporary_breakpoint(struct debugger *debugger, char *operands)
{
    return add_at_location(debugger, operands, true, true);
}

bool add_unnumbered(struct debugger *debugger, char *operands)
{
    return add_at_location(debugger, operands, false, false);
}

void delete_unnumbered(struct debugger *debugger)
{
    EACH_ENABLED (breakpoint, debugger)
        if (!breakpoint->number)
            delete_one(breakpoint);
}

bool add_watchpoint(struct debugger *debugger, char *operands)
{
    struct evaluation evaluation = evaluation_in(debugger);
    struct breakpoint made = {ON_CHANGE, .point = evaluation.point};
    const char *condition = split_condition(operands);
    made.is_fixed = starts_with(operands, "-l ") || starts_with(operands, "-location ");
    operands += made.is_fixed ? strcspn(operands, " ") : 0;
    operands += strspn(operands, " \t");
    evaluation.is_dry = !made.is_fixed;
    const bool is_right =
        evaluate_text(&evaluation, operands, &made.place) &&
        (!made.is_fixed || made.place.is_lvalue ||
         refuse_command("Only what is in memory has a location.")) &&
        expression_read(&made.watched, operands, debugger->debuggee.sources.macros) &&
        (!condition || set_condition_of(debugger, &made, condition));
    if (is_right) {
        made.number = ++debugger->breakpoints_made;
        say("Watchpoint %u: %s", made.number, operands);
    }
    return keep(debugger, &made, is_right);
}

bool add_catchpoint(struct debugger *debugger, char *operands)
{
    if (!word_in(operands, "fault faults"))
        return refuse_command("There is only `catch fault`.");
    say("Catchpoint %u (fault)", ++debugger->breakpoints_made);
    return keep(debugger, &(struct breakpoint){ON_FAULT, .number = debugger->breakpoints_made},
                true);
}

/* If there is none, it says so. */
static struct breakpoint *breakpoint_named(struct debugger *debugger, const char *word)
{
    unsigned number;
    if (!read_count(word, &number))
        return NULL;
    EACH_IN (struct breakpoint, breakpoint, debugger->breakpoints)
        if (!breakpoint->is_deleted && breakpoint->number == number)
            return breakpoint;
    refuse_command("No breakpoint number %u.", number);
    return NULL;
}

bool set_condition(struct debugger *debugger, char *operands)
{
    if (!*operands)
        return refuse_command("A breakpoint's number must follow.");
    struct breakpoint *breakpoint = breakpoint_named(debugger, split_off(&operands, " \t"));
    if (breakpoint && !operands)
        expression_free(&breakpoint->condition);
    return breakpoint && (!operands || set_condition_of(debugger, breakpoint, operands));
}

static bool change_each(struct debugger *debugger, char *numbers,
                        void (*change)(struct breakpoint *breakpoint))
{
    bool is_right = true;
    if (!*numbers || word_in(numbers, "breakpoints")) {
        EACH_IN (struct breakpoint, breakpoint, debugger->breakpoints)
            if (!breakpoint->is_deleted)
                change(breakpoint);
        return true;
    }
    for (const char *word; (word = split_off(&numbers, " \t"));) {
        struct breakpoint *breakpoint = *word ? breakpoint_named(debugger, word) : NULL;
        if (breakpoint)
            change(breakpoint);
        is_right &= breakpoint || !*word;
    }
    return is_right;
}

static void disable_one(struct breakpoint *breakpoint)
{
    breakpoint->is_enabled = false;
}

static void enable_one(struct breakpoint *breakpoint)
{
    breakpoint->is_enabled = true;
}

bool delete_breakpoints(struct debugger *debugger, char *operands)
{
    return change_each(debugger, operands, delete_one);
}

bool disable_breakpoints(struct debugger *debugger, char *operands)
{
    return change_each(debugger, operands, disable_one);
}

bool enable_breakpoints(struct debugger *debugger, char *operands)
{
    return change_each(debugger, operands, enable_one);
}

static void say_breakpoint(const struct breakpoint *breakpoint)
{
    static const char *const kinds[] = {"breakpoint", "watchpoint", "catchpoint"};
    const struct location *location = &breakpoint->location;
    SCOPED struct text what = {0};
    if (location->function.length)
        text_format(&what, "in %s at ", location->function.bytes);
    if (breakpoint->kind == AT_LOCATION)
        text_format(&what, "%s:%u", text_string(&location->file), location->line);
    else
        text_format(&what, "%s%s", breakpoint->is_fixed ? "-location " : "",
                    breakpoint->kind == ON_FAULT ? "fault"
                                                 : text_string(&breakpoint->watched.text));
    say("%-4u%-12s%-5s%-4s%s", breakpoint->number, kinds[breakpoint->kind],
        breakpoint->is_temporary ? "del" : "keep", breakpoint->is_enabled ? "y" : "n",
        text_string(&what));
    if (breakpoint->condition.tokens.length)
        say("    stop only if %s", text_string(&breakpoint->condition.text));
    if (breakpoint->hits)
        say("    already hit %llu time%s", breakpoint->hits, plural(breakpoint->hits));
}

bool print_breakpoints(struct debugger *debugger, char *operands)
{
    size_t count = 0;
    (void)operands;
    EACH_IN (const struct breakpoint, breakpoint, debugger->breakpoints) {
        if (breakpoint->is_deleted)
            continue;
        if (!count++)
            say("Num Type        Disp Enb What");
        say_breakpoint(breakpoint);
    }
    if (!count)
        say("No breakpoints or watchpoints.");
    return true;
}

void count_hit(struct breakpoint *breakpoint)
{
    breakpoint->hits++;
    if (breakpoint->is_temporary)
        delete_one(breakpoint);
}
