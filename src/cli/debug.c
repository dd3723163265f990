/* clsan debug and clsan trace. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "compare/compare.h"
#include "compare/devices.h"
#include "debug/listing.h"
#include "debug/range.h"
#include "os/process.h"
#include "report/print.h"

#define OPTIONS_HELP                                                                            \
    "  --item=X,Y,Z          by its global ids; by default that of the first fault, or the "    \
    "first\n"                                                                                   \
    "  --device=N|NAME       where; by default on the capture's device, or else on the first\n" \
    "  --time-limit=SECONDS  after which an endless kernel is stopped (default 20)\n"

static const char debug_usage[] =
    "clsan debug [--item=X,Y,Z] [--device=N|NAME] [--time-limit=SECONDS] CAPTURE\n\n"
    "Follows one work-item of a captured launch, forwards and backwards, with gdb's commands.\n"
    "It reads them from standard input; `help` lists them.\n" OPTIONS_HELP;

static const char trace_usage[] =
    "clsan trace [--item=X,Y,Z] [--device=N|NAME] [--time-limit=SECONDS] CAPTURE\n\n"
    "Prints what one work-item of a captured launch does, statement by statement, with its\n"
    "values.\n" OPTIONS_HELP;

static struct path folder;
static const char *item = "";

/* Gives the first part of a debuggee. At a mistake it says so, and exits. */
static struct debuggee read_request(char **arguments, const char *usage)
{
    static json_t *capture; /* in reach if it exits */
    static struct text problem;
    const char *device = NULL, *time_limit = NULL;
    const struct entry own[] = {{"--item", "=X,Y,Z", .string = &item},
                                {"--device", "=N|NAME", .string = &device},
                                {"--time-limit", "=SECONDS", .string = &time_limit},
                                {0}};
    const struct operands given = parse_command(arguments, usage, own, NULL);
    uint64_t ids[3];
    if (given.count != 1 || given.rest)
        refuse_usage(usage);
    const double seconds = time_limit ? parse_time_limit("--time-limit", time_limit) : 0;
    capture = open_given_capture(given.items[0], &folder);
    const json_t *memory = item_at(capture, "memory", 0);
    if (!*string_at(capture, "kernel") || (memory && !json_object_get(memory, "before")))
        exit_with(EXIT_USAGE,
                  "`%s` is the capture of a compiler's crash, and has no data to run on",
                  given.items[0]);
    if (!read_item(capture, item, ids, &problem))
        exit_with(EXIT_USAGE, "--item: %s", text_string(&problem));
    return (struct debuggee){folder.bytes, capture, device ? device_named(device) : -1,
                             .seconds = seconds};
}

int command_debug(char **arguments)
{
    const struct debuggee request = read_request(arguments, debug_usage);
    const struct path debugger = part_path(DEBUGGER_FILE);
    char device[16], seconds[32];
    snprintf(device, sizeof device, "%d", request.device);
    snprintf(seconds, sizeof seconds, "%g", request.seconds);
    const struct os_command command = {
        .arguments = (const char *[]){debugger.bytes, folder.bytes, device, seconds, item, NULL},
        .streams = {OS_INPUT, OS_OUTPUT, OS_ERRORS}};
    struct os_ending ending = {0};
    os_hold_signals();
    const int child = os_start(&command);
    if (child < 0)
        exit_with(EXIT_SETUP, "cannot run %s: %s", debugger.bytes, strerror(errno));
    while (os_wait(child, false, &ending) == 0) {
        os_await(NULL, 0, -1);
        while (os_take_signal(child))
            continue;
    }
    return ending.status;
}

int command_trace(char **arguments)
{
    static struct debuggee debuggee; /* in reach if it exits */
    debuggee = read_request(arguments, trace_usage);
    return print_trace(&debuggee, item);
}
