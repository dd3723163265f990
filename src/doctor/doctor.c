#include "doctor/doctor.h"

#include "base/files.h"
#include "os/drivers.h"
#include "report/print.h"
#include "supervise/parts.h"
#include "supervise/supervise.h"

enum { LONGEST_OUTPUT = 1 << 20 };

/* Runs program/main.c, and keeps what it prints. */
static bool run_self_test(const char *argument, struct run *run, struct text *output)
{
    struct path test = part_path(SELF_TEST_FILE);
    char *const program[] = {test.bytes, (char *)argument, NULL};
    *run = (struct run){.program = program,
                        .settings.checks = GROUP_BOUNDS,
                        .output = os_open_temporary("", 0),
                        .report = report_new()};
    const bool ran = supervise(run) == 0;
    os_rewind(run->output);
    read_all(run->output, LONGEST_OUTPUT, output);
    os_close(run->output);
    run->program = NULL;
    return ran;
}

static const json_t *first_of_kind(const struct report *report, const char *kind)
{
    EACH_MEMBER (identity, finding, report->findings)
        if (strcmp(string_at(finding, "kind"), kind) == 0)
            return finding;
    return NULL;
}

/* Prints what is wrong, if anything. */
static bool diagnose(const struct run *run, const char *output)
{
    const json_t *unchecked = first_of_kind(&run->report, "unchecked");
    if (run->ending.signal)
        printf("  problem: the driver crashed on a small kernel (%s)\n"
               "  fix: update the driver, or leave it out: %s\n",
               os_signal_name(run->ending.signal), os_driver_advice.hiding);
    else if (run->report.is_unattached)
        printf("  problem: the OpenCL loader did not load clsan's layer\n"
               "  fix: %s\n",
               os_driver_advice.no_layer);
    else if (unchecked)
        printf("  problem: %s\n  fix: if that names the rewriter or Clang, install libclang "
               "and clsan again\n",
               string_at(unchecked, "message"));
    else if (run->ending.status)
        printf("  problem: %s  fix: repair or update the driver; `clinfo` shows its state\n",
               output);
    else if (!first_of_kind(&run->report, "out-of-bounds") || run->report.checked != 1)
        printf("  problem: a planted fault was not found\n"
               "  fix: report this to clsan's developers, with the output of `clinfo`\n");
    else
        return true;
    return false;
}

static bool examine(unsigned index, const char *name)
{
    struct run run;
    SCOPED struct text output = {0}, number = text_new("%u", index);
    printf("%s\n", name);
    fflush(stdout);
    const bool is_well =
        run_self_test(text_string(&number), &run, &output) && diagnose(&run, text_string(&output));
    if (is_well)
        printf("  ok: a planted fault was found, and the kernel's other results were right\n");
    run_free(&run);
    return is_well;
}

static void name_unloadable_drivers(void)
{
    struct run run;
    SCOPED struct text lines = {0}, shown = {0};
    run_self_test("drivers", &run, &lines);
    run_free(&run);
    for (char *rest = lines.bytes, *line; (line = split_off(&rest, "\n")) && rest;)
        add_shown_line(&shown, "%s", line);
    fputs(text_string(&shown), stdout);
}

bool examine_set_up(void)
{
    struct run run;
    SCOPED struct text names = {0};
    unsigned devices = 0, well = 0;
    const bool ran = run_self_test("list", &run, &names);
    run_free(&run);
    if (ran)
        name_unloadable_drivers();
    for (char *rest = names.bytes, *name; (name = split_off(&rest, "\n")) && *name;)
        well += examine(devices++, name);
    if (ran && run.ending.signal)
        printf("problem: a driver crashed while the devices were listed (%s)\n"
               "fix: find it by leaving out one at a time: %s\n",
               os_signal_name(run.ending.signal), os_driver_advice.hiding);
    else if (ran && !devices)
        printf("problem: there is no OpenCL device\n"
               "fix: %s\n",
               os_driver_advice.no_device);
    else if (ran)
        printf("clsan works on %u of %u device%s\n", well, devices, plural(devices));
    return devices && well == devices;
}
