#include "report/pages.h"

const char *page_of(const char *kind)
{
    EACH_EMBEDDED (page, kind_pages)
        if (strcmp(page->name, kind) == 0)
            return page->text;
    return "";
}

struct text kind_summary(const char *kind)
{
    struct text summary = {0};
    const char *at = next_line(page_of(kind));
    for (at += strspn(at, "\n"); *at; at++) {
        text_add_bytes(&summary, *at == '\n' ? " " : at, 1);
        if (*at == '.' && isspace((unsigned char)at[1]))
            break;
    }
    return summary;
}

void add_kinds(struct text *out, const char *joint)
{
    EACH_EMBEDDED (page, kind_pages)
        text_format(out, "%s%s", page == kind_pages ? "" : joint, page->name);
}
