/* clsan devices */
#include "compare/devices.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "limits/profile.h"
#include "report/print.h"

#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "clsan devices [NAME|FILE]\n\n"
    "Lists the devices here and the profiles for --as-device. Given a profile or saved clinfo\n"
    "output, it prints what --as-device would take from that.\n";

static void add_devices(struct text *out)
{
    const struct devices *devices = list_devices();
    text_add(out, "Devices, for --device:\n");
    for (size_t index = 0; index < devices->count; index++) {
        const struct device *device = &devices->items[index];
        struct text line = {0};
        text_format(&line, "  %zu  %s: %s; %s, driver %s", index, device->type, device->name,
                    device->platform, device->driver);
        add_shown(out, text_string(&line));
        text_add(out, "\n");
        text_free(&line);
    }
    if (!devices->count)
        text_format(out, "  %s; try `clsan doctor`\n",
                    !devices->has_failed ? "none"
                                         : "a driver crashed or hung while they were listed");
}

static void add_profiles(struct text *out)
{
    struct text name = {0}, problem = {0};
    struct profile profile;
    text_format(out, "\nProfiles, for --as-device:\n  %-24s%-8s%-7s%-8s%-10s%s\n", "name", "OpenCL",
                "group", "local", "buffer", "double");
    for (size_t i = 0;
         shipped_profile_name(i, &name) && profile_load(text_string(&name), &profile, &problem);
         i++) {
        char local[32], buffer[32] = "-";
        snprintf(local, sizeof local, "%llu KiB",
                 (unsigned long long)profile.limits[LIMIT_LOCAL] >> 10);
        if (profile.is_known[LIMIT_ALLOCATION])
            snprintf(buffer, sizeof buffer, "%llu MiB",
                     (unsigned long long)profile.limits[LIMIT_ALLOCATION] >> 20);
        text_format(out, "  %-24s%d.%-6d%-7llu%-8s%-10s%s\n", text_string(&name),
                    profile.version / 100, profile.version / 10 % 10,
                    (unsigned long long)profile.limits[LIMIT_GROUP], local, buffer,
                    profile_has(&profile, "cl_khr_fp64") ? "yes" : "no");
    }
    text_free(&name);
    text_free(&problem);
}

static bool add_profile(struct text *out, const char *given)
{
    static const char *const parts[LIMITS] = {[LIMIT_SIDE_0] = "[0]",
                                              "[1]",
                                              "[2]",
                                              [LIMIT_OUT_OF_ORDER] = ": out of order",
                                              ": coarse-grained",
                                              ": fine-grained",
                                              ": system",
                                              ": atomics"};
    struct text problem = {0};
    struct profile profile;
    if (!profile_load(given, &profile, &problem)) {
        complain("%s: %s", given, text_string(&problem));
        text_free(&problem);
        return false;
    }
    add_shown(out, profile.name);
    text_format(out, "\n  %s, OpenCL %d.%d, OpenCL C %d.%d\n",
                profile.type & CL_DEVICE_TYPE_GPU   ? "GPU"
                : profile.type & CL_DEVICE_TYPE_CPU ? "CPU"
                                                    : "accelerator",
                profile.version / 100, profile.version / 10 % 10, profile.c_version / 100,
                profile.c_version / 10 % 10);
    for (int i = 0; i < LIMITS; i++)
        if (profile.is_known[i])
            text_format(out, "  %s%s = %llu\n", limit_facts[i].name, parts[i] ? parts[i] : "",
                        (unsigned long long)profile.limits[i]);
    text_format(out, "  %s\n", profile.abilities);
    return true;
}

int command_devices(char **arguments)
{
    struct sorted_arguments sorted =
        sort_arguments(arguments, &(struct own_option){0}, false, usage);
    struct text out = {0};
    bool is_done = true;
    if (arguments[1] && arguments[2])
        refuse_usage(usage);
    if (sorted.operands.length) {
        is_done = add_profile(&out, arguments[1]);
    } else {
        add_devices(&out);
        add_profiles(&out);
    }
    fputs(text_string(&out), stdout);
    text_free(&out);
    sorted_free(&sorted);
    return is_done ? EXIT_SUCCESS : EXIT_USAGE;
}
