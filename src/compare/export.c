/* Writes the folder of `clsan export`. */
#include "base/files.h"
#include "capture/capture.h"
#include "compare/compare.h"
#include "compare/exported_texts.h"
#include "report/print.h"
#include "supervise/child.h"

static const char makefile[] = "# `make run DEVICE=1` picks another device.\n"
                               "LDLIBS = -lOpenCL\n\n"
                               "reproduce: reproduce.c\n\n"
                               "run: reproduce\n\t./reproduce $(DEVICE)\n\n"
                               ".PHONY: run\n";

/* The files get names of clsan's own, so that a capture cannot supply a Makefile. */
static bool copy_as(const char *from, json_t *entry, const char *to, const char *format,
                    size_t number)
{
    char name[64];
    snprintf(name, sizeof name, format, number);
    return !entry || json_object_update_new(entry, capture_copy_file(from, entry, to, name)) == 0;
}

static bool write_text(const char *folder, const char *name, const struct text *text)
{
    json_auto_t *entry = text->failed ? NULL : capture_write_file(folder, name, span_of(text));
    return entry;
}

static bool write_export(struct comparison *comparison, const char *to)
{
    const char *from = comparison->folder.bytes;
    SCOPED struct text report = {0}, program = {0}, device = {0}, rules = text_new(makefile);
    if (device_count())
        compare(comparison);
    if (comparison->evidence)
        find_divergence(comparison);
    EACH_AT (unit, comparison->capture, "units")
        if (!copy_as(from, json_object_get(unit, "source"), to,
                     unit_index ? "kernel-%zu.cl" : "kernel.cl", unit_index + 1))
            return false;
    EACH_AT (memory, comparison->capture, "memory")
        if (!copy_as(from, json_object_get(memory, "before"), to, "before-%zu.bin", memory_index) ||
            !copy_as(from, json_object_get(memory, "after"), to, "after-%zu.bin", memory_index))
            return false;
    add_exported_report(&report, comparison);
    add_exported_program(&program, comparison->capture);
    add_exported_device(&device, comparison->capture);
    return write_text(to, "report.md", &report) && write_text(to, "reproduce.c", &program) &&
           write_text(to, "device.txt", &device) && write_text(to, "Makefile", &rules);
}

/* An empty folder that is there already is used as it is. */
static bool make_empty(const char *path)
{
    char *names OS_FREED = make_folders(path) ? os_list_folder(path) : NULL;
    if (names)
        errno = ENOTEMPTY;
    return names && !*names;
}

int export_capture(const char *given, const char *to, double seconds)
{
    SCOPED_COMPARISON struct comparison comparison = {.seconds = seconds};
    comparison.capture = open_given_capture(given, &comparison.folder);
    const bool is_written = make_empty(to) && write_export(&comparison, to);
    if (is_written && interruption())
        complain("stopped early, so the report has no comparison");
    if (is_written)
        complain("wrote `%s`; `make -C %s run` runs it. It holds your source code and your data: "
                 "look through it before you share it",
                 to, to);
    else
        complain("cannot export to `%s`: %s", to, strerror(errno));
    return interruption() ? os_status_for_signal(interruption())
           : is_written   ? EXIT_SUCCESS
                          : EXIT_USAGE;
}
