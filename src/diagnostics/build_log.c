#include "diagnostics/build_log.h"

#include "base/files.h"
#include "capture/directives.h"
#include "os/strings.h"
#include "protocol/rewriting.h"

enum { CONTEXT_BYTES = 100 };

struct place {
    const char *file;
    long line, column;
};

/* Compilers count columns in bytes, and reports in characters. */
static void add_excerpt(json_t *site, struct span text, long line, long column)
{
    const char *start = without_byte_order_mark(text).bytes;
    for (; line > 1 && *start; line--)
        start = next_line(start);
    const char *end = start + strcspn(start, "\r\n");
    const char *mark =
        column > 0 && column <= end - start + 1 ? start + column - 1 : start + strspn(start, " \t");
    const char *after = mark + (mark < end);
    while (after < end && after - mark < CONTEXT_BYTES &&
           (isalnum((unsigned char)*after) || *after == '_' || *after & 0x80) &&
           !ispunct((unsigned char)(*mark == '_' ? 'a' : *mark)))
        after++;
    json_int_t characters = 1;
    for (const char *at = start; at < mark; at++)
        characters += (*at & 0xc0) != 0x80;
    start = mark - start > CONTEXT_BYTES ? mark - CONTEXT_BYTES : start;
    end = end - after > CONTEXT_BYTES ? after + CONTEXT_BYTES : end;
    set_integer(site, "column", characters);
    json_object_set_new(site, "before", json_text((struct span){start, (size_t)(mark - start)}));
    json_object_set_new(site, "marked",
                        after > mark ? json_text((struct span){mark, (size_t)(after - mark)})
                                     : json_string(" "));
    json_object_set_new(site, "after", json_text((struct span){after, (size_t)(end - after)}));
}

/* The line of `text` that its #line directives give that number under that name, or 0. A name of
 * nothing is the text's own. */
static long line_in(struct span text, const char *name, long number)
{
    struct directives at = {.rest = text};
    SCOPED struct text current = {0};
    long found = *name ? 0 : number;
    while (next_directive(&at) && !(found && found < at.line)) {
        const long next = read_line_directive(&at, &current, NULL);
        if (next >= 0)
            found = strcmp(text_string(&current), name) == 0 && number >= next
                        ? at.last_line + 1 + number - next
                        : 0;
    }
    return found;
}

static json_t *site_in(struct span text, const char *shown, const char *name, struct place place)
{
    const long line = text.length ? line_in(text, name, place.line) : 0;
    while (starts_with(shown, "./"))
        shown += 2;
    json_t *site = json_pack("{so sI sI}", "file", json_textf("%s", shown), "line",
                             (json_int_t)place.line, "column", (json_int_t)place.column);
    if (line)
        add_excerpt(site, text, line, place.column);
    return site;
}

static bool includes_files(struct span source)
{
    struct directives at = {.rest = source};
    while (next_directive(&at))
        if (is_inclusion(&at))
            return true;
    return false;
}

/* Drivers call the source "<kernel>", "input.cl" or a number, or copy it to a temporary file. */
static bool is_drivers_name(const char *name)
{
    return *name == '<' || !name[strspn(name, "0123456789")] || os_is_absolute(name) ||
           strcmp(name, "input.cl") == 0;
}

static json_t *site_of(struct place place, const struct compiled *compiled)
{
    const struct span source = without_byte_order_mark(compiled->source);
    SCOPED struct text file = {0};
    if (starts_with(place.file, "<built-in>") || starts_with(place.file, "<command"))
        return NULL;
    if (line_in(source, place.file, place.line) && *place.file)
        return site_in(source, place.file, place.file, place);
    for (struct span list = compiled->headers, name; fields_take(&list, &name);) {
        const struct span text = fields_next(&list);
        if (ends_with(place.file, name.bytes))
            return site_in(text, name.bytes, "", place);
    }
    const bool includes = includes_files(source);
    if (read_file(place.file, SOURCE_LIMIT, &file) && (includes || os_is_absolute(place.file)) &&
        !strstr(text_string(&file), source.bytes))
        return site_in(span_of(&file), place.file, "", place);
    if (!includes || is_drivers_name(place.file))
        return site_in(source, *compiled->name ? compiled->name : "<source>", "", place);
    return site_in((struct span){"", 0}, place.file, "", place);
}

json_t *read_log_line(const char *line, const struct compiled *compiled, struct text *message)
{
    /* Clang's form, PoCL's with the severity first, and that of AMD's older compiler. */
    static const char *const forms[] = {
        "^([Ee]rror: |ERROR: |warning: )?([^:]*):([0-9]+):([0-9]+)( <[^>]*>| "
        "<Spelling=<[^>]*>[:0-9]*>)?: ((fatal )?error: )?",
        "^()\"([^\"]*)\", line ([0-9]+)():( catastrophic)? error: "};
    struct os_match parts[5];
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(forms) && !is_found; i++) {
        struct os_pattern *pattern = os_pattern_new(forms[i], NULL, 0);
        is_found = pattern && os_pattern_find(pattern, line, parts, COUNT_OF(parts));
        os_pattern_free(pattern);
    }
    text_add(message, line + (is_found ? parts[0].end : 0));
    const int length = is_found ? (int)(parts[2].end - parts[2].start) : 0;
    char *file = is_found ? text_new("%.*s", length, line + parts[2].start).bytes : NULL;
    json_t *site = file ? site_of((struct place){file, strtol(line + parts[3].start, NULL, 10),
                                                 strtol(line + parts[4].start, NULL, 10)},
                                  compiled)
                        : NULL;
    free(file);
    return site;
}
