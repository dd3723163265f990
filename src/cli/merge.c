/* clsan report FILE... */
#include "cli/commands.h"
#include "cli/outputs.h"
#include "report/print.h"

#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that is named twice counts once. Gives NULL, or why it cannot count. */
static const char *load(struct report *report, json_t *seen, const char *path, struct text *problem)
{
    struct stat status;
    char identity[48];
    if (stat(path, &status) == 0) {
        snprintf(identity, sizeof identity, "%ju %ju", (uintmax_t)status.st_dev,
                 (uintmax_t)status.st_ino);
        if (json_object_get(seen, identity))
            return NULL;
        json_object_set_new(seen, identity, json_true());
    }
    return report_load(report, path, problem) ? NULL : text_string(problem);
}

/* The merged report says that a part is missing, wherever it is read. */
static void note_damage(struct report *report, const char *path, const char *problem)
{
    json_t *finding = finding_new("unchecked", SEVERITY_WARNING, "the report `%s` is left out: %s",
                                  path, problem);
    finding_set(finding, "key", "%s", path);
    json_object_set_new(finding, "stands", json_true());
    json_object_set_new(finding, "ranks", json_array());
    report_merge(report, finding, false);
    json_decref(finding);
    complain("cannot use `%s`: %s", path, problem);
}

static int merge(const struct options *options, struct report *report)
{
    json_t *seen = json_object();
    bool is_whole = true;
    for (char *const *path = options->program; *path; path++) {
        struct text problem = {0};
        if (load(report, seen, *path, &problem)) {
            note_damage(report, *path, text_string(&problem));
            is_whole = false;
        }
        text_free(&problem);
    }
    json_decref(seen);
    if (!report->merged) {
        outputs_abandon();
        return EXIT_USAGE;
    }
    struct text table = {0};
    const json_t *finding;
    const char *identity;
    if (report->is_a_profile)
        add_times_table(&table, &report->times);
    print_text(&table);
    json_object_foreach (report->findings, identity, finding)
        print_finding(finding);
    return outputs_conclude(report, options, true, is_whole ? EXIT_SUCCESS : EXIT_USAGE);
}

int run_report(int count, char **arguments)
{
    const struct options options = parse_options(TO_MERGE, count, arguments);
    struct report report = report_new();
    int status = EXIT_USAGE;
    report.suppressions = options.suppressions;
    if (outputs_open(&options, STDOUT_FILENO, options.program))
        status = merge(&options, &report);
    report_free(&report);
    json_decref(options.suppressions);
    return status;
}
