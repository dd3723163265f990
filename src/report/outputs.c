#include "report/outputs.h"

#include "base/files.h"
#include "protocol/programs.h"
#include "report/cluster.h"
#include "report/paths.h"
#include "report/print.h"
#include "report/suppressions.h"

static const char *const nouns[OUTPUTS] = {"log",  "report", "SARIF report",
                                           "page", "trace",  "suppressions"};

static struct file {
    struct text path; /* empty if it is not wanted */
    struct os_status status;
    int stream;
    bool is_own; /* a regular file that no standard stream leads to, and so can be started again */
    bool is_new;
} files[OUTPUTS];

static bool has_failed;

static bool is_same(const struct os_status *one, const struct os_status *other)
{
    return one->volume == other->volume && one->number == other->number;
}

static bool is_stream(const struct file *file, int stream)
{
    struct os_status status;
    return os_stream_status(stream, &status) && is_same(&status, &file->status);
}

static bool is_an_output(const struct os_status *status)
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
    struct os_status status;
    if (!os_path_status(path, &status) || !status.is_regular || !os_path_is(path, OS_RUNNABLE))
        return false;
    const int stream = os_open(path, OS_TO_READ);
    const bool is_read = stream >= 0 && os_read(stream, start, sizeof start - 1) > 0;
    os_close(stream);
    return is_read &&
           (starts_with(start, "\177ELF") || starts_with(start, "#!") || starts_with(start, "MZ"));
}

/* Gives NULL, or why not. */
static const char *open_file(struct file *file)
{
    const char *path = text_string(&file->path);
    if (is_a_program(path))
        return "it is a program; write the option as --NAME=FILE";
    const bool is_new = !os_path_is(path, OS_EXISTS);
    file->stream = os_open(path, OS_TO_APPEND);
    if (file->stream < 0 || !os_stream_status(file->stream, &file->status))
        return strerror(errno);
    if (is_an_output(&file->status))
        return "another option writes to that file";
    file->is_new = is_new;
    file->is_own =
        file->status.is_regular && !is_stream(file, OS_OUTPUT) && !is_stream(file, OS_ERRORS);
    return NULL;
}

static bool refuse(enum output output, const char *reason)
{
    complain("cannot write the %s to `%s`: %s", nouns[output], text_string(&files[output].path),
             reason);
    return false;
}

static void give_up_log(void)
{
    has_failed = !refuse(OUTPUT_LOG, strerror(errno));
}

bool outputs_open(const struct report_options *options, int text_to, char *const *inputs)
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
            text_to = OS_ERRORS;
        if (job_rank() == 1 && files[i].is_own && !differs_by_rank(options->outputs[i]))
            complain("every rank writes its %s to `%s`; put %%r in the name to keep them apart",
                     nouns[i], options->outputs[i]);
    }
    for (struct os_status status; inputs && *inputs; inputs++) {
        if (os_path_status(*inputs, &status) && is_an_output(&status)) {
            complain(
                "`%s` is both a report to read and a file to write; give the output another name",
                *inputs);
            outputs_abandon();
            return false;
        }
    }
    const struct file *log = &files[OUTPUT_LOG];
    if (log->is_own && !os_truncate(log->stream))
        return refuse(OUTPUT_LOG, strerror(errno));
    print_to(log->path.length ? log->stream : text_to, log->path.length ? give_up_log : NULL);
    return true;
}

/* The log has the reason. */
void outputs_abandon(void)
{
    struct os_status status;
    for (const struct file *file = files; file < files + OUTPUTS; file++)
        if (file->is_new && (file != &files[OUTPUT_LOG] ||
                             !os_stream_status(file->stream, &status) || !status.size))
            os_remove(file->path.bytes);
}

static void add_document(struct text *out, json_t *root)
{
    text_add_json(out, root, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    text_add(out, "\n");
    json_decref(root);
}

static bool write_output(enum output output, const struct report *report, const char *title,
                         const char *origin)
{
    const struct file *file = &files[output];
    SCOPED struct text text = {0};
    if (output == OUTPUT_JSON || output == OUTPUT_SARIF)
        add_document(&text,
                     output == OUTPUT_JSON ? report_json(report) : report_sarif(report, origin));
    else if (output == OUTPUT_HTML)
        add_page(&text, report, title);
    else if (output == OUTPUT_TRACE)
        add_trace(&text, &report->times);
    else
        add_new_suppressions(&text, report);
    errno = ENOMEM;
    return !text.failed && (!file->is_own || os_truncate(file->stream)) &&
           write_all(file->stream, span_of(&text));
}

void outputs_update(const struct report *report)
{
    struct report so_far = *report;
    so_far.is_interim = true;
    if (files[OUTPUT_JSON].is_own)
        write_output(OUTPUT_JSON, &so_far, "", "");
    for (enum output i = OUTPUT_SARIF; i <= OUTPUT_TRACE; i++)
        if (files[i].is_own)
            os_truncate(files[i].stream);
}

/* Launches that the user left out do not count. */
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
    set_flag(finding, "is_unsuppressible");
    const json_t *added = finding ? report_add(report, finding) : NULL;
    if (added)
        print_finding(added);
}

/* The first of the words that is a file in the user's own folder, as an interpreter's script is. */
static const char *origin_among(char *const *words)
{
    for (char *const *word = words; *word; word++) {
        struct os_status status;
        json_auto_t *shown = shown_path(NULL, *word);
        if (shown && !os_is_absolute(json_string_value(shown)) && os_path_status(*word, &status) &&
            status.is_regular)
            return *word;
    }
    return *words;
}

int outputs_conclude(struct report *report, const struct report_options *options,
                     char *const *subject, int status)
{
    enum { MOST_TITLE_WORDS = 8 };
    SCOPED struct text title = {0}, entries = {0};
    /* A lint's files come after its program and its options. */
    const char *origin =
        origin_among(subject + (report->is_a_lint && subject[1] && subject[2] ? 2 : 0));
    if (options->fails_unchecked)
        add_unchecked_error(report);
    for (size_t i = 0; subject[i] && i <= MOST_TITLE_WORDS; i++)
        text_format(&title, "%s%s", i ? " " : "", i < MOST_TITLE_WORDS ? subject[i] : "...");
    for (enum output i = OUTPUT_JSON; i < OUTPUTS; i++)
        if (files[i].path.length && !write_output(i, report, text_string(&title), origin))
            has_failed = !refuse(i, strerror(errno));

    if (files[OUTPUT_TRACE].path.length && report->times.unkept)
        complain("the trace has the first %d commands, and lacks %lld more", MOST_SPANS,
                 report->times.unkept);
    if (options->prints_suppressions) {
        add_new_suppressions(&entries, report);
        text_add(&entries, "\n");
        print_text(&entries);
    }
    print_summary(report);
    status = status || !has_failed ? status : EXIT_SETUP;
    return report->counts[SEVERITY_ERROR] && options->error_status ? options->error_status : status;
}
