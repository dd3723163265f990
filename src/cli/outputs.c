#include "cli/outputs.h"

#include "base/files.h"
#include "report/html.h"
#include "report/print.h"
#include "report/sarif.h"
#include "report/suppressions.h"
#include "supervise/cluster.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const nouns[OUTPUTS] = {"log",  "report", "SARIF report",
                                           "page", "trace",  "suppressions"};

static struct file {
    struct text path; /* empty if it is not wanted */
    struct stat status;
    int descriptor;
    bool is_own; /* a regular file that no standard stream leads to, and so can be started again */
    bool is_new;
} files[OUTPUTS];

static bool is_same(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_stream(const struct file *file, int stream)
{
    struct stat status;
    return stream >= 0 && stream != file->descriptor && fstat(stream, &status) == 0 &&
           is_same(&status, &file->status);
}

static bool is_an_output(const struct stat *status)
{
    for (const struct file *file = files; file < files + OUTPUTS; file++)
        if (file->is_own && is_same(&file->status, status))
            return true;
    return false;
}

/* `clsan --html ./program input` takes the program for the page. */
static bool is_a_program(const char *path)
{
    char start[5] = "";
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
        return false;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read = descriptor >= 0 && read(descriptor, start, sizeof start - 1) > 0;
    if (descriptor >= 0)
        close(descriptor);
    return is_read && (starts_with(start, "\177ELF") || starts_with(start, "#!"));
}

/* Gives NULL, or why not. */
static const char *open_file(struct file *file)
{
    const char *path = text_string(&file->path);
    if (is_a_program(path))
        return "it is a program; write the option as --NAME=FILE";
    const bool is_new = access(path, F_OK) != 0;
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file->descriptor < 0 || fstat(file->descriptor, &file->status) != 0)
        return strerror(errno);
    if (is_an_output(&file->status))
        return "another option writes to that file";
    file->is_new = is_new;
    file->is_own = S_ISREG(file->status.st_mode) && !is_stream(file, STDOUT_FILENO) &&
                   !is_stream(file, STDERR_FILENO);
    return NULL;
}

static bool refuse(enum output output, const char *reason)
{
    complain("cannot write the %s to `%s`: %s", nouns[output], text_string(&files[output].path),
             reason);
    return false;
}

bool outputs_open(const struct options *options, int text_to, char *const *inputs)
{
    for (enum output i = 0; i < OUTPUTS; i++) {
        if (!options->outputs[i])
            continue;
        add_expanded(&files[i].path, options->outputs[i]);
        const char *reason = open_file(&files[i]);
        if (reason) {
            refuse(i, reason);
            outputs_abandon();
            return false;
        }
        if (is_stream(&files[i], text_to))
            text_to = STDERR_FILENO;
        if (job_rank() == 1 && files[i].is_own && !differs_by_rank(options->outputs[i]))
            complain("every rank writes its %s to `%s`; put %%r in the name to keep them apart",
                     nouns[i], options->outputs[i]);
    }
    for (struct stat status; inputs && *inputs; inputs++) {
        if (stat(*inputs, &status) == 0 && is_an_output(&status)) {
            complain(
                "`%s` is both a report to read and a file to write; give the output another name",
                *inputs);
            outputs_abandon();
            return false;
        }
    }
    const struct file *log = &files[OUTPUT_LOG];
    if (log->is_own && ftruncate(log->descriptor, 0) != 0)
        return refuse(OUTPUT_LOG, strerror(errno));
    print_to(log->path.length ? log->descriptor : text_to,
             log->path.length ? log->descriptor : STDERR_FILENO);
    return true;
}

/* The log has the reason. */
void outputs_abandon(void)
{
    for (const struct file *file = files; file < files + OUTPUTS; file++)
        if (file->is_new &&
            (file != &files[OUTPUT_LOG] || lseek(file->descriptor, 0, SEEK_END) <= 0))
            unlink(file->path.bytes);
}

static void add_document(struct text *out, json_t *root)
{
    text_add_json(out, root, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    text_add(out, "\n");
    json_decref(root);
}

static bool write_output(enum output output, const struct report *report, const char *title)
{
    const struct file *file = &files[output];
    struct text text = {0};
    if (output == OUTPUT_JSON || output == OUTPUT_SARIF)
        add_document(&text, output == OUTPUT_JSON ? report_json(report) : report_sarif(report));
    else if (output == OUTPUT_HTML)
        add_page(&text, report, title);
    else if (output == OUTPUT_TRACE)
        add_trace(&text, &report->times);
    else
        add_new_suppressions(&text, report);
    errno = ENOMEM;
    const bool written = !text.failed && (!file->is_own || ftruncate(file->descriptor, 0) == 0) &&
                         write_all(file->descriptor, span_of(&text));
    text_free(&text);
    return written;
}

void outputs_update(struct report *report)
{
    report->is_interim = true;
    if (files[OUTPUT_JSON].is_own)
        write_output(OUTPUT_JSON, report, "");
    report->is_interim = false;
}

/* Launches that the user left out are no shortfall. */
static void add_unchecked_error(struct report *report)
{
    const unsigned long long chosen =
        report->launches -
        (report->left_out < report->launches ? report->left_out : report->launches);
    json_t *finding = NULL;
    if (!chosen)
        finding = finding_new("unchecked", SEVERITY_ERROR,
                              "no launch was checked, and --fail-unchecked is set");
    else if (report->checked < chosen)
        finding = finding_new("unchecked", SEVERITY_ERROR,
                              "%llu of %llu launches were not checked, and --fail-unchecked is set",
                              chosen - report->checked, chosen);
    finding_set(finding, "key", "fail-unchecked");
    json_object_set_new(finding, "stands", json_true());
    const json_t *added = finding ? report_add(report, finding) : NULL;
    if (added)
        print_finding(added);
}

int outputs_conclude(struct report *report, const struct options *options, bool attached,
                     int status)
{
    enum { MOST_TITLE_WORDS = 8 };
    struct text title = {0}, entries = {0};
    if (options->fails_unchecked)
        add_unchecked_error(report);
    for (size_t i = 0; options->program[i] && i <= MOST_TITLE_WORDS; i++)
        text_format(&title, "%s%s", i ? " " : "",
                    i < MOST_TITLE_WORDS ? options->program[i] : "...");
    for (enum output i = OUTPUT_JSON; i < OUTPUTS; i++) {
        if (files[i].path.length && !write_output(i, report, text_string(&title))) {
            refuse(i, strerror(errno));
            status = status ? status : EXIT_SETUP;
        }
    }
    text_free(&title);
    if (files[OUTPUT_TRACE].path.length && report->times.unkept)
        complain("the trace has the first %d commands, and lacks %lld more", MOST_SPANS,
                 report->times.unkept);
    if (options->prints_suppressions) {
        add_new_suppressions(&entries, report);
        text_add(&entries, "\n");
        print_text(&entries);
    }
    print_summary(report, attached);
    return report->counts[SEVERITY_ERROR] && options->error_status ? options->error_status : status;
}
