#include "report/print.h"

#include "base/files.h"
#include "report/folding.h"
#include "report/kernel_state.h"
#include "report/msvc.h"
#include "report/suppressions.h"
#include "report/symbols.h"

#define PLAIN "0"
#define BOLD "0;1"
#define MARGIN "1;34"

enum { MOST_CALLERS = 3 };

static const char *const severity_colours[] = {"1;36", "1;33", "1;31"};

static int findings_to = OS_ERRORS, complaints_to = OS_ERRORS;

static void (*log_failed)(void);
static bool is_as_msvc;

void print_as_msvc(bool is_on)
{
    is_as_msvc = is_on;
}

void print_to(int stream, void (*failed)(void))
{
    findings_to = stream;
    complaints_to = failed ? stream : OS_ERRORS;
    log_failed = failed;
}

static void write_to(const int *stream, const struct text *text)
{
    void (*const failed)(void) = log_failed;
    if (write_all(*stream, span_of(text)) || !failed)
        return;
    print_to(OS_ERRORS, NULL);
    failed();
    write_all(*stream, span_of(text));
}

static void colour(struct text *out, const char *code)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (os_is_terminal(findings_to) && !(refusal && *refusal) &&
        !(terminal && !strcmp(terminal, "dumb")))
        text_format(out, "\033[%sm", code);
}

/* The two sets of control codes, and the marks that turn the direction of writing round. */
int control_length(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    if (at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xaa && at[2] <= 0xae) ||
                          (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9)))
        return 3;
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
        return 2;
    return at[0] < ' ' || at[0] == 0x7f;
}

int add_shown(struct text *out, const char *text)
{
    int columns = 0;
    for (const char *at = text; *at;) {
        const int control = control_length(at);
        columns += *at == '\t' ? 4 : (*at & 0xc0) != 0x80;
        if (control)
            text_add(out, *at == '\t' ? "    " : "?");
        else
            text_add_bytes(out, at, 1);
        at += control ? control : 1;
    }
    return columns;
}

void add_shown_line(struct text *out, const char *format, ...)
{
    SCOPED struct text line = {0};
    TEXT_ADD_ARGUMENTS(&line, format);
    add_shown(out, text_string(&line));
    text_add(out, "\n");
}

/* In one write, which the program's own output cannot split. */
void print_text(struct text *out)
{
    write_to(&findings_to, out);
    text_free(out);
}

/* The innermost lines that are the user's own or, failing that, the innermost functions. */
static struct text callers_of(const json_t *frames)
{
    const json_t *first = json_array_get(frames, 0);
    struct text lines = {0};
    size_t shown = 0;
    if (is_the_replayer(string_at(first, "module")))
        return text_new("the replay");
    EACH_ITEM (frame, frames)
        if (has_own_line(frame) && shown++ < MOST_CALLERS)
            text_format(&lines, "%s%s:%lld", lines.length ? ", from " : "",
                        string_at(frame, "file"), integer_at(frame, "line"));
    if (!shown)
        add_calling_functions(&lines, frames);
    return lines;
}

static void add_margin(struct text *out, int width, const char *label, const char *mark)
{
    colour(out, MARGIN);
    text_format(out, "%*s%s", width, label, mark);
    colour(out, PLAIN);
}

static void add_excerpt(struct text *out, const json_t *place, int width, const char *marks)
{
    char line[24];
    snprintf(line, sizeof line, "%lld", integer_at(place, "line"));
    add_margin(out, width, "", "--> ");
    add_shown_line(out, "%s:%s:%lld", string_at(place, "file"), line, integer_at(place, "column"));
    if (!*string_at(place, "marked"))
        return;
    add_margin(out, width, "", " |\n");
    add_margin(out, width, line, " | ");
    const int indent = add_shown(out, string_at(place, "before"));
    int length = add_shown(out, string_at(place, "marked"));
    add_shown_line(out, "%s", string_at(place, "after"));
    add_margin(out, width, "", " | ");
    text_format(out, "%*s", indent, "");
    colour(out, marks);
    while (length-- > 0)
        text_add(out, "^");
    text_add(out, *string_at(place, "label") ? " " : "");
    add_shown(out, string_at(place, "label"));
    colour(out, PLAIN);
    text_add(out, "\n");
}

/* With `frames`, their callers end it. */
static void add_note(struct text *out, int width, const char *lead, const char *text,
                     const json_t *frames)
{
    SCOPED struct text callers = frames ? callers_of(frames) : (struct text){0};
    add_margin(out, width, "", " = ");
    add_shown_line(out, "%s%s%s%s", lead, text, frames ? " " : "", text_string(&callers));
}

/* It empties `words`, and adds nothing if there are none. */
static void take_note(struct text *out, int width, struct text *words)
{
    if (words->length)
        add_note(out, width, "", words->bytes, NULL);
    text_free(words);
}

static void add_launch(struct text *out, const json_t *finding, int width)
{
    SCOPED struct text callers = callers_of(json_object_get(finding, "host"));
    SCOPED struct text words =
        text_new("launch %lld, at %s", integer_at(json_object_get(finding, "launch"), "number"),
                 text_string(&callers));
    add_arguments(&words, finding);
    take_note(out, width, &words);
}

static void add_notes(struct text *out, const json_t *finding, int width)
{
    const long long more = integer_at(finding, "count") - 1;
    SCOPED struct text words = text_new("%s", string_at(finding, "item")), ranks = {0};
    if (words.length && more > 0)
        text_format(&words, ", and %lld more time%s", more, plural(more));
    take_note(out, width, &words);
    add_values(&words, finding);
    take_note(out, width, &words);
    EACH_AT (frame, finding, "kernel_stack") {
        add_call(&words, finding, frame_index);
        take_note(out, width, &words);
    }
    add_folded_places(&words, finding);
    take_note(out, width, &words);
    EACH_AT (note, finding, "notes")
        add_note(out, width, "", string_at(note, "text"), json_object_get(note, "host"));
    if (json_object_get(finding, "launch"))
        add_launch(out, finding, width);
    else if (json_object_get(finding, "verb"))
        add_note(out, width, string_at(finding, "verb"), " at", json_object_get(finding, "host"));
    if (items_at(finding, "ranks")) {
        add_ranks(&ranks, json_object_get(finding, "ranks"));
        add_note(out, width, "on ", text_string(&ranks), NULL);
    }
    if (*string_at(finding, "hint"))
        add_note(out, width, "hint: ", string_at(finding, "hint"), NULL);
}

static void add_heading(struct text *out, const json_t *finding, const char *marks)
{
    colour(out, marks);
    text_format(out, "%s[", string_at(finding, "severity"));
    add_shown(out, string_at(finding, "kind"));
    text_add(out, "]");
    colour(out, BOLD);
    text_add(out, ": ");
    add_shown(out, string_at(finding, "message"));
    colour(out, PLAIN);
    text_add(out, "\n");
}

void add_finding_text(struct text *text, const json_t *finding)
{
    const char *marks = severity_colours[severity_named(string_at(finding, "severity"))];
    const json_t *places = json_object_get(finding, "source");
    struct text out = {0};
    int width = 2;
    EACH_ITEM (place, places) {
        const int digits = snprintf(NULL, 0, "%lld", integer_at(place, "line"));
        width = digits > width ? digits : width;
    }
    if (is_as_msvc)
        add_msvc_heading(&out, finding);
    else
        add_heading(&out, finding, marks);
    if (items_at(finding, "host") && !json_object_get(finding, "verb")) {
        SCOPED struct text callers = callers_of(json_object_get(finding, "host"));
        add_margin(&out, width, "", "--> ");
        add_shown_line(&out, "%s", text_string(&callers));
    }
    EACH_ITEM (place, places)
        add_excerpt(&out, place, width, marks);
    add_notes(&out, finding, width);
    text_add(&out, "\n");
    text_add(text, text_string(&out));
    text_free(&out);
}

void print_finding(const json_t *finding)
{
    struct text out = {0};
    add_finding_text(&out, finding);
    print_text(&out);
}

static void add_counts(struct text *out, const struct report *report)
{
    const size_t start = out->length, suppressed = json_object_size(report->suppressed);
    const bool can_vouch =
        (report->launches || report->is_a_lint) && !report->is_cut_short && !report->has_no_checks;
    if (can_vouch && !report->counts[SEVERITY_ERROR])
        text_add(out, "no errors");
    for (int i = SEVERITY_ERROR; i >= SEVERITY_NOTE; i--)
        if (report->counts[i])
            text_format(out, "%s%zu %s%s", out->length > start ? ", " : "", report->counts[i],
                        severity_name(i), plural(report->counts[i]));
    if (suppressed)
        text_format(out, "%s%zu suppressed", out->length > start ? ", " : "", suppressed);
    if (report->is_cut_short)
        text_format(out, "%sthe run was cut short", out->length > start ? "; " : "");
}

static void add_coverage(struct text *out, const struct report *report)
{
    const char *joint = " on ";
    if (!report->launches)
        text_format(out, "no kernel was launched%s",
                    report->is_a_profile ? "" : ", so none was checked");
    else if (report->is_a_profile)
        text_format(out, "%lld of %llu launches timed, with no checks,",
                    launches_timed(&report->times), report->launches);
    else if (report->has_no_checks)
        text_format(out, "%llu launch%s ran with no checks", report->launches,
                    report->launches == 1 ? "" : "es");
    else
        text_format(out, "%llu of %llu launches checked", report->checked, report->launches);
    EACH_MEMBER (name, value, report->devices) {
        text_add(out, joint);
        add_shown(out, name);
        joint = " and ";
    }
    if (report->left_out)
        text_format(out, "; %llu left out by --kernel or --launches", report->left_out);
    if (report->unwatched)
        text_format(out, "; races were checked on a sample of launches, which left out %llu",
                    report->unwatched);
    if (report->sampled > report->unwatched)
        text_format(out,
                    "; races in local memory were checked on a sample of work-groups in %llu "
                    "launch%s",
                    report->sampled - report->unwatched,
                    report->sampled - report->unwatched == 1 ? "" : "es");
    if (report->sampled)
        text_add(out, " (--exhaustive checks all)");
}

void add_summary(struct text *out, const struct report *report)
{
    if (report->merged > 1)
        text_format(out, "%zu reports%s", report->merged,
                    json_array_size(report->ranks) ? " from " : ": ");
    if (json_array_size(report->ranks)) {
        add_ranks(out, report->ranks);
        text_add(out, ": ");
    }
    const size_t start = out->length;
    add_counts(out, report);
    if (report->is_a_lint)
        return;
    text_add(out, out->length > start ? "; " : "");
    add_coverage(out, report);
}

void print_summary(const struct report *report)
{
    struct text out = {0};
    json_auto_t *unused = unused_suppressions(report->suppressions);
    EACH_ITEM (entry, unused)
        add_shown_line(&out, "clsan: unused suppression at %s:%lld: %s", string_at(entry, "file"),
                       integer_at(entry, "line"), string_at(entry, "text"));
    if (report->lacks_watchpoints)
        text_add(&out, "clsan: not checked: whether the host used a result before its read or map "
                       "was over. That takes hardware watchpoints, and this system gave none\n");
    colour(&out, BOLD);
    text_add(&out, "clsan: ");
    if (!report->is_unattached)
        add_summary(&out, report);
    else
        text_add(&out, "nothing was checked: the program made no OpenCL call that clsan could see. "
                       "It may have ended early, cleared its environment, or not use the ICD "
                       "loader; try `clsan doctor`");
    colour(&out, PLAIN);
    text_add(&out, "\n");
    print_text(&out);
}

void complain(const char *format, ...)
{
    SCOPED struct text message = {0}, out = {0};
    TEXT_ADD_ARGUMENTS(&message, format);
    json_auto_t *clean = json_text(span_of(&message));
    add_shown_line(&out, "clsan: %s", clean ? json_string_value(clean) : "out of memory");
    write_to(&complaints_to, &out);
}

void exit_with(int status, const char *format, ...)
{
    struct text message = {0};
    TEXT_ADD_ARGUMENTS(&message, format);
    complain("%s", text_string(&message));
    text_free(&message);
    exit(status);
}
