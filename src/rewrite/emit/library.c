#include "rewrite/emit/library.h"

#include "rewrite/source/tokens.h"

/* One branch of a conditional. */
struct branch {
    const struct branch *outer;
    const char *opening; /* the directives that lead into it, from the outermost on */
    const char *closing;
    const char *pragmas;
};

struct definition {
    struct branch branch;
    const struct token *first, *last;
};

struct printing {
    const struct library *library;
    struct map done;
    const struct branch *open;
    struct text *out;
};

static const struct branch no_branch = {NULL, "", "", ""};

static bool is_ours(const char *name)
{
    return starts_with(name, "__clsan_") || starts_with(name, "__CLSAN_");
}

static void define(struct library *library, const struct token *name, const struct branch *branch,
                   const struct token *first, const struct token *last)
{
    void **slot = map_slot(&library->definitions, name->bytes, name->length);
    list_add(*slot = *slot ? *slot : NEW(struct list),
             NEW_WITH(struct definition, *branch, first, last));
}

/* Gives the branch that holds after it. */
static const struct branch *read_directive(struct library *library, const struct branch *branch,
                                           const struct token *token)
{
    const struct token *word = directive_tokens(token).at;
    const char *line = token_string(token);
    struct branch *next = COPY_OF(*branch);
    if (token_is(word, "define"))
        define(library, word + 1, branch, token, token);
    else if (token_is(word, "endif"))
        return branch->outer;
    else if (token_in(word, "if ifdef ifndef"))
        *next = (struct branch){branch, arena_format("%s%s\n", branch->opening, line),
                                arena_format("#endif\n%s", branch->closing), branch->pragmas};
    else if (token_in(word, "else elif") && branch->outer)
        *next = (struct branch){branch->outer, arena_format("%s%s\n", branch->opening, line),
                                branch->closing, branch->outer->pragmas};
    else if (token_is(word + 1, "OPENCL") && branch->outer)
        next->pragmas = arena_format("%s%s\n", branch->pragmas, line);
    else if (token_is(word + 1, "OPENCL"))
        list_add(&library->pragmas, line);
    return next;
}

/* Gives its last token. Its name is the last of ours before its parameters, members
 * or dimensions. */
static int read_definition(struct library *library, const struct branch *branch,
                           struct tokens tokens, int first)
{
    const struct token *at = tokens.at;
    int name = first, last = first;
    if (is_ours(at[first].bytes) && token_is(&at[first + 1], "(")) {
        name = first + 2;
        last = closing_bracket(tokens, first + 1);
    } else {
        while (name < tokens.count &&
               !(is_ours(at[name].bytes) && token_in(&at[name + 1], "( { [ ;")))
            name++;
        while (last < tokens.count && (at[last].depth || !token_in(&at[last], "} ;")))
            last++;
        last += last < tokens.count && token_is(&at[last + 1], ";");
    }
    define(library, &at[name], branch, &at[first], &at[last]);
    return last;
}

void library_add(struct library *library, struct span code)
{
    const struct tokens tokens = tokenize(code);
    const struct branch *branch = &no_branch;
    for (int i = 0; i < tokens.count; i++) {
        if (tokens.at[i].kind == TOKEN_DIRECTIVE)
            branch = read_directive(library, branch, &tokens.at[i]);
        else
            i = read_definition(library, branch, tokens, i);
    }
}

/* Without its comments and its indentation. */
static const char *text_of(const struct definition *definition)
{
    struct text text = {0};
    const bool is_directive = definition->first->kind == TOKEN_DIRECTIVE;
    const struct tokens words =
        is_directive ? directive_tokens(definition->first) : (struct tokens){0};
    const struct token *first = is_directive ? words.at : definition->first;
    const struct token *last = is_directive ? words.at + words.count - 1 : definition->last;
    text_add(&text, is_directive ? "#" : "");
    for (const struct token *token = first; token <= last; token++) {
        if (token > first && token[-1].bytes + token[-1].length != token->bytes)
            text_add(&text, token[-1].line == token->line || is_directive ? " " : "\n");
        text_add_bytes(&text, token->bytes, token->length);
    }
    return arena_keep(&text).bytes;
}

static void enter(struct printing *printing, const struct branch *branch)
{
    const struct branch *open = printing->open;
    if (strcmp(open->opening, branch->opening) != 0 || strcmp(open->pragmas, branch->pragmas) != 0)
        text_format(printing->out, "%s%s%s", open->closing, branch->opening, branch->pragmas);
    printing->open = branch;
}

static void print_named_in(struct printing *printing, const char *text);

static void print_name(struct printing *printing, const char *name, size_t length)
{
    const struct list *definitions = map_get(&printing->library->definitions, name, length);
    if (!definitions || map_get(&printing->done, name, length))
        return;
    *map_slot(&printing->done, name, length) = printing;
    LIST_EACH (const struct definition, definition, *definitions) {
        const char *text = text_of(definition);
        print_named_in(printing, definition->branch.opening);
        print_named_in(printing, text);
        enter(printing, &definition->branch);
        text_format(printing->out, "%s\n", text);
    }
}

static void print_named_in(struct printing *printing, const char *text)
{
    for (const char *end; (text = strstr(text, "__")); text = end) {
        for (end = text; isalnum((unsigned char)*end) || *end == '_';)
            end++;
        if (is_ours(text))
            print_name(printing, text, (size_t)(end - text));
    }
}

void print_needed(const struct library *library, struct span user, struct text *out)
{
    struct printing printing = {.library = library, .open = &no_branch, .out = out};
    LIST_EACH (const char, pragma, library->pragmas)
        text_format(out, "%s\n", pragma);
    print_named_in(&printing, user.bytes);
    enter(&printing, &no_branch);
}
