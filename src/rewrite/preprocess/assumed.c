/* Lists the names that conditionals depend on, and that the driver was not asked about. */
#include "rewrite/preprocess/state.h"
#include "rewrite/source/tokens.h"

struct names {
    const struct preprocessor *pp;
    struct map known;
    struct text list;
};

static void add_name(struct names *names, const char *bytes, size_t length)
{
    void **slot = map_slot(&names->known, bytes, length);
    if (!*slot && !map_get(&names->pp->computed, bytes, length))
        fields_add(&names->list, (struct span){bytes, length});
    *slot = names;
}

/* Those of skipped conditionals too, so that one more question to the driver covers them. */
static void add_tested_names(struct names *names, struct span source)
{
    const struct tokens tokens = tokenize(source);
    for (int i = 0; i < tokens.count; i++) {
        const struct token *word = directive_word(&tokens.at[i], 0);
        if (token_in(word, "if ifdef ifndef elif elifdef elifndef"))
            while ((++word)->kind != TOKEN_END)
                if (word->kind == TOKEN_WORD && !token_in(word, "defined __VA_ARGS__"))
                    add_name(names, word->bytes, word->length);
    }
}

struct span assumed_names(const struct preprocessor *pp, struct span source)
{
    struct names names = {.pp = pp};
    LIST_EACH (const char, name, pp->dialect->probed)
        *slot_named(&names.known, name) = &names;
    LIST_EACH (const char, option, pp->dialect->options)
        if (starts_with(option, "-D"))
            *map_slot(&names.known, option + 2, strcspn(option + 2, "=(")) = &names;
    add_tested_names(&names, source);
    for (struct span files = span_of(&pp->included), name; fields_take(&files, &name);)
        add_tested_names(&names, fields_next(&files));
    LIST_EACH (const struct pp_token, name, pp->undefined)
        add_name(&names, name->bytes, name->length);
    return arena_keep(&names.list);
}
