#include "report/suppressions.h"

#include "base/files.h"
#include "os/strings.h"
#include "report/pages.h"
#include "report/print.h"
#include "report/words.h"

enum { LARGEST_FILE_MIB = 16, LONGEST_QUOTED = 60 };

#define NO_BREAK_SPACE "\xc2\xa0"
#define FORM "an entry is KIND [kernel=NAME] [at=FILE[:LINE]] [says=TEXT]"

static bool names_a_kind(const char *pattern)
{
    EACH_EMBEDDED (page, kind_pages)
        if (os_wildcards_match(pattern, page->name))
            return true;
    return false;
}

/* Sets "at" to the file alone, and "at_line". A column after the line, as findings print it, is
 * passed over. */
static bool take_place(json_t *entry, const char *value)
{
    int length = (int)strlen(value);
    for (int numbers = 0; numbers < 2; numbers++) {
        int start = length;
        while (start > 0 && isdigit((unsigned char)value[start - 1]))
            start--;
        if (start == length || !start || value[start - 1] != ':')
            break;
        set_integer(entry, "at_line", strtoll(value + start, NULL, 10));
        length = start - 1;
    }
    const int skipped = starts_with(value, "./") ? 2 : 0;
    json_object_set_new(entry, "at", json_textf("%.*s", length - skipped, value + skipped));
    return length > skipped && value[length - 1] != ':' &&
           (!json_object_get(entry, "at_line") || integer_at(entry, "at_line"));
}

static void take_condition(json_t *entry, const char *word, struct text *problem)
{
    SCOPED struct text key = {0};
    const char *value = word + strcspn(word, "=");
    text_add_bytes(&key, word, (size_t)(value - word));
    if (!*value++ || !*text_string(&key) || !word_in(key.bytes, "kernel at says"))
        text_format(problem, "`%.*s` is no condition; " FORM, LONGEST_QUOTED, word);
    else if (!*value)
        text_format(problem, "`%s` has no value", word);
    else if (json_object_get(entry, key.bytes))
        text_format(problem, "`%s=` is given twice; write an entry for each", key.bytes);
    else if (strcmp(key.bytes, "at") != 0)
        json_object_set_new(entry, key.bytes, json_textf("%s", value));
    else if (!take_place(entry, value))
        text_format(problem, "`%.*s` is not at=FILE or at=FILE:LINE", LONGEST_QUOTED, word);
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

/* A pattern may leave out the folders in front, which differ from one checkout to the next. */
static bool is_at(const json_t *entry, const json_t *places)
{
    EACH_ITEM (place, places) {
        if (integer_at(entry, "at_line") &&
            integer_at(entry, "at_line") != integer_at(place, "line"))
            continue;
        for (const char *file = string_at(place, "file"); *file;
             file += strcspn(file, "/"), file += *file == '/')
            if (os_wildcards_match(string_at(entry, "at"), file))
                return true;
    }
    return false;
}

static bool covers(const json_t *entry, const json_t *finding)
{
    static const char *const compared[][2] = {
        {"kind", "kind"}, {"kernel", "kernel"}, {"says", "message"}};
    for (size_t i = 0; i < COUNT_OF(compared); i++)
        if (json_object_get(entry, compared[i][0]) &&
            !os_wildcards_match(string_at(entry, compared[i][0]),
                                string_at(finding, compared[i][1])))
            return false;
    return !json_object_get(entry, "at") || is_at(entry, json_object_get(finding, "source")) ||
           is_at(entry, json_object_get(finding, "host"));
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

/* A line of the host's may be in a helper that many calls share, so the message narrows it. The
 * words of advice change with its times. */
static void add_entry(struct text *line, const json_t *finding)
{
    const json_t *in_kernel = item_at(finding, "source", 0);
    const json_t *place = in_kernel ? in_kernel : own_frame(json_object_get(finding, "host"));
    add_condition(line, "", string_at(finding, "kind"), 0);
    if (*string_at(finding, "kernel"))
        add_condition(line, " kernel=", string_at(finding, "kernel"), 0);
    if (*string_at(place, "file"))
        add_condition(line, " at=", stable_part(string_at(place, "file")),
                      integer_at(place, "line"));
    if (!in_kernel && strcmp(string_at(finding, "kind"), "performance") != 0) {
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
