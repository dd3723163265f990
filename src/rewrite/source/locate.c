#include "rewrite/source/locate.h"

#include "protocol/rewriting.h"
#include "rewrite/source/macros.h"

enum { CONTEXT_BYTES = 100, CLIPPED_BYTES = 40, MATCHING_STEPS = 1 << 22 };

struct run {
    const struct token *first, *last;
};

/* For each token of one preprocessed line, the written tokens that it came from. */
struct alignment {
    struct run line;
    struct run *sources; /* NULL if the line was not found */
    struct span text;
};

struct written_line {
    const struct token *first;
    struct span text;
};

static void **line_slot(struct unit *unit, const char *file, int line)
{
    const char *key = arena_format("%d:%s", line, file);
    return slot_named(&unit->written, key);
}

static const char *shown_file(const struct unit *unit, const char *file)
{
    if (strcmp(file, MAIN_FILE) == 0) {
        file = field_at(field_at(unit->stored, UNIT_ORDER), ORDER_NAME).bytes;
        return *file ? file : "<source>";
    }
    if (starts_with(file, HEADERS_FOLDER))
        return file + strlen(HEADERS_FOLDER);
    while (starts_with(file, "./"))
        file += 2;
    return file;
}

/* Indexes a file's lines under the names and numbers that its #line directives give them. */
static void index_file(struct unit *unit, const char *name, struct span text)
{
    const struct tokens tokens = tokenize(text);
    struct marker marker = {.file = name};
    int shift = 0;
    for (const struct token *token = tokens.at; token->kind != TOKEN_END; token++) {
        if (read_marker(token, &marker))
            shift = marker.line - (token->line + 1);
        else if (token->kind == TOKEN_DIRECTIVE)
            note_definition(unit, token, shown_file(unit, marker.file), token->line + shift);
        else if (token == tokens.at || token[-1].line != token->line)
            *line_slot(unit, marker.file, token->line + shift) =
                NEW_WITH(struct written_line, token, text);
    }
}

static const struct written_line *written_line(struct unit *unit, struct marker from)
{
    if (!unit->written.entries) {
        index_file(unit, MAIN_FILE, field_at(field_at(unit->stored, UNIT_ORDER), ORDER_SOURCE));
        struct span files = field_at(unit->stored, UNIT_FILES);
        for (struct span name; fields_take(&files, &name);)
            index_file(unit, name.bytes, fields_next(&files));
    }
    return *line_slot(unit, from.file, from.line);
}

/* The last token of the macro's use that starts at `name`. */
static const struct token *end_of_use(const struct token *name)
{
    if (!token_is(name + 1, "("))
        return name;
    const struct token *last = name + 2;
    while (last->kind != TOKEN_END && last->depth > name->depth)
        last++;
    return last->kind == TOKEN_END ? last - 1 : last;
}

/* Matches as a shell matches a pattern. The wildcards are the written words that are not in the
 * preprocessed line, which must be macros; each takes a run of tokens with balanced brackets. */
static struct run *match(const struct token *line, int count, const struct token *written)
{
    struct map present = {0};
    for (int i = 0; i < count; i++)
        *map_slot(&present, line[i].bytes, line[i].length) = &present;
    struct run *sources = arena_array((size_t)count, sizeof *sources), use = {0};
    int use_start = 0, use_end = 0;
    for (int at = 0, steps = 0; at < count; steps++) {
        if (starts_with(line[at].bytes, OURS)) {
            sources[at++] = (struct run){written, written};
        } else if (written->kind == TOKEN_WORD &&
                   !map_get(&present, written->bytes, written->length)) {
            use = (struct run){written, end_of_use(written)};
            use_start = use_end = at;
            written = use.last + 1;
        } else if (tokens_equal(&line[at], written)) {
            sources[at++] = (struct run){written, written};
            written++;
        } else if (use.first && steps < MATCHING_STEPS) {
            do
                sources[use_end++] = use;
            while (use_end < count && (line[use_end].depth > line[use_start].depth ||
                                       token_in(&line[use_end], ") ] }")));
            at = use_end;
            written = use.last + 1;
        } else {
            return NULL;
        }
    }
    return sources;
}

static const struct alignment *align_line(struct unit *unit, const struct token *token)
{
    static struct alignment last;
    if (last.line.first && token >= last.line.first && token <= last.line.last)
        return &last;
    const struct token *start = token, *end = token;
    while (start > unit->tokens.at && start[-1].line == token->line)
        start--;
    while (end->kind != TOKEN_END && end->line == token->line)
        end++;
    const struct written_line *written = written_line(unit, unit->lines[token->line]);
    last = (struct alignment){.line = {start, end - 1}};
    if (written) {
        last.sources = match(start, (int)(end - start), written->first);
        last.text = written->text;
    }
    return &last;
}

/* Narrows a macro's use to the one place in its arguments that reads as `wanted`, if there is. */
static struct run within_arguments(struct run use, struct run wanted)
{
    const long length = wanted.last - wanted.first;
    struct run found = use;
    int matches = 0;
    for (const struct token *start = use.first; use.last - start >= length; start++) {
        long same = 0;
        while (same <= length && tokens_equal(start + same, wanted.first + same))
            same++;
        if (same > length && matches++ == 0)
            found = (struct run){start, start + length};
    }
    return matches == 1 ? found : use;
}

static bool ends_line(char character)
{
    return character == '\n' || character == '\r';
}

struct position {
    const char *text, *line, *at;
    int column;
};

/* Counts from the position before where it can: a generated line may be a megabyte long. */
static struct position position_of(struct span text, const char *at)
{
    static struct position last;
    const char *top = without_byte_order_mark(text).bytes;
    const bool follows = last.text == text.bytes && at >= last.line;
    struct position found = {text.bytes, at, at, 1};
    while (follows && last.at > at)
        last.column -= (*--last.at & 0xc0) != 0x80;
    for (; found.line > top && !ends_line(found.line[-1]); found.line--) {
        if (follows && found.line == last.at) {
            found.column += last.column - 1;
            found.line = last.line;
            break;
        }
        found.column += (found.line[-1] & 0xc0) != 0x80;
    }
    return last = found;
}

static void add_excerpt(struct span text, struct run run, struct source_place *place)
{
    const char *first = run.first->bytes, *last = run.last->bytes + run.last->length;
    const struct position position = position_of(text, first);
    const char *start = position.line, *end = first, *stop = text.bytes + text.length;
    while (end < stop && !ends_line(*end) && end - first < 3L * CONTEXT_BYTES)
        end++;
    last = last > end || last < first ? end : last;
    last = last - first > CONTEXT_BYTES ? first + CONTEXT_BYTES : last;
    const bool clip_start = first - start > CONTEXT_BYTES, clip_end = end - last > CONTEXT_BYTES;
    start = clip_start ? first - CLIPPED_BYTES : start;
    end = clip_end ? last + CLIPPED_BYTES : end;
    place->column = (uint32_t)position.column;
    place->before = arena_format("%s%.*s", clip_start ? "..." : "", (int)(first - start), start);
    place->marked = arena_string(first, (size_t)(last - first));
    place->after = arena_format("%.*s%s", (int)(end - last), last, clip_end ? "..." : "");
}

static const char *file_of_token(const struct unit *unit, int token)
{
    return shown_file(unit, unit->lines[unit->tokens.at[token].line].file);
}

const char *line_of(const struct unit *unit, int token)
{
    return arena_format("%s:%d", file_of_token(unit, token),
                        unit->lines[unit->tokens.at[token].line].line);
}

struct source_place locate(struct unit *unit, int first, int last)
{
    struct run run = {&unit->tokens.at[first], &unit->tokens.at[last]};
    while (run.last->line != run.first->line)
        run.last--;
    const struct alignment *alignment = align_line(unit, run.first);
    struct span text = {unit->text, unit->length};
    int line = unit->lines[run.first->line].line;
    const char *macros = "";
    if (alignment->sources) {
        const struct run from = alignment->sources[run.first - alignment->line.first];
        const struct run to = alignment->sources[run.last - alignment->line.first];
        const struct run wanted = run;
        run = from.first == to.first ? within_arguments(from, run)
                                     : (struct run){from.first, to.last};
        if (from.first == to.first && run.first == from.first &&
            !tokens_equal(from.first, wanted.first))
            macros = macros_behind(unit, from.first, wanted.first, wanted.last);
        line += run.first->line - alignment->sources[0].first->line;
        text = alignment->text;
    }
    struct source_place place = {
        .file = file_of_token(unit, first), .macros = macros, .line = (uint32_t)line};
    add_excerpt(text, run, &place);
    return place;
}
