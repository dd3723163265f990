/* clsan devices */
#include "compare/devices.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "report/print.h"

static const char usage[] =
    "clsan devices [NAME|FILE]\n\n"
    "Lists the devices here and the profiles for --as-device. Given a profile or saved clinfo\n"
    "output, it prints what --as-device would take from that.\n";

static void add_devices(struct text *out)
{
    text_add(out, "Devices, for --device:\n");
    EACH_ITEM (device, list_devices())
        add_shown_line(out, "  %zu  %s: %s; %s, driver %s", device_index, string_at(device, "type"),
                       string_at(device, "name"), string_at(device, "platform"),
                       string_at(device, "driver"));
    if (!device_count())
        text_format(out, "  %s; try `clsan doctor`\n",
                    list_devices() ? "none" : "a driver crashed or hung while they were listed");
}

static void add_profiles(struct text *out)
{
    SCOPED struct text problem = {0};
    struct profile profile;
    text_format(out, "\nProfiles, for --as-device:\n  %-24s%-8s%-7s%-8s%-10s%s\n", "name", "OpenCL",
                "group", "local", "buffer", "double");
    EACH_EMBEDDED (shipped, shipped_profiles) {
        if (!profile_load(shipped->name, &profile, &problem))
            break;
        char local[32], buffer[32] = "-";
        snprintf(local, sizeof local, "%llu KiB",
                 (unsigned long long)profile.limits[LIMIT_LOCAL] >> 10);
        if (profile.is_known[LIMIT_ALLOCATION])
            snprintf(buffer, sizeof buffer, "%llu MiB",
                     (unsigned long long)profile.limits[LIMIT_ALLOCATION] >> 20);
        text_format(out, "  %-24s%d.%-6d%-7llu%-8s%-10s%s\n", shipped->name, profile.version / 100,
                    profile.version / 10 % 10, (unsigned long long)profile.limits[LIMIT_GROUP],
                    local, buffer, profile_has(&profile, "cl_khr_fp64") ? "yes" : "no");
    }
}

static void add_profile(struct text *out, const char *given)
{
    static const char *const parts[LIMITS] = {[LIMIT_SIDE_0] = "[0]",
                                              "[1]",
                                              "[2]",
                                              [LIMIT_OUT_OF_ORDER] = ": out of order",
                                              ": coarse-grained",
                                              ": fine-grained",
                                              ": system",
                                              ": atomics"};
    static struct text problem; /* in reach if it exits */
    struct profile profile;
    if (!profile_load(given, &profile, &problem))
        exit_with(EXIT_USAGE, "%s: %s", given, text_string(&problem));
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
}

int command_devices(char **arguments)
{
    const bool has_too_many = arguments[1] && arguments[2];
    const struct operands given = parse_command(arguments, usage, NULL, NULL);
    SCOPED struct text out = {0};
    if (has_too_many)
        refuse_usage(usage);
    if (given.count) {
        add_profile(&out, given.items[0]);
    } else {
        add_devices(&out);
        add_profiles(&out);
    }
    fputs(text_string(&out), stdout);
    return EXIT_SUCCESS;
}
