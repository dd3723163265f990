#include "debug/program/prompt.h"

#include "base/files.h"
#include "protocol/programs.h"
#include "report/print.h"
#include "supervise/child.h"

enum { LONGEST_COMMAND = 1 << 16, IDLE_MS = 60000 };

/* Signals are held, so that the folder for runs of the launch is always removed. */
int next_byte(void)
{
    const int input = OS_INPUT;
    unsigned char byte;
    while (!os_await(&input, 1, IDLE_MS) || (!look_for_interruption() && !os_await(&input, 1, 0)))
        continue;
    return !interruption() && os_read(input, &byte, 1) == 1 ? byte : EOF;
}

char *read_line(void)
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
