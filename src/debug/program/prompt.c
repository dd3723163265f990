#include "debug/program/prompt.h"

#include "base/files.h"
#include "debug/commands.h"
#include "protocol/programs.h"
#include "report/print.h"
#include "supervise/child.h"

#include <editline/readline.h>

enum { LONGEST_COMMAND = 1 << 16, MOST_HISTORY = 1000, IDLE_MS = 60000 };

static struct debugger *completed;
static struct text completions;

/* Signals are held, so that the folder for runs of the launch is always removed. */
static int next_byte(void)
{
    const int input = OS_INPUT;
    unsigned char byte;
    while (!os_await(&input, 1, IDLE_MS) || (!look_for_interruption() && !os_await(&input, 1, 0)))
        continue;
    return !interruption() && os_read(input, &byte, 1) == 1 ? byte : EOF;
}

/* libedit takes what this gives for a wide character. */
static int next_character(FILE *unused)
{
    char bytes[MB_LEN_MAX];
    wchar_t wide;
    (void)unused;
    for (size_t length = 1; length <= MB_CUR_MAX; length++) {
        const int byte = next_byte();
        if (byte == EOF)
            return EOF;
        bytes[length - 1] = (char)byte;
        mbtowc(NULL, NULL, 0);
        if (mbtowc(&wide, bytes, length) >= 0)
            return (int)wide;
    }
    return '?';
}

static char *next_completion(const char *start, int count)
{
    static struct span rest;
    rest = count ? rest : span_of(&completions);
    for (struct span word; fields_take(&rest, &word);)
        if (starts_with(word.bytes, start))
            return strdup(word.bytes);
    return NULL;
}

/* A `-` ends a word in an expression, but not in the name of a command such as `reverse-step`. */
static char **complete(const char *word, int start, int end)
{
    SCOPED struct text before = text_new("%.*s", start, rl_line_buffer), all = {0};
    const size_t stem = ends_with(text_string(&before), "reverse-") ? strlen("reverse-") : 0;
    (void)end;
    add_completions(completed, text_string(&before), &all);
    text_free(&completions);
    for (struct span list = span_of(&all), name; fields_take(&list, &name);)
        if (!stem || starts_with(name.bytes, "reverse-"))
            fields_add_string(&completions, name.bytes + stem);
    rl_attempted_completion_over = 1;
    return rl_completion_matches(word, next_completion);
}

static char *edit_line(struct debugger *debugger)
{
    if (!completed) {
        completed = debugger;
        rl_readline_name = "clsan";
        rl_basic_word_break_characters = " \t()[]+-*/%<>=!&|^~?:,.@";
        rl_attempted_completion_function = complete;
        rl_getc_function = next_character;
        rl_catch_signals = 0;
        stifle_history(MOST_HISTORY);
    }
    for (;;) {
        forget_ctrl_c();
        char *line = interruption() ? NULL : readline("(clsan) ");
        if (line && !interruption()) {
            if (line[strspn(line, " \t")])
                add_history(line);
            return line;
        }
        free(line);
        puts("");
        if (!forget_ctrl_c())
            return NULL;
    }
}

static char *read_line(void)
{
    struct text line = {0};
    int byte;
    while ((byte = next_byte()) != EOF && byte != '\n' && byte != '\r') {
        if (!byte)
            exit_with(EXIT_USAGE,
                      "the commands have NUL bytes, as UTF-16 does; save them as UTF-8");
        if (line.length == LONGEST_COMMAND)
            exit_with(EXIT_USAGE, "a command is longer than the limit of %d bytes",
                      LONGEST_COMMAND);
        text_add_bytes(&line, &(char){(char)byte}, 1);
    }
    static bool ended_in_return;
    const bool is_rest_of_end = ended_in_return && byte == '\n' && !line.length;
    ended_in_return = byte == '\r';
    if (is_rest_of_end)
        return read_line();
    if (interruption())
        text_free(&line);
    return line.bytes || byte == EOF ? line.bytes : strdup("");
}

char *read_command(struct debugger *debugger)
{
    return os_is_terminal(OS_INPUT) ? edit_line(debugger) : read_line();
}
