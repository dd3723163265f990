#include "report/msvc.h"

#include "os/file.h"
#include "report/print.h"

/* Empty unless the place is in a file. A relative path would count from the project's folder. */
static struct text origin_of(const json_t *place)
{
    struct text origin = {0};
    const long long line = integer_at(place, "line"), column = integer_at(place, "column");
    char *real OS_FREED = line > 0 ? os_real_path(string_at(place, "file")) : NULL;
    if (real && column > 0)
        text_format(&origin, "%s(%lld,%lld)", real, line, column);
    else if (real)
        text_format(&origin, "%s(%lld)", real, line);
    return origin;
}

/* A place may be NULL, for a line that names no file. */
static void add_place(struct text *out, size_t start, const json_t *finding, const json_t *place,
                      const char *role)
{
    SCOPED struct text origin = origin_of(place);
    if (place && !origin.length)
        return;
    if (out->length == start)
        add_shown_line(out, "%s: %s %s: %s", place ? origin.bytes : "clsan",
                       string_at(finding, "severity"), string_at(finding, "kind"),
                       string_at(finding, "message"));
    else if (place)
        add_shown_line(out, "%s: note: %s", origin.bytes, role);
}

void add_msvc_heading(struct text *out, const json_t *finding)
{
    const size_t start = out->length;
    const json_t *call = own_frame(json_object_get(finding, "host"));
    EACH_AT (place, finding, "source")
        add_place(out, start, finding, place,
                  *string_at(place, "label") ? string_at(place, "label") : "here too");
    if (call)
        add_place(out, start, finding, call, "the call is here");
    add_place(out, start, finding, NULL, "");
}
