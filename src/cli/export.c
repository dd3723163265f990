/* clsan export */
#include "compare/export.h"
#include "base/files.h"
#include "capture/capture.h"
#include "cli/triage.h"
#include "compare/child.h"
#include "report/print.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_SECONDS = 60 };

static const char usage[] =
    "clsan export [--time-limit=SECONDS] CAPTURE DIR\n\n"
    "Writes a C program that needs only OpenCL, with the kernel, its data, the device's details "
    "and a\n"
    "report that has the result of `clsan compare`. `make -C DIR run` builds and runs it.\n";

/* The files get names of clsan's own, so that a capture cannot supply a Makefile. */
static bool copy_as(const char *from, json_t *entry, const char *to, const char *stem,
                    size_t number, const char *extension)
{
    char name[64];
    if (!entry)
        return true;
    snprintf(name, sizeof name, "%s-%zu%s", stem, number, extension);
    if (strcmp(stem, "kernel") == 0 && number == 1)
        snprintf(name, sizeof name, "kernel.cl");
    json_t *copy = capture_copy_file(from, entry, to, name);
    return copy && json_object_update_new(entry, copy) == 0;
}

static bool write_text(const char *folder, const char *name, struct text *text)
{
    json_t *entry = text->failed ? NULL : capture_write_file(folder, name, span_of(text));
    const bool is_written = entry;
    json_decref(entry);
    text_free(text);
    return is_written;
}

static bool write_report(const char *from, const json_t *capture, const char *to, double seconds)
{
    static struct comparison comparison;
    json_t *devices = list_devices();
    struct text report = {0};
    comparison = (struct comparison){.folder = from,
                                     .capture = capture,
                                     .devices = devices,
                                     .seconds = seconds,
                                     .shows_progress = true};
    if (json_array_size(devices))
        compare(&comparison);
    add_exported_report(&report, capture,
                        json_array_size(devices) && !interruption() ? &comparison : NULL);
    comparison_free(&comparison);
    json_decref(devices);
    return write_text(to, "report.md", &report);
}

static bool write_export(const char *from, json_t *capture, const char *to, double seconds)
{
    struct text program = {0}, device = {0}, makefile = {0};
    json_t *item;
    size_t index;
    bool is_written = write_report(from, capture, to, seconds);
    json_array_foreach (json_object_get(capture, "units"), index, item)
        is_written = is_written &&
                     copy_as(from, json_object_get(item, "source"), to, "kernel", index + 1, ".cl");
    json_array_foreach (json_object_get(capture, "memory"), index, item)
        is_written = is_written &&
                     copy_as(from, json_object_get(item, "before"), to, "before", index, ".bin") &&
                     copy_as(from, json_object_get(item, "after"), to, "after", index, ".bin");
    add_exported_program(&program, capture);
    add_exported_device(&device, capture);
    text_add(&makefile, exported_makefile);
    return write_text(to, "reproduce.c", &program) + write_text(to, "device.txt", &device) +
                   write_text(to, "Makefile", &makefile) ==
               3 &&
           is_written;
}

/* An empty folder that is there already is used as it is. */
static bool make_empty(const char *path)
{
    DIR *listing = make_folders(path) ? opendir(path) : NULL;
    bool is_empty = listing;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        is_empty &= word_in(entry->d_name, ". ..");
    if (listing) {
        closedir(listing);
        errno = ENOTEMPTY;
    }
    return is_empty;
}

int run_export(int count, char **arguments)
{
    const char *limit = NULL;
    struct sorted_arguments sorted = sort_arguments(
        arguments, (const struct own_option[]){{"time-limit", &limit}, {0}}, false, usage);
    struct path folder;
    (void)count;
    if (sorted.operands.length != 2 * sizeof(char *) || sorted.rest)
        refuse_usage(usage);
    const double seconds = limit ? seconds_in("time-limit", limit) : USUAL_SECONDS;
    const char *to = arguments_in(&sorted.operands)[1];
    json_t *capture = open_given_capture(*arguments_in(&sorted.operands), &folder);
    const bool is_written = make_empty(to) && write_export(folder.bytes, capture, to, seconds);
    if (is_written && interruption())
        complain("stopped early, so the report has no comparison");
    if (is_written)
        complain("wrote `%s`; `make -C %s run` runs it. It holds your source code and your data: "
                 "look through it before you share it",
                 to, to);
    else
        complain("cannot export to `%s`: %s", to, strerror(errno));
    json_decref(capture);
    sorted_free(&sorted);
    return interruption() ? 128 + interruption() : is_written ? EXIT_SUCCESS : EXIT_USAGE;
}
