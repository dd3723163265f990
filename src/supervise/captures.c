/* The folder of --capture, before and after a run. */
#include "supervise/supervise.h"

#include "base/files.h"
#include "capture/capture.h"
#include "report/print.h"

bool prepare_captures(struct settings *settings)
{
    const char *given = settings->captures;
    if (!*given && (*settings->captured_kernels || settings->capture_limit)) {
        complain("--capture-kernel and --capture-limit need --capture=DIR");
        return false;
    }
    if (!*given)
        return true;
    char *real OS_FREED = make_folders(given) ? os_real_path(given) : NULL;
    char *names OS_FREED = real && os_path_is(real, OS_WRITABLE) ? os_list_folder(real) : NULL;
    if (names)
        snprintf(settings->captures, sizeof settings->captures, "%s", real);
    else
        complain("cannot write captures to `%s`: %s", given, strerror(errno));
    return names;
}

static void add_findings(json_t *capture, const struct run *run)
{
    json_t *kept = json_array();
    EACH_MEMBER (identity, finding, run->report.findings)
        if (severity_named(string_at(finding, "severity")) == SEVERITY_ERROR &&
            strcmp(string_at(finding, "kernel"), string_at(capture, "kernel")) == 0)
            json_array_append_new(kept, captured_finding(finding));
    json_object_set_new(capture, "findings", kept);
}

/* A draft that is whole is of a launch that never finished. What it wrote afterwards is dropped. */
static void publish_draft(const char *draft, const struct run *run)
{
    SCOPED struct text problem = {0}, path = {0};
    json_auto_t *capture = capture_open(draft, false, &problem);
    SCOPED struct text name =
        capture_name(integer_at(capture, "launch"), string_at(capture, "kernel"));
    EACH_AT (memory, capture, "memory") {
        SCOPED struct text after = text_new("%s/after-%zu.bin", draft, memory_index);
        if (!json_object_get(memory, "after"))
            os_remove(text_string(&after));
    }
    add_findings(capture, run);
    if (capture && capture_save(draft, capture) &&
        capture_publish(draft, run->settings.captures, text_string(&name), &path)) {
        snprintf(session->first_capture, sizeof session->first_capture, "%s",
                 os_file_name(path.bytes));
        session->captured++;
    }
}

/* The drafts of a clsan that was killed are removed too. */
static void clear_draft(const char *name, const struct run *run)
{
    const int owner = (int)strtol(name + strlen(DRAFT_PREFIX), NULL, 10);
    SCOPED struct text draft = text_new("%s/%s", run->settings.captures, name);
    if (owner == os_process_id())
        publish_draft(text_string(&draft), run);
    if (owner == os_process_id() || !os_is_alive(owner))
        os_remove_folder(text_string(&draft));
}

void finish_captures(const struct run *run)
{
    const struct settings *settings = &run->settings;
    if (!*settings->captures)
        return;
    OS_EACH_NAME (name, settings->captures)
        if (starts_with(name, DRAFT_PREFIX))
            clear_draft(name, run);
    const unsigned long long count = session->captured;
    if (settings->is_nested)
        return;
    if (count)
        complain("captured %llu launch%s, with %s data; next, try `clsan debug %s/%.*s`, or `clsan "
                 "compare`",
                 count, count == 1 ? "" : "es", count == 1 ? "its" : "their", settings->captures,
                 (int)sizeof session->first_capture, session->first_capture);
    else if (*settings->captured_kernels)
        complain("no launch of a kernel that matches `%s` was captured",
                 settings->captured_kernels);
    else
        complain("no launch was captured for an error; --capture-kernel=REGEX captures others");
}
