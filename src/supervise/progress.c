#include "supervise/progress.h"

#include "base/files.h"
#include "os/clock.h"
#include "report/print.h"

enum { FIRST_LINE_S = 3, BETWEEN_LINES_S = 10, LONGEST_PAUSE_S = 1 };

/* The program may be writing there too, so these are whole lines, and few. */
void show_progress(const char *work, const char *kernel)
{
    static double last_call, spent, next_line_at = FIRST_LINE_S;
    const double now = os_seconds();
    spent += now - last_call < LONGEST_PAUSE_S ? now - last_call : 0;
    last_call = now;
    if (spent < next_line_at || !os_is_terminal(OS_ERRORS))
        return;
    next_line_at = spent + BETWEEN_LINES_S;
    SCOPED struct text line = {0};
    add_shown_line(&line, "clsan: %s kernel `%s` (%.0f s of such work so far)", work, kernel,
                   spent);
    write_all(OS_ERRORS, span_of(&line));
}
