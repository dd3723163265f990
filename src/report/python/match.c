#include "report/python/match.h"

#include "base/fields.h"

/* In a pattern: anything, and the end of a string literal or of a line within one. */
#define ANYTHING "\1"
#define BREAK "\2"

enum {
    SHORTEST_LINE = 4,     /* that says anything about a place */
    SHORTEST_TEMPLATE = 8, /* or half of the line that it is filled in to */
    LONGEST_LINE = 4096,
    NEIGHBOURS = 40,
    DRIFT = 8 /* lines that a template's own statements may put between two neighbours */
};

/* The length of `{name}`, `${name}`, `$name`, `%(name)s` or `%d` at `at`, or 0. */
static size_t placeholder_length(const char *at, const char *end)
{
    const char *next = at + 1;
    if (*at == '{' || (*at == '$' && *next == '{')) {
        next += strcspn(next + (*at == '$'), "{};\n") + (*at == '$');
        return next < end && *next == '}' ? (size_t)(next + 1 - at) : 0;
    }
    if (*at == '$')
        while (isalnum((unsigned char)*next) || *next == '_')
            next++;
    if (*at != '%')
        return next > at + 1 ? (size_t)(next - at) : 0;
    next += *next == '(' ? strcspn(next, ")\n") + 1 : 0;
    next += next < end ? strspn(next, "0123456789.") : 0;
    return next < end && strchr("sdifgerxu", *next) ? (size_t)(next + 1 - at) : 0;
}

static void add_pattern(struct text *out, const char *at, size_t length, bool is_template)
{
    bool is_comment = false;
    for (const char *end = at + length; at < end; at++) {
        const bool is_escape = *at == '\\' && at + 1 < end && strchr("nrt", at[1]);
        const size_t placeholder = is_template ? placeholder_length(at, end) : 0;
        is_comment |= at[0] == '/' && at[1] == '/';
        if (is_template &&
            (is_escape ? at[1] == 'n' : *at == '"' || (*at == '\'' && !is_comment))) {
            text_add(out, BREAK);
            is_comment = false;
        } else if (!is_comment && !is_escape && (placeholder || !strchr(" \t\r{}%\\", *at))) {
            text_add_bytes(out, placeholder ? ANYTHING : at, 1);
        }
        at += placeholder ? placeholder - 1 : is_escape;
    }
    text_grow(out, 1);
}

struct lines lines_new(struct text bytes, bool is_template)
{
    struct lines lines = {.bytes = bytes};
    for (const char *at = without_byte_order_mark(span_of(&bytes)).bytes; at && *at;
         at = next_line(at)) {
        const struct text_line line = {at, strcspn(at, "\r\n"), lines.patterns.length};
        add_pattern(&lines.patterns, at, line.length <= LONGEST_LINE ? line.length : 0,
                    is_template);
        text_add_bytes(&lines.list, &line, sizeof line);
    }
    if (lines.patterns.failed)
        text_free(&lines.list);
    return lines;
}

void lines_free(struct lines *lines)
{
    text_free(&lines->bytes);
    text_free(&lines->patterns);
    text_free(&lines->list);
}

const struct text_line *line_at(const struct lines *lines, long long number)
{
    return number > 0 && (size_t)number <= lines->list.length / sizeof(struct text_line)
               ? (const struct text_line *)lines->list.bytes + number - 1
               : NULL;
}

static const char *pattern_at(const struct lines *lines, long long number)
{
    const struct text_line *line = line_at(lines, number);
    return line ? lines->patterns.bytes + line->pattern : "";
}

/* Where a piece of a pattern ends in `text`, if it fits from the start of that; or NULL. */
static const char *end_of_match(const char *piece, const char *text, bool must_reach_end)
{
    for (const char *again = NULL, *from = NULL;;) {
        if (*piece == *ANYTHING) {
            again = ++piece;
            from = text;
        } else if ((!*piece || *piece == *BREAK) && (!must_reach_end || !*text)) {
            return text;
        } else if (*text && *piece == *text) {
            piece++;
            text++;
        } else if (again && *from) {
            piece = again;
            text = ++from;
        } else {
            return NULL;
        }
    }
}

static size_t plain_length(const char *piece)
{
    size_t length = 0;
    for (; *piece && *piece != *BREAK; piece++)
        length += *piece != *ANYTHING;
    return length;
}

#define EACH_PIECE(piece, pattern) \
    for (const char *piece = (pattern); *piece; piece += strcspn(piece, BREAK), piece += !!*piece)

static bool fits_whole(const char *pattern, const char *line)
{
    EACH_PIECE(piece, pattern)
    if (*line && end_of_match(piece, line, true) &&
        (plain_length(piece) >= SHORTEST_TEMPLATE || 2 * plain_length(piece) >= strlen(line)))
        return true;
    return false;
}

/* A piece that is the marked text and no more, such as "a[i]", could be anyone's. */
static bool fits_part(const char *pattern, const char *line, const struct wanted_line *wanted)
{
    SCOPED struct text before = {0}, marked = {0};
    EACH_PIECE(piece, *wanted->marked ? pattern : "")
    {
        const size_t length = plain_length(piece);
        for (const char *start = line; length > SHORTEST_LINE && *start; start++) {
            const char *end = *piece == *start ? end_of_match(piece, start, false) : NULL;
            if (end && !before.length) {
                add_pattern(&before, line_at(wanted->source, wanted->number)->start, wanted->offset,
                            false);
                add_pattern(&marked, wanted->marked, strlen(wanted->marked), false);
            }
            const char *place = line + strlen(text_string(&before));
            if (end && start <= place && place < end &&
                (size_t)(end - start) > strlen(text_string(&marked)))
                return true;
        }
    }
    return false;
}

/* Whether the nearest line on one side that says anything is where it should be. */
static bool neighbour_fits(const struct wanted_line *wanted, const struct lines *file,
                           long long number, int side)
{
    for (long long step = side; llabs(step) <= DRIFT; step += side) {
        const char *line = pattern_at(wanted->source, wanted->number + step);
        if (strlen(line) >= SHORTEST_LINE)
            return fits_whole(pattern_at(file, number + step), line);
    }
    return false;
}

static void add_context(struct fit *fit, const struct wanted_line *wanted, const struct lines *file,
                        long long number)
{
    for (long long step = -NEIGHBOURS; step <= NEIGHBOURS; step++) {
        const char *line = pattern_at(wanted->source, wanted->number + step);
        if (!step || strlen(line) < SHORTEST_LINE)
            continue;
        if (fits_whole(pattern_at(file, number + step), line)) {
            fit->context += 2;
            fit->first = number + step < fit->first ? number + step : fit->first;
            continue;
        }
        long long distance = llabs(step) + DRIFT;
        while (distance >= 0 &&
               !fits_whole(pattern_at(file, number + (step < 0 ? -distance : distance)), line))
            distance--;
        fit->context += distance >= 0;
    }
}

struct fit fit_of(const struct wanted_line *wanted, const struct lines *file, long long number)
{
    const char *pattern = pattern_at(file, number),
               *line = pattern_at(wanted->source, wanted->number);
    struct fit fit = {.first = number};
    if (!*pattern || !*line)
        return (struct fit){0};
    if (fits_whole(pattern, line))
        fit.kind = FIT_WHOLE;
    else if (fits_part(pattern, line, wanted))
        fit.kind = FIT_PART;
    else if (neighbour_fits(wanted, file, number, -1) && neighbour_fits(wanted, file, number, 1))
        fit.kind = FIT_BETWEEN_NEIGHBOURS;
    else
        return (struct fit){0};
    add_context(&fit, wanted, file, number);
    if (fit.kind == FIT_WHOLE && !fit.context)
        fit.kind = strlen(line) > SHORTEST_LINE ? FIT_PART : FIT_NONE;
    return fit;
}
