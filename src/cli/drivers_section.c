/* The options and commands that tell a program's fault from a driver's. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/sections.h"
#include "compare/devices.h"
#include "os/strings.h"
#include "report/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void take_profile(struct options *options, const char *given)
{
    static struct text problem; /* in reach if it exits */
    if (!profile_load(given, &options->settings.profile, &problem)) {
        complain("--as-device=%s: %s", given, text_string(&problem));
        exit(EXIT_USAGE);
    }
}

static void take_device(struct options *options, const char *given)
{
    options->settings.device = 1 + (unsigned)device_named(given);
}

static void take_capture(struct options *options, const char *folder)
{
    char *kept = options->settings.captures;
    if (!*folder || snprintf(kept, OS_PATH_BYTES, "%s", folder) >= OS_PATH_BYTES / 2)
        refuse_argument("--capture takes a folder, not", folder);
}

static void take_captured_kernels(struct options *options, const char *pattern)
{
    struct settings *settings = &options->settings;
    const bool fits = *pattern && strlen(pattern) < sizeof settings->captured_kernels;
    struct os_pattern *compiled = fits ? os_pattern_new(pattern, NULL, 0) : NULL;
    if (!compiled)
        refuse_argument("--capture-kernel takes a regular expression of up to 1023 bytes, not",
                        pattern);
    os_pattern_free(compiled);
    memcpy(settings->captured_kernels, pattern, strlen(pattern) + 1);
}

static void take_capture_limit(struct options *options, const char *text)
{
    char *end;
    const long limit = strtol(text, &end, 10);
    if (*end || limit < 1 || limit > 1000000000)
        refuse_argument("--capture-limit takes a number from 1 on, not", text);
    options->settings.capture_limit = (unsigned)limit;
}

static void take_build_timeout(struct options *options, const char *text)
{
    options->settings.build_timeout = seconds_in("build-timeout", text);
}

const struct section drivers_section = {
    "Other devices and drivers",
    (const struct option_entry[]){
        {"as-device", "NAME|FILE", "take on the limits of a profile, or of saved clinfo output",
         take_profile},
        {"device", "N|NAME", "show the program only this device, whatever type it asks for",
         take_device},
        {"capture", "DIR", "save each launch that has an error, with its data", take_capture},
        {"capture-kernel", "REGEX", "save the launches of these kernels instead",
         take_captured_kernels},
        {"capture-limit", "N", "save at most this many (default 100)", take_capture_limit},
        {"build-timeout", "SECONDS", "when a compiler counts as hung (default 600; 0 for never)",
         take_build_timeout},
        {0}},
    (const struct command_entry[]){
        {"devices", "", "list the devices and the profiles", command_devices},
        {"lint", "FILE.cl", "check kernel files for portability, with no device", command_lint},
        {"replay", "CAPTURE", "run a captured launch again", command_replay},
        {"compare", "CAPTURE", "run it on every device, and say whose fault it is",
         command_compare},
        {"reduce", "CAPTURE", "shrink a kernel that a driver gets wrong", command_reduce},
        {"export", "CAPTURE DIR", "write a stand-alone program and a report for a vendor",
         command_export},
        {0}}};
