/* clsan replay: a run whose program is clsan-replay. */
#include "capture/modes.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "compare/compare.h"

#include <stdio.h>

static const char usage[] =
    "clsan replay [OPTIONS] [--source=FILE.cl] CAPTURE\n\n"
    "Runs a captured launch again, and says whether its results are those in the capture.\n"
    "  --device=N|NAME   where; by default on the capture's device, or else on the first\n"
    "  --check=none      without checks; the other options of a run apply too\n"
    "  --source=FILE.cl  with this source in place of the capture's, to try a fix\n";

int command_replay(char **arguments)
{
    const char *source = "";
    struct sorted_arguments sorted = sort_arguments(
        arguments, (const struct own_option[]){{"source", &source}, {0}}, true, usage);
    const struct path replayer = part_path(REPLAY_FILE);
    struct path folder;
    char mode[16];
    if (sorted.operands.length != sizeof(char *) || sorted.rest)
        refuse_usage(usage);
    json_decref(open_given_capture(*arguments_in(&sorted.operands), &folder));
    snprintf(mode, sizeof mode, "%d", MODE_CAPTURED);
    const char *const program[] = {"--", replayer.bytes, folder.bytes, "-1", mode, source, ""};
    for (size_t i = 0; i < COUNT_OF(program); i++)
        add_argument(&sorted.general, program[i]);
    const int status = command_run(arguments_in(&sorted.general));
    sorted_free(&sorted);
    return status;
}
