/* The preprocessed text's line markers say which file each #include led to, even one that a macro
 * names: `# 1 "file" 1` enters it, and `# LINE "includer" 2` comes back to the line after. */
#include "protocol/flatten.h"

#include "capture/directives.h"
#include "protocol/rewriting.h"

struct inclusion {
    struct text file;
    long back_to;
    struct inclusion *first, *last, *next, *parent;
};

static void read_markers(struct span preprocessed, struct inclusion *root)
{
    struct inclusion *current = root;
    SCOPED struct text file = {0};
    for (struct directives at = {.rest = preprocessed}; next_directive(&at);) {
        int flag = 0;
        const long line = read_line_directive(&at, &file, &flag);
        struct inclusion *entered = flag == 1 ? calloc(1, sizeof *entered) : NULL;
        if (entered) {
            text_add(&entered->file, text_string(&file));
            entered->parent = current;
            *(current->last ? &current->last->next : &current->first) = entered;
            current = current->last = entered;
        } else if (flag == 2 && current->parent) {
            current->back_to = line;
            current = current->parent;
        }
    }
}

static void free_inclusions(struct inclusion *list)
{
    for (struct inclusion *next; list; list = next) {
        next = list->next;
        free_inclusions(list->first);
        text_free(&list->file);
        free(list);
    }
}

static struct span text_named(struct span files, const char *wanted)
{
    for (struct span name; fields_take(&files, &name);) {
        const struct span text = fields_next(&files);
        if (strcmp(name.bytes, wanted) == 0)
            return text;
    }
    return (struct span){"", 0};
}

static void add_line_directive(struct text *out, long line, const char *name)
{
    static const char *const hidden[] = {"./", "/clsan-headers/"};
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        name += starts_with(name, hidden[i]) ? strlen(hidden[i]) : 0;
    text_format(out, "#line %ld \"", line);
    for (; *name; name++)
        text_format(out, (unsigned char)*name < ' ' || strchr("\"\\", *name) ? "\\%03o" : "%c",
                    *name);
    text_add(out, "\"");
}

static void add_file(struct span text, const char *name, const struct inclusion *included,
                     struct span files, struct text *out)
{
    SCOPED struct text presumed = {0};
    const char *copied = without_byte_order_mark(text).bytes;
    long shift = 0;
    text_add(&presumed, name);
    add_line_directive(out, 1, name);
    text_add(out, "\n");
    for (struct directives at = {.rest = text}; next_directive(&at);) {
        const long renumbered = read_line_directive(&at, &presumed, NULL);
        shift = renumbered < 0 ? shift : renumbered - (at.last_line + 1);
        const bool is_once = starts_with(at.word, "pragma once");
        if (!is_inclusion(&at) && !is_once)
            continue;
        text_add_bytes(out, copied, (size_t)(at.whole.bytes - copied));
        copied = at.whole.bytes + at.whole.length;
        while (included && *text_string(&included->file) == '<')
            included = included->next;
        /* At a file's very end there is no line after. */
        const long after = at.last_line + 1 + shift;
        if (!is_once && included &&
            (included->back_to == after ||
             (at.rest.length <= 2 && included->back_to == after - 1))) {
            add_file(text_named(files, text_string(&included->file)), text_string(&included->file),
                     included->first, files, out);
            text_add(out, "\n");
            included = included->next;
            add_line_directive(out, after, text_string(&presumed));
        } else {
            for (int line = at.line; line < at.last_line; line++)
                text_add(out, "\n");
        }
    }
    text_add_bytes(out, copied, (size_t)(text.bytes + text.length - copied));
}

void flatten_unit(struct span unit, struct text *out)
{
    const struct span order = field_at(unit, UNIT_ORDER), files = field_at(unit, UNIT_FILES);
    const char *name = field_at(order, ORDER_NAME).bytes;
    struct inclusion root = {0};
    if (files.length)
        read_markers(field_at(unit, UNIT_TEXT), &root);
    add_file(field_at(order, ORDER_SOURCE), *name ? name : "<source>", root.first, files, out);
    free_inclusions(root.first);
}
