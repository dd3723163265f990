#include "debug/output.h"

#include "report/print.h"

static void put_line(FILE *to, const struct text *line)
{
    SCOPED struct text shown = {0};
    add_shown_line(&shown, "%s", text_string(line));
    fputs(text_string(&shown), to);
}

void say(const char *format, ...)
{
    SCOPED struct text line = {0};
    TEXT_ADD_ARGUMENTS(&line, format);
    put_line(stdout, &line);
}

bool refuse_command(const char *format, ...)
{
    SCOPED struct text line = {0};
    TEXT_ADD_ARGUMENTS(&line, format);
    fflush(stdout);
    put_line(stderr, &line);
    return false;
}
