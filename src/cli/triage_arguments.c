#include "capture/capture.h"
#include "cli/sections.h"
#include "cli/triage.h"
#include "compare/child.h"
#include "compare/trial.h"
#include "report/print.h"

#include <glob.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void add_argument(struct text *list, const char *argument)
{
    text_add_bytes(list, (const void *)&argument, sizeof argument);
}

char **arguments_in(struct text *list)
{
    add_argument(list, NULL);
    if (list->failed)
        exit(EXIT_SETUP);
    list->length -= sizeof(char *);
    return (char **)list->bytes;
}

void sorted_free(struct sorted_arguments *sorted)
{
    text_free(&sorted->general);
    text_free(&sorted->operands);
}

_Noreturn void refuse_usage(const char *usage)
{
    complain("usage: %.*s", (int)strcspn(usage, "\n"), usage);
    exit(EXIT_USAGE);
}

static bool is_named(const char *given, const char *name)
{
    return starts_with(given, "--") && strcspn(given + 2, "=") == strlen(name) &&
           starts_with(given + 2, name);
}

static bool has_next_as_value(const char *given)
{
    for (const struct section *const *section = sections; *section; section++)
        for (const struct option_entry *option = (*section)->options; option->name; option++)
            if (is_named(given, option->name))
                return needs_value(option) && !strchr(given, '=');
    return false;
}

/* Gives the last argument that it took. */
static char **take_own(char **next, const struct own_option *own)
{
    const char *equals = strchr(*next, '=');
    if (!equals && !next[1])
        refuse_argument("a value must follow", *next);
    *own->value = equals ? equals + 1 : *++next;
    return next;
}

struct sorted_arguments sort_arguments(char **arguments, const struct own_option *own,
                                       bool takes_general, const char *usage)
{
    static struct sorted_arguments sorted; /* in reach if it exits */
    add_argument(&sorted.general, *arguments);
    for (char **next = arguments + 1; *next && !sorted.rest; next++) {
        const struct own_option *match = own;
        while (match->name && !is_named(*next, match->name))
            match++;
        if (word_in(*next, "-h --help")) {
            printf("Usage: %s", usage);
            exit(EXIT_SUCCESS);
        } else if (strcmp(*next, "--") == 0) {
            sorted.rest = next + 1;
        } else if (match->name) {
            next = take_own(next, match);
        } else if (**next != '-') {
            add_argument(&sorted.operands, *next);
        } else if (!takes_general) {
            complain("`clsan %s` has no option `%s`", *arguments, *next);
            refuse_usage(usage);
        } else if (has_next_as_value(*next) && !next[1]) {
            refuse_argument("a value must follow", *next);
        } else {
            add_argument(&sorted.general, *next);
            if (has_next_as_value(*next))
                add_argument(&sorted.general, *++next);
        }
    }
    return sorted;
}

double seconds_in(const char *option, const char *text)
{
    char *end;
    const double seconds = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "s") != 0) || !isfinite(seconds) || seconds < 0) {
        complain("--%s takes a number of seconds, not `%s`", option, text);
        exit(EXIT_USAGE);
    }
    return seconds > 0 ? seconds : INFINITY;
}

static void step_into_only_capture(const char *given, struct path *folder)
{
    glob_t found = {0};
    char *before = get_current_dir_name();
    if (before && chdir(folder->bytes) == 0) {
        if (access(CAPTURE_FILE, F_OK) != 0)
            glob("*/" CAPTURE_FILE, 0, NULL, &found);
        if (found.gl_pathc == 1 && !realpath(dirname(found.gl_pathv[0]), folder->bytes))
            *folder->bytes = '\0';
        if (chdir(before) != 0)
            exit(EXIT_SETUP);
    }
    if (found.gl_pathc > 1) {
        complain("`%s` holds %zu captures; name one, such as `%s/%s`", given, found.gl_pathc, given,
                 dirname(found.gl_pathv[0]));
        exit(EXIT_USAGE);
    }
    globfree(&found);
    free(before);
}

json_t *open_given_capture(const char *given, struct path *folder)
{
    static struct text problem; /* in reach if it exits */
    struct path named;
    snprintf(named.bytes, sizeof named.bytes, "%s", given);
    if (strcmp(given, CAPTURE_FILE) == 0 || ends_with(given, "/" CAPTURE_FILE))
        snprintf(named.bytes, sizeof named.bytes, "%.*s.",
                 (int)(strlen(given) - strlen(CAPTURE_FILE)), given);
    if (realpath(named.bytes, folder->bytes))
        step_into_only_capture(given, folder);
    else
        *folder = named;
    json_t *capture = capture_open(folder->bytes, true, &problem);
    if (!capture) {
        complain("cannot open the capture `%s`: %s", given, text_string(&problem));
        exit(EXIT_USAGE);
    }
    return capture;
}

json_t *devices_here(void)
{
    static json_t *devices;
    devices = devices ? devices : list_devices();
    if (json_array_size(devices))
        return devices;
    if (!interruption())
        complain("%s; try `clsan doctor`",
                 devices ? "there is no OpenCL device"
                         : "a driver crashed or hung while the devices were listed");
    exit(interruption() ? 128 + interruption() : EXIT_SETUP);
}

int device_named(const json_t *devices, const char *given)
{
    const bool is_number = !given[strspn(given, "0123456789")];
    const json_t *device;
    size_t index;
    int found = -1, count = 0;
    json_array_foreach (devices, index, device) {
        if (*given && (is_number ? strtoul(given, NULL, 10) == index
                                 : strcasestr(string_at(device, "name"), given) ||
                                       strcasestr(string_at(device, "platform"), given) ||
                                       strcasestr(string_at(device, "version"), given))) {
            found = (int)index;
            count++;
        }
    }
    if (count == 1)
        return found;
    complain("%s device matches `%s`; `clsan devices` gives their numbers",
             count ? "more than one" : "no", given);
    exit(EXIT_USAGE);
}
