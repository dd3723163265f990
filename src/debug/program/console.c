#include "debug/program/prompt.h"
#include "supervise/child.h"

char *edit_line(struct debugger *debugger)
{
    (void)debugger;
    for (;;) {
        forget_ctrl_c();
        fputs(PROMPT, stdout);
        fflush(stdout);
        char *line = read_line();
        if (line)
            return line;
        puts("");
        look_for_interruption();
        if (!forget_ctrl_c())
            return NULL;
    }
}
