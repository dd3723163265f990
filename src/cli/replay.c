/* clsan replay: a run whose program is clsan-replay. */
#include "capture/modes.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "compare/compare.h"

static const char usage[] =
    "clsan replay [OPTIONS] [--source=FILE.cl] CAPTURE\n\n"
    "Runs a captured launch again, and says whether its results are those in the capture.\n"
    "  --device=N|NAME   where; by default on the capture's device, or else on the first\n"
    "  --check=none      without checks; the other options of a run apply too\n"
    "  --source=FILE.cl  with this source in place of the capture's, to try a fix\n";

int command_replay(char **arguments)
{
    static struct text run; /* in reach if it exits */
    const char *source = "";
    const struct entry own[] = {{"--source", "=FILE.cl", .string = &source}, {0}};
    const struct operands given = parse_command(arguments, usage, own, &run);
    const struct path replayer = part_path(REPLAY_FILE);
    struct path folder;
    char mode[16];
    if (given.count != 1 || given.rest)
        refuse_usage(usage);
    json_decref(open_given_capture(given.items[0], &folder));
    snprintf(mode, sizeof mode, "%d", MODE_CAPTURED);
    const char *const program[] = {"--", replayer.bytes, folder.bytes, "-1", mode, source, ""};
    for (size_t i = 0; i < COUNT_OF(program); i++)
        fields_add_string(&run, program[i]);
    return run_fields(&run);
}
