#include "report/paths.h"

#include "base/json.h"
#include "os/file.h"

/* The shell's name for the folder may go through a link, which the kernel's does not. */
static const char *from_here(const char *path)
{
    char *names[] = {os_working_folder(), os_real_path(".")};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && starts_with(path, names[i]) && path[strlen(names[i])] == '/')
            path += strlen(names[i]) + 1;
        free(names[i]);
    }
    while (starts_with(path, "./"))
        path += 2;
    return path;
}

json_t *shown_path(const char *folder, const char *path)
{
    SCOPED struct text joined = {0};
    if (*path && !os_is_absolute(path) && folder && os_is_absolute(folder))
        text_format(&joined, "%s/", folder);
    text_add(&joined, path);
    if (joined.length)
        os_use_slashes(joined.bytes);
    char *resolved OS_FREED =
        strstr(text_string(&joined), "./") ? os_real_path(joined.bytes) : NULL;
    return json_textf("%s", from_here(resolved ? resolved : text_string(&joined)));
}

/* A name that is no file there, as `#line` may give, stays. */
static void rebase(const char *folder, const json_t *places)
{
    EACH_ITEM (place, places) {
        json_auto_t *shown = shown_path(folder, string_at(place, "file"));
        if (shown && !os_is_absolute(string_at(place, "file")) &&
            os_path_is(json_string_value(shown), OS_EXISTS))
            json_object_set(place, "file", shown);
    }
}

void rebase_sources(json_t *finding)
{
    const char *folder = string_at(finding, "folder");
    char *own OS_FREED = os_real_path(".");
    if (!*folder || !own || strcmp(folder, own) == 0)
        return;
    rebase(folder, json_object_get(finding, "source"));
    rebase(folder, json_object_get(finding, "kernel_stack"));
    rebase(folder, json_object_get(finding, "also"));
}
