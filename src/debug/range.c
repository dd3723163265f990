#include "debug/range.h"

uint64_t range_size(const json_t *capture, const char *member, uint64_t dimension)
{
    const json_t *size = item_at(json_object_get(capture, "range"), member, dimension);
    return size ? (uint64_t)json_integer_value(size) : strcmp(member, "offset") != 0;
}

size_t range_dimensions(const json_t *capture)
{
    return items_at(json_object_get(capture, "range"), "global");
}

bool read_item(const json_t *capture, const char *text, uint64_t item[3], struct text *problem)
{
    const char *at = text + strspn(text, "( \t");
    bool is_inside = true;
    for (int i = 0; i < 3; i++) {
        const uint64_t first = range_size(capture, "offset", i);
        item[i] = first;
        if (isdigit((unsigned char)*at)) {
            item[i] = strtoull(at, (char **)&at, 10);
            at += strspn(at, " \t");
            at += *at == ',' ? 1 + strspn(at + 1, " \t") : 0;
        }
        is_inside &= item[i] >= first && item[i] - first < range_size(capture, "global", i);
    }
    if (at[strspn(at, ") \t")]) {
        text_format(problem, "a work-item is one to three global ids, such as 3,4; not `%s`", text);
    } else if (!is_inside) {
        text_format(problem, "there is no work-item %s in a launch of ", text);
        add_range(problem, capture);
    }
    return !problem->length;
}

void add_item(struct text *out, const json_t *capture, const uint64_t item[3])
{
    for (size_t i = 0; i < range_dimensions(capture); i++)
        text_format(out, "%s%llu", i ? ", " : "(", (unsigned long long)item[i]);
    text_add(out, ")");
}

void add_range(struct text *out, const json_t *capture)
{
    uint64_t first[3] = {0};
    for (size_t i = 0; i < range_dimensions(capture) && i < 3; i++) {
        text_format(out, "%s%llu", i ? "x" : "",
                    (unsigned long long)range_size(capture, "global", i));
        first[i] = range_size(capture, "offset", i);
    }
    if (first[0] || first[1] || first[2]) {
        text_add(out, " from ");
        add_item(out, capture, first);
    }
}
