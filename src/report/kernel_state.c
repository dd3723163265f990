#include "report/kernel_state.h"

enum { MOST_SHOWN = 16 };

static void add_named(struct text *out, const char *lead, const json_t *list)
{
    size_t count = 0;
    EACH_ITEM (item, list)
        if (!json_object_get(item, "kind") && count++ < MOST_SHOWN)
            text_format(out, "%s%s = %s", count > 1 ? ", " : lead, string_at(item, "name"),
                        string_at(item, "value"));
    if (count > MOST_SHOWN)
        text_format(out, " and %zu more", count - MOST_SHOWN);
}

void add_values(struct text *out, const json_t *finding)
{
    add_named(out, "here ", json_object_get(finding, "values"));
}

void add_arguments(struct text *out, const json_t *finding)
{
    add_named(out, ", with ", json_object_get(json_object_get(finding, "launch"), "arguments"));
}

static bool is_same_line(const json_t *one, const json_t *other)
{
    return integer_at(one, "line") == integer_at(other, "line") &&
           strcmp(string_at(one, "file"), string_at(other, "file")) == 0;
}

void add_call(struct text *out, const json_t *finding, size_t frame)
{
    const json_t *inner = item_at(finding, "kernel_stack", frame),
                 *outer = item_at(finding, "kernel_stack", frame + 1);
    const bool is_macro = flag_at(inner, "is_macro");
    if (!outer)
        return;
    text_format(out, "in %s`%s`", is_macro ? "macro " : "", string_at(inner, "function"));
    /* The finding's own place is the macro's use. */
    if (!frame && integer_at(inner, "line") && !is_same_line(inner, item_at(finding, "source", 0)))
        text_format(out, " at %s:%lld", string_at(inner, "file"), integer_at(inner, "line"));
    text_format(out, ", %s at %s:%lld", is_macro ? "used" : "called", string_at(outer, "file"),
                integer_at(outer, "line"));
}
