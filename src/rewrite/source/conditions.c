#include "rewrite/source/conditions.h"

#include "base/fields.h"
#include "rewrite/source/tokens.h"

struct names {
    struct map known;
    struct text list;
};

static void add_name(struct names *names, const struct token *word)
{
    if (word->kind != TOKEN_WORD || starts_with(word->bytes, "__has_") ||
        token_in(word, "defined __LINE__ __FILE__ __COUNTER__ __VA_ARGS__"))
        return;
    void **slot = map_slot(&names->known, word->bytes, word->length);
    if (!*slot)
        fields_add(&names->list, (struct span){word->bytes, word->length});
    *slot = names;
}

/* `word` has a token before it, and two if that is a parenthesis. */
static bool follows_defined(const struct token *word)
{
    return token_is(word - 1 - token_is(word - 1, "("), "defined");
}

/* -Wundef says nothing of a `defined` that a macro expands to. `word` is the macro's name. */
static void add_defined_in_macro(struct names *names, const struct token *word)
{
    for (; word->kind != TOKEN_END; word++)
        if (follows_defined(word + 1))
            add_name(names, word + 1);
}

static void add_tested_names(struct names *names, struct span source)
{
    const struct tokens tokens = tokenize(source);
    for (int i = 0; i < tokens.count; i++) {
        const struct token *word = directive_word(&tokens.at[i], 0);
        if (token_is(word, "define"))
            add_defined_in_macro(names, word + 1);
        else if (token_in(word, "if ifdef ifndef elif elifdef elifndef"))
            while ((++word)->kind != TOKEN_END)
                add_name(names, word);
    }
}

static void add_warned_names(struct names *names, const char *log)
{
    for (const char *end = log; (end = strstr(end, "' is not defined, evaluates to 0")); end++) {
        const char *start = end;
        while (start > log && start[-1] != '\'')
            start--;
        const struct tokens tokens = tokenize((struct span){start, (size_t)(end - start)});
        if (tokens.count == 1)
            add_name(names, tokens.at);
    }
}

struct span assumed_names(const struct dialect *dialect, struct span source, struct span files,
                          const char *log)
{
    struct names names = {0};
    LIST_EACH (const char, name, dialect->probed)
        *slot_named(&names.known, name) = &names;
    LIST_EACH (const char, option, dialect->options)
        if (starts_with(option, "-D"))
            *map_slot(&names.known, option + 2, strcspn(option + 2, "=(")) = &names;
    LIST_EACH (const char, option, dialect->options)
        if (starts_with(option, "-D"))
            add_defined_in_macro(&names, tokenize((struct span){option, strlen(option)}).at);
    add_tested_names(&names, source);
    for (struct span name; fields_take(&files, &name);)
        add_tested_names(&names, fields_next(&files));
    add_warned_names(&names, log);
    return arena_keep(&names.list);
}

static bool tests_value(const char *name, struct span source)
{
    const bool has_name = span_find(source, (struct span){name, strlen(name)});
    const struct tokens tokens = has_name ? tokenize(source) : (struct tokens){0};
    for (int i = 0; i < tokens.count; i++) {
        const struct token *word = directive_word(&tokens.at[i], 0);
        for (const bool tests = token_in(word, "if elif"); tests && (++word)->kind != TOKEN_END;)
            if (token_is(word, name) && !follows_defined(word))
                return true;
    }
    return false;
}

bool is_value_tested(const char *name, struct span source, struct span files)
{
    bool is_tested = tests_value(name, source);
    for (struct span path; !is_tested && fields_take(&files, &path);)
        is_tested = tests_value(name, fields_next(&files));
    return is_tested;
}
