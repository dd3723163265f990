#include "report/suppressions.h"

#include "base/files.h"
#include "os/strings.h"
#include "report/pages.h"
#include "report/print.h"
#include "report/symbols.h"
#include "report/words.h"

enum { LARGEST_FILE_MIB = 16, LONGEST_QUOTED = 60 };

#define NO_BREAK_SPACE "\xc2\xa0"
#define FORM "an entry is KIND [kernel=NAME] [at=FILE[:LINE]] [says=TEXT]"
#define NARROWING "also code column in cause"

static bool names_a_kind(const char *pattern)
{
    EACH_EMBEDDED (page, kind_pages)
        if (os_wildcards_match(pattern, page->name))
            return true;
    return false;
}

/* Sets that member to {file, line}. A column after the line, as findings print it, is passed
 * over. */
static bool take_place(json_t *entry, const char *member, const char *value)
{
    json_t *place = json_object();
    int length = (int)strlen(value);
    for (int numbers = 0; numbers < 2; numbers++) {
        int start = length;
        while (start > 0 && isdigit((unsigned char)value[start - 1]))
            start--;
        if (start == length || !start || value[start - 1] != ':')
            break;
        set_integer(place, "line", strtoll(value + start, NULL, 10));
        length = start - 1;
    }
    const int skipped = starts_with(value, "./") ? 2 : 0;
    json_object_set_new(place, "file", json_textf("%.*s", length - skipped, value + skipped));
    const bool is_whole = length > skipped && value[length - 1] != ':' &&
                          (!json_object_get(place, "line") || integer_at(place, "line"));
    json_object_set_new(entry, member, place);
    return is_whole;
}

static void take_condition(json_t *entry, const char *word, struct text *problem)
{
    SCOPED struct text key = {0};
    const char *value = word + strcspn(word, "=");
    text_add_bytes(&key, word, (size_t)(value - word));
    if (!*value++ || !*text_string(&key) || !word_in(key.bytes, "kernel at says " NARROWING))
        text_format(problem, "`%.*s` is no condition; " FORM ", and may have any of: " NARROWING,
                    LONGEST_QUOTED, word);
    else if (!*value)
        text_format(problem, "`%s` has no value", word);
    else if (json_object_get(entry, key.bytes))
        text_format(problem, "`%s=` is given twice; write an entry for each", key.bytes);
    else if (!word_in(key.bytes, "at also"))
        json_object_set_new(entry, key.bytes, json_textf("%s", value));
    else if (!take_place(entry, key.bytes, value))
        text_format(problem, "`%.*s` is not %s=FILE or %s=FILE:LINE", LONGEST_QUOTED, word,
                    key.bytes, key.bytes);
}

static void take_line(json_t *suppressions, const char *path, json_int_t number, const char *line,
                      struct text *problem)
{
    SCOPED struct text words = {0};
    if (!words_split(line, &words))
        text_add(problem, "a quote is not closed");
    struct span list = span_of(&words), word;
    if (!problem->length && fields_take(&list, &word)) {
        int length = (int)strlen(line += strspn(line, " \t"));
        while (isspace((unsigned char)line[length - 1]))
            length--;
        json_t *entry =
            json_pack("{so sI so so}", "file", json_textf("%s", path), "line", number, "text",
                      json_textf("%.*s", length, line), "kind", json_text(word));
        if (!names_a_kind(word.bytes)) {
            text_format(problem, "`%.*s` is no kind of finding; " FORM ", and the kinds are ",
                        LONGEST_QUOTED, word.bytes);
            add_kinds(problem, ", ");
        }
        while (!problem->length && fields_take(&list, &word))
            take_condition(entry, word.bytes, problem);
        json_array_append_new(suppressions, entry);
    }
}

/* What is copied from a web page has no-break spaces. */
static void add_line(struct text *line, const char *at, const char *end)
{
    while (at < end) {
        const bool is_space = starts_with(at, NO_BREAK_SPACE);
        text_add_bytes(line, is_space ? " " : at, 1);
        at += is_space ? strlen(NO_BREAK_SPACE) : 1;
    }
}

static bool take_lines(json_t *suppressions, const char *path, const char *rest)
{
    SCOPED struct text problem = {0};
    json_int_t number = 0;
    while (*rest && !problem.length) {
        SCOPED struct text line = {0};
        add_line(&line, rest, rest + strcspn(rest, "\r\n"));
        /* Files that were joined have a mark on each part. */
        take_line(suppressions, path, ++number, without_byte_order_mark(span_of(&line)).bytes,
                  &problem);
        rest = next_line(rest);
    }
    if (problem.length)
        complain("%s:%lld: %s", path, number, problem.bytes);
    return !problem.length;
}

bool suppressions_load(json_t *suppressions, const char *path)
{
    SCOPED struct text text = {0};
    bool done = read_path(path, LARGEST_FILE_MIB << 20, &text);
    if (!done && errno == EFBIG)
        complain("`%s` is larger than the limit of %d MiB for suppressions", path,
                 LARGEST_FILE_MIB);
    else if (!done)
        complain("cannot read the suppressions in `%s`: %s", path, strerror(errno));
    else if (!(done = strlen(text_string(&text)) == text.length))
        complain("`%s` has NUL bytes, as UTF-16 has; save it as UTF-8", path);
    return done && take_lines(suppressions, path, text_string(&text));
}

/* An entry without the condition meets it. */
static bool meets(const json_t *entry, const char *condition, const char *value)
{
    return !json_object_get(entry, condition) ||
           os_wildcards_match(string_at(entry, condition), value);
}

/* A pattern may leave out the folders in front, which differ from one checkout to the next. */
static bool is_at(const json_t *wanted, const json_t *place)
{
    if (!wanted)
        return true;
    /* A place that was found in a Python file is still one in the text that was passed. */
    const json_int_t passed = integer_at(place, "passed_line"), line = integer_at(wanted, "line");
    if (passed && (!line || line == passed) && strcmp(string_at(wanted, "file"), "<source>") == 0)
        return true;
    if (integer_at(wanted, "line") && integer_at(wanted, "line") != integer_at(place, "line"))
        return false;
    for (const char *file = string_at(place, "file"); *file;
         file += strcspn(file, "/"), file += *file == '/')
        if (os_wildcards_match(string_at(wanted, "file"), file))
            return true;
    return false;
}

/* All the conditions on a place must hold for the same one, and `also` for another. */
static bool covers_places(const json_t *entry, const json_t *places)
{
    const json_t *also = json_object_get(entry, "also");
    EACH_ITEM (place, places) {
        char column[24];
        snprintf(column, sizeof column, "%lld", integer_at(place, "column"));
        if (!is_at(json_object_get(entry, "at"), place) || !meets(entry, "column", column) ||
            !meets(entry, "code", string_at(place, "marked")) ||
            !meets(entry, "in", string_at(place, "function")))
            continue;
        EACH_ITEM (other, places)
            if (!also || (other_index != place_index && is_at(also, other)))
                return true;
    }
    return false;
}

static bool covers(const json_t *entry, const json_t *finding)
{
    bool names_a_place = false;
    EACH_MEMBER (condition, value, entry)
        names_a_place |= word_in(condition, "at also code column in");
    return meets(entry, "kind", string_at(finding, "kind")) &&
           meets(entry, "kernel", string_at(finding, "kernel")) &&
           meets(entry, "says", string_at(finding, "message")) &&
           meets(entry, "cause", string_at(finding, "key")) &&
           (!names_a_place || covers_places(entry, json_object_get(finding, "source")) ||
            covers_places(entry, json_object_get(finding, "host")));
}

bool suppress(json_t *suppressions, const json_t *finding)
{
    bool is_covered = false;
    if (flag_at(finding, "is_unsuppressible"))
        return false;
    EACH_ITEM (entry, suppressions)
        if (covers(entry, finding))
            is_covered = set_flag(entry, "is_used") == 0;
    return is_covered;
}

json_t *unused_suppressions(const json_t *suppressions)
{
    json_t *unused = json_array();
    EACH_ITEM (entry, suppressions)
        if (!json_object_get(entry, "is_used"))
            json_array_append_new(unused, json_pack("{ss sI ss}", "file", string_at(entry, "file"),
                                                    "line", integer_at(entry, "line"), "text",
                                                    string_at(entry, "text")));
    return unused;
}

/* A control character becomes a wildcard, so that the file is safe to print; so does a no-break
 * space, which would be read back as a plain one. Gives the bytes taken. */
static int add_literal(struct text *out, const char *at)
{
    const int hidden = starts_with(at, NO_BREAK_SPACE) ? 2 : control_length(at);
    if (hidden)
        text_add(out, "*");
    else
        text_format(out, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    return hidden ? hidden : 1;
}

void add_shape(struct text *out, const char *message)
{
    for (const char *at = message; *at;) {
        const bool is_in_a_name = at > message && (isalpha((unsigned char)at[-1]) || at[-1] == '_');
        if (isdigit((unsigned char)*at) && !is_in_a_name) {
            at += strspn(at, "0123456789.xabcdef");
            text_add(out, "*");
        } else {
            at += add_literal(out, at);
        }
    }
}

static void add_condition(struct text *line, const char *key, const char *literal,
                          json_int_t number)
{
    SCOPED struct text pattern = {0};
    while (*literal)
        literal += add_literal(&pattern, literal);
    if (number > 0)
        text_format(&pattern, ":%lld", number);
    text_add(line, key);
    add_word(line, text_string(&pattern));
}

/* The part of a path that is the same in another checkout. */
static const char *stable_part(const char *file)
{
    while (starts_with(file, "../") || starts_with(file, "./"))
        file = strchr(file, '/') + 1;
    return os_is_absolute(file) ? os_file_name(file) : file;
}

static void add_place(struct text *line, const char *key, const json_t *place)
{
    if (*string_at(place, "file"))
        add_condition(line, key, stable_part(string_at(place, "file")), integer_at(place, "line"));
}

/* The code outlasts a change of indentation, so the column is given only where that is not enough.
 */
static void add_place_in_kernel(struct text *line, const json_t *place)
{
    const char *code = string_at(place, "marked");
    add_place(line, " at=", place);
    if (*code)
        add_condition(line, " code=", code, 0);
    if (integer_at(place, "column") > 0 &&
        (strstr(string_at(place, "before"), code) || strstr(string_at(place, "after"), code)))
        text_format(line, " column=%lld", integer_at(place, "column"));
}

/* The innermost line may be in a helper that many calls share, so its caller is named too. */
static void add_place_in_host(struct text *line, const json_t *frames)
{
    size_t count = 0;
    EACH_ITEM (frame, frames)
        if (has_own_line(frame) && count < 2)
            add_place(line, count++ ? " also=" : " at=", frame);
    EACH_ITEM (frame, frames)
        if (has_own_function(frame) && !count++)
            add_condition(line, " in=", string_at(frame, "function"), 0);
}

/* The words for a kernel's fault change with the data, and those of advice with the times. Either
 * side of a race may come first. */
static void add_entry(struct text *line, const json_t *finding)
{
    const char *kind = string_at(finding, "kind"), *key = string_at(finding, "key");
    const json_t *in_kernel = item_at(finding, "source", 0);
    add_condition(line, "", kind, 0);
    if (*string_at(finding, "kernel"))
        add_condition(line, " kernel=", string_at(finding, "kernel"), 0);
    if (in_kernel)
        add_place_in_kernel(line, in_kernel);
    else
        add_place_in_host(line, json_object_get(finding, "host"));
    if (strcmp(kind, "data-race") == 0 && in_kernel) {
        add_place(line, " also=", item_at(finding, "source", 1));
    } else if (strcmp(kind, "performance") == 0 || (in_kernel && *string_at(finding, "verb"))) {
        if (*key)
            add_condition(line, " cause=", key, 0);
    } else {
        SCOPED struct text shape = {0};
        add_shape(&shape, string_at(finding, "message"));
        text_add(line, " says=");
        add_word(line, text_string(&shape));
    }
}

void add_new_suppressions(struct text *out, const struct report *report)
{
    json_auto_t *lines = json_object();
    EACH_ITEM (item, report->suppressions)
        if (json_object_get(item, "is_used"))
            set_flag(lines, string_at(item, "text"));
    json_t *const lists[] = {report->suppressions ? NULL : report->suppressed, report->findings};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        EACH_MEMBER (key, item, lists[i]) {
            SCOPED struct text line = {0};
            add_entry(&line, item);
            if (strcmp(string_at(item, "kind"), "unchecked") != 0)
                set_flag(lines, text_string(&line));
        }
    }
    text_add(out, "# Known findings, for clsan --suppressions=FILE:\n# " FORM "\n");
    EACH_MEMBER (key, item, lines)
        text_format(out, "%s\n", key);
}
