/* Finds the capture that a user means. */
#include "capture/capture.h"
#include "compare/compare.h"
#include "report/print.h"

static bool has_capture(const char *folder, const char *name)
{
    SCOPED struct text path = text_new("%s/%s/" CAPTURE_FILE, folder, name);
    return os_path_is(text_string(&path), OS_EXISTS);
}

static void step_into_only_capture(const char *given, struct text *folder)
{
    struct path first;
    size_t count = 0;
    if (has_capture(text_string(folder), "."))
        return;
    OS_EACH_NAME (name, text_string(folder))
        if (*name != '.' && has_capture(text_string(folder), name) &&
            (!count++ || strcmp(name, first.bytes) < 0))
            snprintf(first.bytes, sizeof first.bytes, "%s", name);
    if (count > 1)
        exit_with(EXIT_USAGE, "`%s` holds %zu captures; name one, such as `%s/%s`", given, count,
                  given, first.bytes);
    if (count)
        text_format(folder, "/%s", first.bytes);
}

json_t *open_given_capture(const char *given, struct path *folder)
{
    static struct text named, problem; /* in reach if it exits */
    if (strcmp(os_file_name(given), CAPTURE_FILE) == 0)
        text_format(&named, "%.*s.", (int)(os_file_name(given) - given), given);
    else
        text_add(&named, given);
    step_into_only_capture(given, &named);
    char *real = os_real_path(text_string(&named));
    snprintf(folder->bytes, sizeof folder->bytes, "%s", real ? real : text_string(&named));
    free(real);
    text_free(&named);
    json_t *capture = capture_open(folder->bytes, true, &problem);
    if (!capture)
        exit_with(EXIT_USAGE, "cannot open the capture `%s`: %s", given, text_string(&problem));
    return capture;
}
