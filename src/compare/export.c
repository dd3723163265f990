/* Writes the folder of `clsan export`. */
#include "base/files.h"
#include "capture/capture.h"
#include "compare/compare.h"
#include "compare/exported_texts.h"
#include "report/print.h"
#include "supervise/child.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    struct comparison *comparison = list_devices()->count ? compare(from, capture, seconds) : NULL;
    struct text report = {0};
    add_exported_report(&report, capture, interruption() ? NULL : comparison);
    if (comparison)
        comparison_free(comparison);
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

static void note_entry(const char *name, void *is_empty)
{
    (void)name;
    *(bool *)is_empty = false;
}

/* An empty folder that is there already is used as it is. */
static bool make_empty(const char *path)
{
    bool is_empty = true;
    if (!make_folders(path) || !os_list_folder(path, note_entry, &is_empty))
        return false;
    errno = ENOTEMPTY;
    return is_empty;
}

int export_capture(const char *given, const char *to, double seconds)
{
    struct path folder;
    json_t *capture = open_given_capture(given, &folder);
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
    return interruption() ? 128 + interruption() : is_written ? EXIT_SUCCESS : EXIT_USAGE;
}
