#include "debug/sources.h"

#include "base/options.h"
#include "capture/capture.h"
#include "capture/directives.h"
#include "capture/scanner.h"

struct run_of_lines {
    char *file;
    int64_t first;
    size_t index, count; /* among the lines of all sources */
};

static const char *const standard_macros[][2] = {{"true", "1"},
                                                 {"false", "0"},
                                                 {"NULL", "0"},
                                                 {"INT_MAX", "2147483647"},
                                                 {"INT_MIN", "(-2147483647 - 1)"},
                                                 {"UINT_MAX", "0xffffffff"},
                                                 {"FLT_MAX", "0x1.fffffep127f"},
                                                 {"FLT_MIN", "0x1p-126f"},
                                                 {"FLT_EPSILON", "0x1p-23f"},
                                                 {"INFINITY", "(1.0f / 0.0f)"},
                                                 {"NAN", "as_float(0x7fc00000)"},
                                                 {"M_PI", "0x1.921fb54442d18p1"},
                                                 {"M_PI_F", "0x1.921fb6p1f"}};

/* Takes the body. */
static void define(json_t *macros, const char *name, json_t *body)
{
    const json_t *earlier = json_object_get(macros, name);
    if (earlier && !json_equal(earlier, body)) {
        json_decref(body);
        body = json_null();
    }
    json_object_set_new(macros, name, body);
}

static void read_definition(const struct directives *at, json_t *defined, json_t *undefined)
{
    const bool is_definition = starts_with(at->word, "define");
    struct scanner in = {.at = at->word, .end = at->whole.bytes + at->whole.length};
    if (!is_definition && !starts_with(at->word, "undef"))
        return;
    scan_token(&in);
    skip_blanks(&in);
    const char *start = in.at;
    if (in.at == in.end || scan_token(&in) != TOKEN_WORD)
        return;
    SCOPED struct text name = text_new("%.*s", (int)(in.at - start), start);
    if (is_definition)
        define(defined, text_string(&name),
               scanner_sees(&in, "(") ? json_false()
                                      : json_text((struct span){in.at, (size_t)(in.end - in.at)}));
    else
        set_flag(undefined, text_string(&name));
}

/* Unless the source undefines an option's macro, its own definition is behind an #ifndef. */
static void read_options(const char *options, json_t *defined, const json_t *undefined)
{
    SCOPED struct text words = {0};
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);) {
        if (!starts_with(word.bytes, "-D"))
            continue;
        SCOPED struct text copy = text_new("%s", word.bytes + 2);
        char *body = copy.bytes;
        for (char *quote = body; quote && (quote = strchr(quote, '"'));)
            *quote = ' ';
        const char *name = split_off(&body, "=");
        if (!json_object_get(undefined, name))
            json_object_del(defined, name);
        define(defined, name, json_textf("%s", body ? body : "1"));
    }
}

static void add_run(struct sources *sources, const struct text *file, long first, const char *start,
                    const char *end)
{
    struct run_of_lines *run = text_grow(&sources->runs, sizeof *run);
    const size_t index = sources->lines.length / sizeof start;
    for (; start < end && *start; start = next_line(start))
        text_add_bytes(&sources->lines, (const void *)&start, sizeof start);
    if (run)
        *run = (struct run_of_lines){strdup(text_string(file)), first, index,
                                     sources->lines.length / sizeof start - index};
}

static void read_unit(struct sources *sources, struct span source, const char *options)
{
    json_auto_t *defined = json_object(), *undefined = json_object();
    SCOPED struct text file = text_new("<source>");
    const char *start = without_byte_order_mark(source).bytes;
    long first = 1;
    sources->has_global_fence |= strstr(start, "CLK_GLOBAL_MEM_FENCE") != NULL;
    for (struct directives at = {.rest = source}; next_directive(&at);) {
        SCOPED struct text next_file = text_new("%s", text_string(&file));
        const long line = read_line_directive(&at, &next_file, NULL);
        read_definition(&at, defined, undefined);
        if (line < 0)
            continue;
        add_run(sources, &file, first, start, at.whole.bytes);
        text_free(&file);
        text_add(&file, text_string(&next_file));
        first = line;
        start = next_line(at.rest.bytes);
    }
    add_run(sources, &file, first, start, source.bytes + source.length);
    read_options(options, defined, undefined);
    EACH_MEMBER (name, body, defined)
        define(sources->macros, name, json_incref(body));
}

void sources_read(struct sources *sources, const char *folder, const json_t *capture)
{
    *sources = (struct sources){.macros = json_object()};
    EACH_AT (unit, capture, "units") {
        SCOPED struct text source = {0};
        capture_read_file(folder, json_object_get(unit, "source"), &source);
        fields_add(&sources->texts, span_of(&source));
    }
    struct span texts = span_of(&sources->texts);
    EACH_AT (unit, capture, "units")
        read_unit(sources, fields_next(&texts), string_at(unit, "options"));
    for (size_t i = 0; i < COUNT_OF(standard_macros); i++)
        if (!json_object_get(sources->macros, standard_macros[i][0]))
            define(sources->macros, standard_macros[i][0], json_string(standard_macros[i][1]));
}

void sources_free(struct sources *sources)
{
    EACH_IN (struct run_of_lines, run, sources->runs)
        free(run->file);
    text_free(&sources->runs);
    text_free(&sources->lines);
    text_free(&sources->texts);
    json_decref(sources->macros);
}

/* Where a capture has pasted a file in, the line of its #include is missing, and reads as empty. */
bool add_source_line(struct text *out, const struct sources *sources, const char *file,
                     uint32_t line)
{
    bool goes_further = false;
    EACH_IN (const struct run_of_lines, run, sources->runs) {
        if (!run->file || strcmp(run->file, file) != 0)
            continue;
        goes_further |= run->first > line;
        if (run->first <= line && (size_t)(line - run->first) < run->count) {
            const char *at = ((const char *const *)
                                  sources->lines.bytes)[run->index + (size_t)(line - run->first)];
            text_add_bytes(out, at, strcspn(at, "\r\n"));
            return true;
        }
    }
    return goes_further;
}
