#include "debug/printing.h"

#include "debug/frames.h"
#include "debug/output.h"

struct display {
    unsigned number; /* 0 once it is removed */
    char format;
    struct expression expression;
};

static bool read_operand(const struct debuggee *debuggee, const char *text,
                         struct expression *expression)
{
    return *text ? expression_read(expression, text, debuggee->sources.macros)
                 : refuse_command("An expression must follow.");
}

bool evaluate_text(struct evaluation *evaluation, const char *text, struct value *result)
{
    SCOPED_EXPRESSION struct expression expression = {0};
    return read_operand(evaluation->debuggee, text, &expression) &&
           (evaluate(evaluation, &expression, result) || refuse_command("%s", evaluation->problem));
}

/* Takes a format such as `/x` off the operands. */
static bool take_format(char **operands, char *format)
{
    char *at = *operands;
    *format = '\0';
    if (*at != '/')
        return true;
    if (!at[1] || !strchr("xdutoc", at[1]) || isalnum((unsigned char)at[2]))
        return refuse_command("The formats are /x, /d, /u, /t, /o and /c.");
    *format = at[1];
    *operands = at + 2 + strspn(at + 2, " \t");
    return true;
}

static void say_value(struct evaluation *evaluation, const char *name, struct value value,
                      char format)
{
    SCOPED struct text shown = {0}, lack = {0}, doubt = {0};
    const struct debug_type type = type_of(evaluation, value);
    const enum trace_knowledge knowledge =
        add_evaluated(&shown, evaluation, value, format, MOST_PRINTED);
    say("%s = %s", name, text_string(&shown));
    if (knowledge > TRACE_UNTOUCHED && type.kind != DEBUG_ARRAY && value.is_lvalue) {
        add_lack(&lack, evaluation->debuggee, knowledge, value.object, value.offset, type.size);
        say("  note: %s", text_string(&lack));
    }
    add_doubt(&doubt, evaluation->debuggee, evaluation->moment, &evaluation->doubt);
    fputs(text_string(&doubt), stdout);
}

bool print_expression(struct debugger *debugger, char *operands)
{
    struct evaluation evaluation = evaluation_in(debugger);
    struct value value;
    char format;
    if (!take_format(&operands, &format) || !evaluate_text(&evaluation, operands, &value))
        return false;
    say_value(&evaluation, operands, value, format);
    return true;
}

bool print_type(struct debugger *debugger, char *operands)
{
    struct evaluation evaluation = evaluation_in(debugger);
    const struct types *types = &debugger->debuggee.types;
    SCOPED struct text name = {0};
    struct value value;
    evaluation.is_dry = true;
    if (!evaluate_text(&evaluation, operands, &value))
        return false;
    add_type_name(&name, types, value.type);
    say("type = %s", text_string(&name));
    const struct debug_type type = type_at(types, value.type);
    for (uint32_t i = 0; type.kind == DEBUG_RECORD && i < type.member_count; i++) {
        const struct debug_member *member = &types->manifest.members.rows[type.first_member + i];
        text_free(&name);
        add_type_name(&name, types, (uint32_t)member->type);
        say("    %s: %s, at byte %llu", member->name, text_string(&name),
            (unsigned long long)member->offset);
    }
    return true;
}

static void say_display(struct debugger *debugger, const struct display *display)
{
    struct evaluation evaluation = evaluation_in(debugger);
    SCOPED struct text name =
        text_new("%u: %s", display->number, text_string(&display->expression.text));
    struct value value;
    if (evaluate(&evaluation, &display->expression, &value))
        say_value(&evaluation, text_string(&name), value, display->format);
    else if (evaluation.lack != LACKS_NAME)
        say("%s has no value: %s", text_string(&name), evaluation.problem);
}

void say_displays(struct debugger *debugger)
{
    EACH_IN (const struct display, display, debugger->displays)
        if (display->number)
            say_display(debugger, display);
}

bool add_display(struct debugger *debugger, char *operands)
{
    struct evaluation evaluation = evaluation_in(debugger);
    struct display display;
    struct value value;
    evaluation.is_dry = true;
    if (!*operands) {
        say_displays(debugger);
        return true;
    }
    if (!take_format(&operands, &display.format) || !evaluate_text(&evaluation, operands, &value))
        return false;
    read_operand(&debugger->debuggee, operands, &display.expression);
    display.number = ++debugger->displays_made;
    text_add_bytes(&debugger->displays, &display, sizeof display);
    say_display(debugger, &display);
    return true;
}

bool remove_displays(struct debugger *debugger, char *operands)
{
    unsigned number;
    bool is_found = !*operands;
    if (!read_count(operands, &number))
        return false;
    EACH_IN (struct display, display, debugger->displays) {
        if (display->number && (!*operands || display->number == number)) {
            expression_free(&display->expression);
            display->number = 0;
            is_found = true;
        }
    }
    return is_found || refuse_command("No display number %u.", number);
}
