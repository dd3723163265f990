/* clsan-debugger CAPTURE DEVICE SECONDS ITEM: what `clsan debug` runs. It is a program of its own
 * so that the command starts without libedit. The arguments are those of debug/start.h. */
#include "capture/capture.h"
#include "debug/commands.h"
#include "debug/program/prompt.h"
#include "debug/start.h"
#include "os/file.h"
#include "protocol/programs.h"
#include "report/print.h"
#include "supervise/child.h"

#include <locale.h>

int main(int count, char **arguments)
{
    static struct debugger debugger; /* in reach if it exits */
    struct debuggee *debuggee = &debugger.debuggee;
    if (count != 5)
        return EXIT_SETUP;
    if (os_is_terminal(OS_INPUT))
        setlocale(LC_CTYPE, "");
    debuggee->folder = arguments[1];
    debuggee->device = (int)strtol(arguments[2], NULL, 10);
    debuggee->seconds = strtod(arguments[3], NULL);
    json_auto_t *capture = capture_open(debuggee->folder, false, &debuggee->problem);
    if (!capture)
        exit_with(EXIT_USAGE, "cannot open the capture: %s", text_string(&debuggee->problem));
    debuggee->capture = capture;
    begin_debugging(&debugger, arguments[4]);
    for (char *line; !debugger.has_quit && fflush(stdout) == 0 && (line = read_command(&debugger));
         free(line))
        run_line(&debugger, line);
    debugger_free(&debugger);
    return interruption()   ? os_status_for_signal(interruption())
           : ferror(stdout) ? EXIT_SETUP
                            : EXIT_SUCCESS;
}
