#include "debug/commands.h"
#include "debug/program/prompt.h"
#include "supervise/child.h"

#include <editline/readline.h>

enum { MOST_HISTORY = 1000 };

static struct debugger *completed;
static struct text completions;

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

char *edit_line(struct debugger *debugger)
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
        char *line = interruption() ? NULL : readline(PROMPT);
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
