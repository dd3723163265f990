/* The folder of --capture, before and after a run. */
#include "base/files.h"
#include "capture/capture.h"
#include "report/print.h"
#include "supervise/aftermath.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool prepare_captures(struct triage_settings *settings)
{
    char given[PATH_MAX];
    memcpy(given, settings->captures, sizeof given);
    if (!*given && (*settings->captured_kernels || settings->capture_limit)) {
        complain("--capture-kernel and --capture-limit need --capture=DIR");
        return false;
    }
    if (!*given)
        return true;
    DIR *listing =
        make_folders(given) && realpath(given, settings->captures) && access(given, W_OK) == 0
            ? opendir(given)
            : NULL;
    if (listing)
        closedir(listing);
    else
        complain("cannot write captures to `%s`: %s", given, strerror(errno));
    return listing;
}

static void add_findings(json_t *capture, const struct run *run)
{
    json_t *kept = json_array();
    const json_t *finding;
    const char *identity;
    json_object_foreach (run->report.findings, identity, finding)
        if (severity_named(string_at(finding, "severity")) == SEVERITY_ERROR &&
            strcmp(string_at(finding, "kernel"), string_at(capture, "kernel")) == 0)
            json_array_append_new(kept, captured_finding(finding));
    json_object_set_new(capture, "findings", kept);
}

/* A draft that is whole is of a launch that never finished. What it wrote afterwards is dropped. */
static void rescue(const char *draft, const struct run *run, struct whereabouts *whereabouts)
{
    struct text problem = {0}, name = {0}, path = {0};
    json_t *capture = capture_open(draft, false, &problem);
    for (size_t i = 0; i < json_array_size(json_object_get(capture, "memory")); i++) {
        text_format(&path, "%s/after-%zu.bin", draft, i);
        if (!json_object_get(json_array_get(json_object_get(capture, "memory"), i), "after"))
            unlink(text_string(&path));
        text_free(&path);
    }
    if (capture) {
        add_findings(capture, run);
        text_format(&name, "%04lld-%s", integer_at(capture, "launch"),
                    string_at(capture, "kernel"));
    }
    if (capture && capture_save(draft, capture) &&
        capture_publish(draft, run->settings.triage.captures, text_string(&name), &path)) {
        snprintf(whereabouts->first_capture, sizeof whereabouts->first_capture, "%s",
                 basename(path.bytes));
        whereabouts->captured++;
    }
    json_decref(capture);
    text_free(&problem);
    text_free(&name);
    text_free(&path);
}

/* The drafts of a clsan that was killed are removed too. */
static void sweep(const struct run *run, struct whereabouts *whereabouts)
{
    const char *folder = run->settings.triage.captures;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!starts_with(entry->d_name, DRAFT_PREFIX))
            continue;
        const int owner = (int)strtol(entry->d_name + strlen(DRAFT_PREFIX), NULL, 10);
        struct text draft = {0};
        text_format(&draft, "%s/%s", folder, entry->d_name);
        if (owner == getpid())
            rescue(text_string(&draft), run, whereabouts);
        if (owner == getpid() || is_dead(owner))
            remove_folder(text_string(&draft));
        text_free(&draft);
    }
    if (listing)
        closedir(listing);
}

void settle_captures(const struct run *run, const struct meeting *meeting)
{
    const struct triage_settings *settings = &run->settings.triage;
    struct whereabouts *whereabouts = meeting->whereabouts;
    if (!*settings->captures)
        return;
    sweep(run, whereabouts);
    const unsigned long long count = whereabouts->captured;
    if (settings->is_trial)
        return;
    if (count)
        complain("captured %llu launch%s, with %s data; next, try `clsan compare %s/%.*s`", count,
                 count == 1 ? "" : "es", count == 1 ? "its" : "their", settings->captures,
                 (int)sizeof whereabouts->first_capture, whereabouts->first_capture);
    else if (*settings->captured_kernels)
        complain("no launch of a kernel that matches `%s` was captured",
                 settings->captured_kernels);
    else
        complain("no launch was captured for an error; --capture-kernel=REGEX captures others");
}
