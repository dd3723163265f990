#include "debug/locations.h"

#include "debug/frames.h"
#include "debug/output.h"

enum { LISTED_LINES = 10 };

static const char *file_named(const struct manifest *manifest, const char *name)
{
    SCOPED struct text tail = text_new("/%s", name);
    const char *found = NULL;
    for (size_t i = 0; i < manifest->points.count; i++) {
        const char *file = manifest->points.rows[i].place.file;
        if (strcmp(file, name) == 0)
            return file;
        found = !found && ends_with(file, text_string(&tail)) ? file : found;
    }
    return found;
}

static bool find_function(const struct manifest *manifest, const char *name,
                          struct location *location)
{
    for (size_t i = 0; i < manifest->functions.count; i++) {
        const struct debug_function *function = &manifest->functions.rows[i];
        if (strcmp(function->name, name) == 0) {
            const struct source_place *place = &manifest->points.rows[function->entry].place;
            *location =
                (struct location){text_new("%s", place->file), text_new("%s", name), place->line};
            return true;
        }
    }
    return refuse_command("The kernel calls no function `%s`.", name);
}

bool read_location(struct debugger *debugger, const char *text, struct location *location)
{
    const struct manifest *manifest = &debugger->debuggee.types.manifest;
    const struct source_place *here =
        &manifest->points.rows[selected_position(debugger).point].place;
    const char *colon = strrchr(text, ':'), *rest = colon ? colon + 1 : text;
    SCOPED struct text name = text_new("%.*s", colon ? (int)(colon - text) : 0, text);
    const char *file = colon                 ? file_named(manifest, text_string(&name))
                       : debugger->listed_to ? text_string(&debugger->listed_file)
                                             : here->file;
    const bool is_relative = !*text || *text == '+' || *text == '-';
    unsigned number = 0;
    if (!file)
        return refuse_command("The kernel has no code in a file `%s`.", text_string(&name));
    if (!is_relative && !isdigit((unsigned char)*rest))
        return find_function(manifest, rest, location);
    if (*text && !read_count(rest + is_relative, &number))
        return false;
    if (is_relative)
        number = *text != '-' ? here->line + number : number < here->line ? here->line - number : 1;
    *location = (struct location){text_new("%s", is_relative ? here->file : file), .line = number};
    return true;
}

static bool is_candidate(const struct manifest *manifest, const struct debug_point *point,
                         const struct location *location)
{
    if (location->function.length)
        return strcmp(manifest->functions.rows[point->function].name, location->function.bytes) ==
               0;
    return strcmp(point->place.file, text_string(&location->file)) == 0;
}

/* Whether the statement of a step has code at that line. */
static bool reaches(const struct manifest *manifest, const struct debug_point *step, uint32_t line)
{
    for (uint32_t i = manifest->nodes.rows[step->node].first; i < step->node; i++)
        if (manifest->nodes.rows[i].line == line)
            return true;
    return false;
}

bool move_to_statement(const struct manifest *manifest, struct location *location)
{
    const struct debug_point *next = NULL, *before = NULL;
    for (size_t i = 0; i < manifest->points.count; i++) {
        const struct debug_point *point = &manifest->points.rows[i];
        const uint32_t line = point->place.line;
        if (!point->is_step || !is_candidate(manifest, point, location))
            continue;
        if (line >= location->line && (!next || line < next->place.line))
            next = point;
        else if (line < location->line && reaches(manifest, point, location->line))
            before = point;
    }
    if (before && (!next || next->place.line != location->line))
        next = before;
    if (!next)
        return refuse_command("The kernel has no statement at %s:%u, or after it.",
                              text_string(&location->file), location->line);
    location->line = next->place.line;
    return true;
}

bool is_at_location(const struct debug_point *point, const struct location *location)
{
    return point->place.line == location->line &&
           strcmp(point->place.file, text_string(&location->file)) == 0;
}

void location_free(struct location *location)
{
    text_free(&location->file);
    text_free(&location->function);
}

static bool list_lines(struct debugger *debugger, const char *file, uint32_t from, uint32_t to)
{
    SCOPED struct text name = text_new("%s", file), line = {0};
    uint32_t number = from ? from : 1;
    const uint32_t first = number;
    for (; number <= to && add_source_line(&line, &debugger->debuggee.sources, file, number);
         number++) {
        say("%-*u%s", line.length ? 6 : 0, number, text_string(&line));
        text_free(&line);
    }
    if (number == first)
        return refuse_command("%s has no line %u.", file, first);
    text_free(&debugger->listed_file);
    text_add(&debugger->listed_file, text_string(&name));
    debugger->listed_from = first;
    debugger->listed_to = number - 1;
    return true;
}

static bool list_ending_at(struct debugger *debugger, const char *file, uint32_t last)
{
    return last
               ? list_lines(debugger, file, last < LISTED_LINES ? 1 : last - LISTED_LINES + 1, last)
               : refuse_command("That is the start of %s.", file);
}

bool list_source(struct debugger *debugger, char *operands)
{
    const char *listed = text_string(&debugger->listed_file);
    SCOPED_LOCATION struct location first = {0}, last = {0};
    if (debugger->listed_to && !*operands)
        return list_lines(debugger, listed, debugger->listed_to + 1,
                          debugger->listed_to + LISTED_LINES);
    if (debugger->listed_to && word_in(operands, "-"))
        return list_ending_at(debugger, listed, debugger->listed_from - 1);
    const char *start = split_off(&operands, ",");
    if (!read_location(debugger, word_in(start, ". -") ? "" : start, &first) ||
        (operands && !read_location(debugger, operands + strspn(operands, " "), &last)))
        return false;
    if (operands && !*start)
        return list_ending_at(debugger, text_string(&last.file), last.line);
    const uint32_t from = operands                        ? first.line
                          : first.line > LISTED_LINES / 2 ? first.line - LISTED_LINES / 2
                                                          : 1;
    return list_lines(debugger, text_string(&first.file), from,
                      operands && *operands ? last.line : from + LISTED_LINES - 1);
}
