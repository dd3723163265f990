/* Finds and enters the file that an #include names. */
#include "base/files.h"
#include "protocol/rewriting.h"
#include "rewrite/preprocess/preprocess.h"
#include "rewrite/preprocess/state.h"

enum { MOST_DEPTH = 200 };

/* Absolute, and with no "." or "..": a file that was given has no folders to resolve those in. */
static const char *plain_path(const struct preprocessor *pp, const char *path)
{
    char *rest = arena_format("%s/%s", os_is_absolute(path) ? "" : pp->folder, path);
    os_use_slashes(rest);
    char *plain = arena_array(strlen(rest) + 1, 1), *end = plain;
    for (const char *part; (part = split_off(&rest, "/"));) {
        if (strcmp(part, "..") == 0)
            *(end = end > plain ? strrchr(plain, '/') : end) = '\0';
        else if (*part && strcmp(part, ".") != 0)
            end += sprintf(end, "/%s", part);
    }
    return plain;
}

static struct header *new_header(struct span text)
{
    return NEW_WITH(struct header, text, .start = lexer_for(text));
}

void give_file(struct preprocessor *pp, const char *path, struct span text)
{
    const char *key = plain_path(pp, path);
    *slot_named(&pp->given, key) = new_header(text);
}

void add_folder(struct preprocessor *pp, const char *path)
{
    char *real OS_FREED = os_real_path(path);
    const char *key = real ? real : plain_path(pp, path);
    if (!map_has(&pp->searched, key))
        list_add(&pp->folders, path);
    *slot_named(&pp->searched, key) = pp;
}

/* The same for each name of a file; NULL if there is none. */
static struct header *header_at(struct preprocessor *pp, const char *path)
{
    const char *key = plain_path(pp, path);
    struct header *given = map_has(&pp->given, key);
    struct os_status status;
    if (!os_path_status(path, &status) || !status.is_regular)
        return given;
    const uint64_t identity[] = {status.volume, status.number};
    void **slot = map_slot(&pp->headers, identity, sizeof identity);
    SCOPED struct text text = {0};
    if (*slot)
        return *slot;
    if (given)
        return *slot = given;
    if (read_file(path, SOURCE_LIMIT, &text))
        return *slot = new_header(arena_keep(&text));
    if (errno == EFBIG)
        check_length(SIZE_MAX);
    return NULL;
}

static struct text lookups;

struct span files_looked_for(void)
{
    return span_of(&lookups);
}

static void note_lookup(struct preprocessor *pp, const char *path, const struct header *header)
{
    void **noted = slot_named(&pp->looked_for, path);
    if (*noted)
        return;
    *noted = pp;
    const bool is_on_disk = header && os_path_is(path, OS_EXISTS);
    const uint64_t sum = is_on_disk ? checksum_of_header(header->text) : 0;
    fields_add_string(&lookups,
                      os_is_absolute(path) ? path : arena_format("%s/%s", pp->folder, path));
    fields_add(&lookups, (struct span){(const char *)&sum, sizeof sum});
}

static bool is_in(struct preprocessor *pp, const char *folder, const char *name,
                  struct inclusion *found)
{
    char *path = arena_format("%s%s%s", folder, *os_file_name(folder) ? "/" : "", name);
    os_use_slashes(path);
    found->path = found->name = path;
    found->header = header_at(pp, path);
    note_lookup(pp, path, found->header);
    return found->header;
}

/* `spelt` has its quotes or its angle brackets. */
static bool search(struct preprocessor *pp, const char *spelt, bool is_next,
                   struct inclusion *found)
{
    const char *name = arena_string(spelt + 1, strlen(spelt) - 2), *own = pp->file->path;
    size_t next = is_next ? pp->file->next_folder : 0;
    if (os_is_absolute(name))
        return is_in(pp, "", name, found);
    if (*spelt == '"' && !next &&
        is_in(pp, arena_string(own, (size_t)(os_file_name(own) - own)), name, found))
        return true;
    while (next < pp->folders.count) {
        found->next_folder = next + 1;
        if (is_in(pp, pp->folders.items[next++], name, found))
            return true;
    }
    return false;
}

/* Reads "name" or <name>, which macros may give. `first` gets the token that it starts with. */
static const char *read_file_name(struct preprocessor *pp, struct pp_token *first)
{
    struct pp_token token = *first = next_expanded(pp);
    struct text spelt = text_new("%.*s", SPELLING(first));
    while (pp_is(first, "<") && !pp_is(&token, ">") && token.kind != TOKEN_END) {
        token = next_expanded(pp);
        text_format(&spelt, "%s%.*s", token.after_space ? " " : "", SPELLING(&token));
    }
    const char *name = arena_keep(&spelt).bytes;
    if (!is_string(first) && !(*name == '<' && pp_is(&token, ">")))
        fail_at(pp, first, "expected \"FILENAME\" or <FILENAME>");
    return name;
}

/* A name that is written out is no tokens: it may hold a macro's name, or end in a backslash. */
static const char *read_operand(struct preprocessor *pp, struct pp_token *first)
{
    struct lexer *lexer = &pp->file->lexer, ahead = *lexer;
    *first = lex_in_line(&ahead);
    const char *start = first->bytes, close = *start == '<' ? '>' : '"';
    const size_t length = *start ? 1 + strcspn(start + 1, (char[]){close, '\n', '\r', '\0'}) : 0;
    if ((*start == '<' || *start == '"') && start[length] == close) {
        *lexer = ahead;
        lexer->in.at = start + length + 1;
        return arena_string(start, length + 1);
    }
    const struct pp_tokens line = rest_of_line(lexer);
    begin_context(pp, line);
    const char *name = read_file_name(pp, first);
    end_context(pp);
    free(line.at);
    return name;
}

void include(struct preprocessor *pp, const struct pp_token *word)
{
    struct pp_token first;
    const char *spelt = read_operand(pp, &first);
    struct inclusion found = {.depth = pp->file->depth + 1, .includer = pp->file};
    if (!search(pp, spelt, pp_is(word, "include_next"), &found))
        fail_at(pp, &first, "'%.*s' file not found", (int)strlen(spelt) - 2, spelt + 1);
    if (found.depth >= MOST_DEPTH)
        fail_at(pp, &first, "#include nested too deeply");
    struct header *header = found.header;
    header->is_once |= pp_is(word, "import");
    if ((header->is_once && header->was_entered) ||
        (header->guard.length && macro_named(pp, &header->guard)))
        return;
    header->was_entered = true;
    void **listed = slot_named(&pp->listed, found.path);
    if (!*listed) {
        fields_add_string(&pp->included, found.path);
        fields_add(&pp->included, header->text);
    }
    *listed = header;
    found.lexer = header->start;
    pp->file = COPY_OF(found);
    put_marker(&pp->out, 1, found.name, " 1");
}

const char *has_include(struct preprocessor *pp, const struct pp_token *name)
{
    struct pp_token token = next_unexpanded(pp);
    const char *spelt = pp_is(&token, "(") ? read_file_name(pp, &token) : NULL;
    token = next_expanded(pp);
    if (!spelt || !pp_is(&token, ")"))
        fail_at(pp, name, "'%.*s' needs a file's name in parentheses", SPELLING(name));
    return search(pp, spelt, pp_is(name, "__has_include_next"), &(struct inclusion){0}) ? "1" : "0";
}
