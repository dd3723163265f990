#include "supervise/next_steps.h"

#include "capture/capture.h"
#include "protocol/programs.h"
#include "protocol/python.h"
#include "report/paths.h"
#include "report/print.h"
#include "report/words.h"

#define CAPTURES "clsan-captures"

/* NULL if no launch had one. */
static const json_t *first_error(const struct report *report, bool *is_first_of_all)
{
    *is_first_of_all = !json_object_size(report->suppressed);
    EACH_MEMBER (identity, finding, report->findings) {
        if (severity_named(string_at(finding, "severity")) != SEVERITY_ERROR)
            continue;
        if (json_object_get(finding, "launch"))
            return finding;
        *is_first_of_all = false;
    }
    return NULL;
}

/* A capture gets a suffix where an earlier run has left one of its name. Empty if there is none. */
static struct text made_capture(const struct settings *settings, const char *name)
{
    SCOPED struct text first =
        text_new("%.*s", (int)sizeof session->first_capture, session->first_capture);
    struct text path = text_new("%s/%s", settings->captures,
                                starts_with(text_string(&first), name) ? first.bytes : name);
    if (!session->captured || !os_path_is(text_string(&path), OS_EXISTS))
        text_free(&path);
    return path;
}

static void add_debug_command(struct text *out, const char *clsan, const char *capture)
{
    json_auto_t *shown = shown_path(NULL, capture);
    const char *near = shown ? json_string_value(shown) : "";
    const bool is_same = *near && *near != '-' && ends_with(capture, near);
    text_add(out, "    ");
    add_shell_word(out, clsan);
    text_add(out, " debug ");
    add_shell_word(out, is_same ? near : capture);
    text_add(out, "\n");
}

static void add_capture_command(struct text *out, const char *clsan, struct span arguments,
                                bool wants_one)
{
    text_add(out, "    ");
    add_shell_word(out, clsan);
    text_format(out, " --capture=" CAPTURES "%s", wants_one ? " --capture-limit=1" : "");
    for (struct span word; fields_take(&arguments, &word);) {
        text_add(out, " ");
        add_shell_word(out, word.bytes);
    }
    text_add(out, "\n");
}

/* To run that again would launch nothing. */
static bool is_a_stand_in(char *const *program)
{
    while (program[1])
        program++;
    return strcmp(*program, STAND_IN_ARGUMENT) == 0;
}

void print_debugging_commands(const struct run *run, struct span typed)
{
    enum { REPLAYED_CAPTURE = 1, REPLAYED_SOURCE = 4 }; /* among the replayer's arguments */
    bool is_first;
    const json_t *error = first_error(&run->report, &is_first);
    if (!error || run->settings.is_nested)
        return;
    const char *given = fields_next(&typed).bytes, *kernel = string_at(error, "kernel");
    const char *clsan = os_file_name(given) != given ? given : "clsan";
    SCOPED struct text name =
        capture_name(integer_at(json_object_get(error, "launch"), "number"), kernel);
    SCOPED struct text commands = {0}, capture = {0};
    if (ends_with(run->program[0], "/" REPLAY_FILE)) {
        if (run->program[REPLAYED_CAPTURE] && run->program[2] && run->program[3] &&
            run->program[REPLAYED_SOURCE] && !*run->program[REPLAYED_SOURCE])
            text_add(&capture, run->program[REPLAYED_CAPTURE]);
    } else if (*run->settings.captures) {
        capture = made_capture(&run->settings, text_string(&name));
    } else if (!is_a_stand_in(run->program)) {
        add_capture_command(&commands, clsan, typed, is_first && run->report.launches > 1);
        text_format(&capture, CAPTURES "/%s", text_string(&name));
    }
    if (!capture.length)
        return;
    add_debug_command(&commands, clsan, capture.bytes);
    struct text out = {0};
    add_shown_line(&out, "clsan: to step through the error in `%s`, run", kernel);
    text_add(&out, text_string(&commands));
    print_text(&out);
}
