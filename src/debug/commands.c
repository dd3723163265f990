#include "debug/commands.h"

#include "debug/breakpoints.h"
#include "debug/completion.h"
#include "debug/frames.h"
#include "debug/items.h"
#include "debug/locations.h"
#include "debug/motion.h"
#include "debug/output.h"
#include "debug/printing.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"

struct command {
    const char *name;
    const char *aliases; /* beside these, any start of its name will do that no other has */
    const char *operands, *help;
    command_function *run; /* without one, it moves to the goal */
    enum goal goal;
    bool repeats;
    const char *more_help;
};

static command_function print_help, print_info, echo, quit;

static const char about_expressions[] =
    "EXPR is C, with its types and conversions: variables, members, lanes such as v.xy, elements,\n"
    "pointers, casts, sizeof and macros without parameters. a[i]@n is n elements from a[i] on. "
    "The\n"
    "kernel's buffers go by their names in any function. It may call get_global_id and the other\n"
    "work-item functions, as_TYPE, convert_TYPE, min, max, clamp, fabs, floor, sqrt, isnan and\n"
    "isinf. The formats are /x, /d, /u, /t, /o and /c; the first five show a float's bits.\n";

static const struct command commands[] = {
    {"print", "p inspect", "[/F] EXPR", "show a value", print_expression, .repeats = true,
     .more_help = about_expressions},
    {"display", "disp", "[/F] EXPR", "show a value at each stop", .run = add_display},
    {"undisplay", "", "[N]", "end that display, or all", .run = remove_displays},
    {"whatis", "ptype", "EXPR", "show a type", .run = print_type},
    {"info", "i", "WHAT", "show `locals`, `args`, `breakpoints` or `item`", .run = print_info},
    {"list", "l", "[PLACE[,PLACE]]", "show the source; `list -` goes back", list_source,
     .repeats = true},
    {"backtrace", "bt where", "[full]", "show the stack", .run = print_backtrace},
    {"frame", "f", "[N]", "show or choose a frame", .run = select_frame},
    {"up", "", "[N]", "choose the caller's frame", select_caller, .repeats = true},
    {"down", "", "[N]", "choose the callee's frame", select_callee, .repeats = true},
    {"break", "b br", "[PLACE] [if EXPR]", "stop at a LINE, FILE:LINE or FUNCTION",
     .run = add_breakpoint},
    {"tbreak", "", "[PLACE] [if EXPR]", "stop there once", .run = add_temporary_breakpoint},
    {"watch", "", "[-l] EXPR [if EXPR]", "stop where a value changes; -l fixes its address",
     .run = add_watchpoint},
    {"catch", "", "fault", "stop before each fault of bounds or sync", .run = add_catchpoint},
    {"condition", "", "N [EXPR]", "change a breakpoint's condition", .run = set_condition},
    {"delete", "d", "[N...]", "remove those breakpoints, or all", .run = delete_breakpoints},
    {"disable", "dis disa", "[N...]", "switch them off", .run = disable_breakpoints},
    {"enable", "", "[N...]", "switch them on", .run = enable_breakpoints},
    {"continue", "c cont fg", "[N]", "go on to a breakpoint, or to the end", .goal = TO_BREAKPOINT},
    {"next", "n", "[N]", "go to the next line, over calls", .goal = OVER_LINE},
    {"step", "s", "[N]", "go to the next line, into calls", .goal = INTO_LINE},
    {"nexti", "ni", "[N]", "go to the next statement, over calls", .goal = OVER_STEP},
    {"stepi", "si", "[N]", "go to the next statement, into calls", .goal = INTO_STEP},
    {"finish", "fin", "", "go to where the function returns", .goal = TO_CALLER},
    {"until", "u", "[PLACE]", "go to a later line, and so out of a loop", run_until,
     .repeats = true},
    {"advance", "", "PLACE", "go on to that place", advance_to, .repeats = true},
    {"reverse-continue", "rc", "[N]", "go back to a breakpoint, or to the start",
     .goal = TO_BREAKPOINT},
    {"reverse-next", "rn", "[N]", "go back a line, over calls", .goal = OVER_LINE},
    {"reverse-step", "rs", "[N]", "go back a line, into calls", .goal = INTO_LINE},
    {"reverse-nexti", "rni", "[N]", "go back a statement, over calls", .goal = OVER_STEP},
    {"reverse-stepi", "rsi", "[N]", "go back a statement, into calls", .goal = INTO_STEP},
    {"reverse-finish", "", "", "go back to where the function is called", .goal = TO_CALLER},
    {"start", "", "", "go to the work-item's first line", .run = go_to_start},
    {"run", "r", "", "go there, and on to a breakpoint", .run = run_from_start},
    {"item", "", "X [Y [Z]]", "change to that work-item, at its first line", .run = change_item},
    {"who", "", "BUFFER[INDEX]", "list the work-items that write that element",
     .run = print_writers},
    {"echo", "", "TEXT", "print the text, in which \\n ends a line", .run = echo},
    {"help", "h", "[COMMAND]", "list the commands, or explain one", .run = print_help},
    {"quit", "q exit", "", "leave the debugger", .run = quit},
    {0}};

static const struct command subjects[] = {{"locals", "", .run = print_locals},
                                          {"args", "", .run = print_arguments},
                                          {"breakpoints", "watchpoints", .run = print_breakpoints},
                                          {"frame", "", .run = select_frame},
                                          {"stack", "", .run = print_backtrace},
                                          {"item", "record", .run = print_progress},
                                          {0}};

/* Appends the names that begin so to `matches`, and gives the command if there is just one. */
static const struct command *match(const struct command *table, const char *word,
                                   struct text *matches)
{
    const struct command *found = NULL;
    size_t count = 0;
    for (const struct command *command = table; command->name; command++) {
        if (strcmp(command->name, word) == 0 || (*word && word_in(word, command->aliases)))
            return command;
        if (starts_with(command->name, word)) {
            text_format(matches, "%s%s", count++ ? ", " : "", command->name);
            found = command;
        }
    }
    return count == 1 ? found : NULL;
}

/* Takes a command's name off the text. If there is no such command, it says so. */
static const struct command *take_command(const struct command *table, char **text)
{
    const size_t length = strspn(*text, NAME_LETTERS);
    SCOPED struct text word = text_new("%.*s", (int)(length ? length : strlen(*text)), *text);
    SCOPED struct text matches = {0};
    const struct command *command = match(table, text_string(&word), &matches);
    *text += length + strspn(*text + length, " \t");
    if (!command && matches.length)
        refuse_command("Say which: %s.", matches.bytes);
    else if (!command && word_in(text_string(&word), "set call jump return"))
        refuse_command("A trace cannot be changed. `clsan replay --source` tries a fix.");
    else if (!command)
        refuse_command("There is no command `%s%s`; try `help`.", table == subjects ? "info " : "",
                       text_string(&word));
    return command;
}

static bool print_info(struct debugger *debugger, char *operands)
{
    const struct command *subject = take_command(subjects, &operands);
    return subject && subject->run(debugger, operands);
}

static void say_command(const struct command *command)
{
    SCOPED struct text form = text_new("%s %s", command->name, command->operands);
    const int alias = (int)strcspn(command->aliases, " ");
    say("%-27s%-6.*s%s", text_string(&form), alias, command->aliases, command->help);
}

static bool print_help(struct debugger *debugger, char *operands)
{
    const struct command *command = commands;
    (void)debugger;
    if (!*operands) {
        for (; command->name; command++)
            say_command(command);
        say("An empty line repeats a command that moves. Any clear start of a name will do.");
    } else if ((command = take_command(commands, &operands))) {
        say_command(command);
        fputs(command->more_help ? command->more_help : "", stdout);
    }
    return command;
}

static bool echo(struct debugger *debugger, char *operands)
{
    (void)debugger;
    for (char *end; *operands; operands = end ? end + 2 : "") {
        end = strstr(operands, "\\n");
        say("%.*s", (int)(end ? (size_t)(end - operands) : strlen(operands)), operands);
    }
    return true;
}

static bool quit(struct debugger *debugger, char *operands)
{
    (void)operands;
    return debugger->has_quit = true;
}

void run_line(struct debugger *debugger, const char *line)
{
    line = without_byte_order_mark((struct span){line, strlen(line)}).bytes;
    line += strspn(line, " \t\r\n");
    SCOPED struct text copy = text_new("%s", *line ? line : text_string(&debugger->last_command));
    while (copy.length && isspace((unsigned char)copy.bytes[copy.length - 1]))
        copy.bytes[--copy.length] = '\0';
    text_free(&debugger->last_command);
    char *operands = copy.bytes;
    const struct command *command =
        copy.length && *operands != '#' ? take_command(commands, &operands) : NULL;
    if (!command)
        return;
    if (command->repeats || !command->run)
        text_add(&debugger->last_command,
                 command->run == list_source && !word_in(operands, "-") ? "list" : copy.bytes);
    if (command->run)
        command->run(debugger, operands);
    else
        move(debugger, command->goal, starts_with(command->name, "reverse-"), operands);
}

void add_completions(struct debugger *debugger, const char *before, struct text *words)
{
    before += strspn(before, " \t");
    SCOPED struct text word = text_new("%.*s", (int)strspn(before, NAME_LETTERS), before);
    SCOPED struct text matches = {0};
    const struct command *command = match(commands, text_string(&word), &matches);
    const struct command *table = !before[word.length] ? commands : NULL;
    if (!table && command)
        table = command->run == print_help   ? commands
                : command->run == print_info ? subjects
                                             : NULL;
    for (const struct command *row = table; row && row->name; row++)
        fields_add_string(words, row->name);
    if (table || !command)
        return;
    if (command->run == add_catchpoint)
        fields_add_string(words, "fault");
    else if (strstr(command->operands, "PLACE") && !strstr(before, " if "))
        add_function_names(debugger, words);
    else if (strstr(command->operands, "EXPR") || command->run == print_writers)
        add_operand_names(debugger, before + word.length, words);
}

void debugger_free(struct debugger *debugger)
{
    delete_breakpoints(debugger, "");
    remove_displays(debugger, "");
    text_free(&debugger->breakpoints);
    text_free(&debugger->displays);
    text_free(&debugger->listed_file);
    text_free(&debugger->last_command);
    debuggee_free(&debugger->debuggee);
}
