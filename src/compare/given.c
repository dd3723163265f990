/* Finds the capture that a user means. */
#include "capture/capture.h"
#include "compare/compare.h"
#include "report/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    const char *folder;
    size_t count;
    struct path first; /* its name */
};

static bool has_capture(const char *folder, const char *name)
{
    SCOPED struct text path = text_new("%s/%s/" CAPTURE_FILE, folder, name);
    return os_path_is(text_string(&path), OS_EXISTS);
}

static void count_capture(const char *name, void *data)
{
    struct search *search = data;
    if (*name != '.' && has_capture(search->folder, name) &&
        (!search->count++ || strcmp(name, search->first.bytes) < 0))
        snprintf(search->first.bytes, sizeof search->first.bytes, "%s", name);
}

static void step_into_only_capture(const char *given, struct text *folder)
{
    struct search search = {.folder = text_string(folder)};
    if (!has_capture(search.folder, "."))
        os_list_folder(search.folder, count_capture, &search);
    if (search.count > 1)
        exit_with(EXIT_USAGE, "`%s` holds %zu captures; name one, such as `%s/%s`", given,
                  search.count, given, search.first.bytes);
    if (search.count)
        text_format(folder, "/%s", search.first.bytes);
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
