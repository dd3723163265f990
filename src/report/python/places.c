#include "report/python/places.h"

#include "base/files.h"
#include "protocol/python.h"
#include "protocol/rewriting.h"
#include "protocol/session.h"
#include "report/python/frames.h"
#include "report/python/match.h"
#include "report/python/packages.h"

#define UNNAMED "<source>"

enum { LARGEST_FILE = 2 << 20, LONGEST_EXCERPT = 240 };

struct candidate {
    const char *path;
    struct lines lines;
};

/* What is known of one program, for one finding. */
struct origin {
    json_int_t number;
    struct text stored;
    json_t *made_at;
    bool has_candidates;
    struct lines source;
    struct text candidates;
};

static void origin_free(struct origin *origin)
{
    EACH_IN (struct candidate, candidate, origin->candidates)
        lines_free(&candidate->lines);
    text_free(&origin->candidates);
    lines_free(&origin->source);
    text_free(&origin->stored);
    json_decref(origin->made_at);
}

static void add_candidate(struct origin *origin, const char *path)
{
    struct text bytes = {0};
    EACH_IN (const struct candidate, known, origin->candidates)
        if (strcmp(known->path, path) == 0)
            return;
    const bool is_text = read_file(path, LARGEST_FILE, &bytes) && bytes.length &&
                         strlen(bytes.bytes) == bytes.length;
    struct candidate *added = is_text ? text_grow(&origin->candidates, sizeof *added) : NULL;
    if (added)
        *added = (struct candidate){path, lines_new(bytes, true)};
    else
        text_free(&bytes);
}

static void read_candidates(struct origin *origin)
{
    const struct span stored = span_of(&origin->stored), source = field_at(stored, ORIGIN_SOURCE);
    struct text copy = {0};
    text_add_bytes(&copy, source.bytes, source.length);
    origin->source = lines_new(copy, false);
    origin->has_candidates = true;
    EACH_ITEM (frame, origin->made_at)
        add_candidate(origin, string_at(frame, "file"));
    for (struct span list = field_at(stored, ORIGIN_FILES), path; fields_take(&list, &path);)
        add_candidate(origin, path.bytes);
}

/* Tells copies of one kernel apart. A string is written in the call that builds it, or before. A
 * notebook's cell that was run again is a later file. */
static long long distance_from_build(const struct origin *origin, const struct candidate *candidate,
                                     long long line, struct fit fit)
{
    enum { CALL_LINES = 2, AFTER_THE_CALL = 1 << 20, IN_ANOTHER_FILE = 1 << 24 };
    const bool is_cell = starts_with(candidate->path, session_folder());
    long long least = IN_ANOTHER_FILE;
    least -= is_cell ? candidate - (const struct candidate *)origin->candidates.bytes : 0;
    EACH_ITEM (frame, origin->made_at) {
        const long long call = integer_at(frame, "line");
        const long long distance =
            call + CALL_LINES >= fit.first ? llabs(call - line) : AFTER_THE_CALL + line - call;
        if (distance < least && strcmp(string_at(frame, "file"), candidate->path) == 0)
            least = distance;
    }
    return least;
}

/* The members that a place in this line gets. */
static json_t *place_in(const struct wanted_line *wanted, const struct candidate *candidate,
                        long long number)
{
    const struct text_line *given = line_at(wanted->source, wanted->number),
                           *line = line_at(&candidate->lines, number);
    const struct span text = {line->start, line->length},
                      marked = {wanted->marked, strlen(wanted->marked)};
    const size_t indent = strspn(given->start, " \t");
    json_t *place = json_pack("{so sI sI ss}", "file", shown_python_path(candidate->path), "line",
                              number, "passed_line", wanted->number, "path", candidate->path);
    if (!marked.length || wanted->offset < indent)
        return place;
    /* The most of what comes before it that the line has too. */
    const char *found = NULL;
    for (size_t from = indent; !found && from <= wanted->offset; from++) {
        SCOPED struct text sought =
            text_new("%.*s%s", (int)(wanted->offset - from), given->start + from, marked.bytes);
        found = span_find(text, span_of(&sought));
        found = found ? found + wanted->offset - from : NULL;
    }
    const size_t offset = found ? (size_t)(found - text.bytes) : strspn(text.bytes, " \t");
    json_int_t column = 1;
    for (size_t i = 0; i < offset; i++)
        column += (text.bytes[i] & 0xc0) != 0x80;
    set_integer(place, "column", column);
    if (found && text.length <= LONGEST_EXCERPT) {
        json_object_set_new(place, "before", json_text((struct span){text.bytes, offset}));
        json_object_set_new(
            place, "after",
            json_text((struct span){found + marked.length, text.length - offset - marked.length}));
    }
    return place;
}

static json_t *search(struct origin *origin, long long number, long long column, const char *marked)
{
    if (!origin->has_candidates)
        read_candidates(origin);
    const struct text_line *given = line_at(&origin->source, number);
    struct wanted_line wanted = {&origin->source, number, 0, marked};
    if (!given)
        return json_null();
    for (; wanted.offset < given->length; wanted.offset++)
        if ((given->start[wanted.offset] & 0xc0) != 0x80 && --column <= 0)
            break;
    const struct candidate *chosen = NULL;
    struct fit best = {0};
    long long line = 0, nearest = 0;
    EACH_IN (const struct candidate, candidate, origin->candidates) {
        for (long long at = 1; line_at(&candidate->lines, at); at++) {
            const struct fit fit = fit_of(&wanted, &candidate->lines, at);
            const long long distance =
                fit.kind ? distance_from_build(origin, candidate, at, fit) : 0;
            if (fit.kind && (fit.kind != best.kind         ? fit.kind > best.kind
                             : fit.context != best.context ? fit.context > best.context
                                                           : distance < nearest)) {
                chosen = candidate;
                best = fit;
                line = at;
                nearest = distance;
            }
        }
    }
    return chosen ? place_in(&wanted, chosen, line) : json_null();
}

/* A fault in a loop comes again with each launch. NULL if the line is nowhere. */
static json_t *moved_place(struct origin *origin, long long line, long long column,
                           const char *marked)
{
    static json_t *known;
    SCOPED struct text key =
        text_new("%llx %lld %lld %zu", origin->number, line, column, strlen(marked));
    known = known ? known : json_object();
    if (!json_object_get(known, text_string(&key)))
        json_object_set_new(known, text_string(&key), search(origin, line, column, marked));
    json_t *place = json_object_get(known, text_string(&key));
    return json_is_object(place) ? place : NULL;
}

/* Words name a place as "<source>:12" or, in the file that the fault is in, as "line 12". */
static json_t *with_moved_lines(struct origin *origin, const char *words, const char *file)
{
    SCOPED struct text out = {0};
    while (*words) {
        const bool is_full = starts_with(words, UNNAMED ":");
        const char *digits = is_full                                ? words + strlen(UNNAMED ":")
                             : file && starts_with(words, " line ") ? words + strlen(" line ")
                                                                    : "";
        char *end = NULL;
        const json_t *place = isdigit((unsigned char)*digits)
                                  ? moved_place(origin, strtoll(digits, &end, 10), 0, "")
                                  : NULL;
        if (!place) {
            text_add_bytes(&out, words++, 1);
            continue;
        }
        if (is_full || !file || strcmp(string_at(place, "file"), file) != 0)
            text_format(&out, "%s%s:", is_full ? "" : " ", string_at(place, "file"));
        else
            text_add(&out, " line ");
        text_format(&out, "%lld", integer_at(place, "line"));
        words = end;
    }
    return json_text(span_of(&out));
}

/* `paths` gets the file that it ends up in. A frame has no column, by which to find a part of a
 * line, so one in the fault's own line goes where the fault has gone. */
static void move_place(struct origin *origin, json_t *place, const json_t *fault, json_t *paths)
{
    const json_int_t line = integer_at(place, "line");
    if (strcmp(string_at(place, "file"), UNNAMED) != 0) {
        json_array_append(paths, json_object_get(place, "file"));
        json_object_set_new(place, "file", shown_python_path(string_at(place, "file")));
    } else if (fault && line == integer_at(fault, "passed_line")) {
        json_object_set(place, "file", json_object_get(fault, "file"));
        json_object_set(place, "line", json_object_get(fault, "line"));
    } else {
        json_t *moved =
            moved_place(origin, line, integer_at(place, "column"), string_at(place, "marked"));
        json_object_update(place, moved);
        json_array_append(paths, json_object_get(moved, "path"));
    }
}

static void move_lines_in_words(struct origin *origin, json_t *value, const char *file)
{
    EACH_ITEM (item, value)
        move_lines_in_words(origin, item, file);
    EACH_MEMBER (key, member, value) {
        if (json_is_string(member) && word_in(key, "hint text label"))
            json_object_set_new(value, key,
                                with_moved_lines(origin, json_string_value(member), file));
        else
            move_lines_in_words(origin, member, file);
    }
}

void place_in_python(json_t *finding)
{
    __attribute__((cleanup(origin_free))) struct origin origin = {
        .number = integer_at(finding, "origin")};
    if (!origin.number)
        return;
    SCOPED struct text path = text_new(PROGRAM_ORIGIN_FILE, session_folder(), origin.number);
    if (!read_file(text_string(&path), MESSAGE_LIMIT, &origin.stored))
        return;
    origin.made_at = json_loads(field_at(span_of(&origin.stored), ORIGIN_STACK).bytes, 0, NULL);
    json_auto_t *paths = json_array();
    const json_t *first = item_at(finding, "source", 0);
    EACH_AT (place, finding, "source")
        move_place(&origin, place, NULL, paths);
    EACH_AT (place, finding, "also")
        move_place(&origin, place, NULL, NULL);
    EACH_AT (frame, finding, "kernel_stack")
        move_place(&origin, frame, first, paths);
    move_lines_in_words(&origin, finding,
                        json_object_get(first, "passed_line") ? string_at(first, "file") : NULL);
    blame_package(finding, origin.made_at, paths);
}
