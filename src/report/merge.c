#include "report/merge.h"

#include "os/file.h"
#include "protocol/programs.h"
#include "report/print.h"

/* A file that is named twice counts once. */
static bool is_repeated(struct text *seen, const char *path)
{
    struct os_status status;
    if (!os_path_status(path, &status))
        return false;
    EACH_IN (struct os_status, earlier, *seen)
        if (earlier->volume == status.volume && earlier->number == status.number)
            return true;
    text_add_bytes(seen, &status, sizeof status);
    return false;
}

/* The merged report says that a part is missing, wherever it is read. */
static void note_damage(struct report *report, const char *path, const char *problem)
{
    json_auto_t *finding = finding_new("unchecked", SEVERITY_WARNING,
                                       "the report `%s` is left out: %s", path, problem);
    finding_set(finding, "key", "%s", path);
    set_flag(finding, "is_unsuppressible");
    json_object_set_new(finding, "ranks", json_array());
    report_merge(report, finding, false);
    complain("cannot use `%s`: %s", path, problem);
}

int merge_reports(char *const *paths, const struct report_options *options)
{
    __attribute__((cleanup(report_free))) struct report report = report_new();
    report.suppressions = options->suppressions;
    if (!outputs_open(options, OS_OUTPUT, paths))
        return EXIT_USAGE;
    SCOPED struct text seen = {0};
    bool is_whole = true;
    for (char *const *path = paths; *path; path++) {
        SCOPED struct text problem = {0};
        if (!is_repeated(&seen, *path) && !report_load(&report, *path, &problem)) {
            note_damage(&report, *path, text_string(&problem));
            is_whole = false;
        }
    }
    if (!report.merged) {
        outputs_abandon();
        return EXIT_USAGE;
    }
    if (report.is_a_profile)
        print_times(&report.times);
    EACH_MEMBER (identity, finding, report.findings)
        if (!flag_at(finding, "is_folded"))
            print_finding(finding);
    return outputs_conclude(&report, options, paths, is_whole ? EXIT_SUCCESS : EXIT_USAGE);
}
