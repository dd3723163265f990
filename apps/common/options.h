// Command lines: an application's own options, and those that all share.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// One of `flag`, `number`, `whole`, `choice` and `text` says where the value goes.
struct setting {
    const char *name;
    const char
        *value; // its name in the help; for a choice, the words between bars; NULL for a flag
    const char *help;
    const char *only; // the subcommands that take it, if not all do
    bool *flag;
    double *number;
    size_t *whole;
    int *choice; // the word's place in `value`, from 1
    const char **text;
    double least, most;
};

struct command_line {
    const char *usage;
    const char *subcommands;        // words between bars, or NULL
    const struct setting *settings; // ended by one with no name
    const struct setting *more;     // likewise, or NULL
    // Filled by options_parse:
    int subcommand; // its place, from 1
    char **operands;
    int operand_count;
};

void options_parse(struct command_line *line, int argc, char **argv);

// Fails unless there are `least` to `most` operands. `names` are for the message.
void options_expect(const struct command_line *line, int least, int most, const char *names);
