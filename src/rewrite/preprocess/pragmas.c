/* Obeys the pragmas that are for the preprocessor, and passes the others on. */
#include "rewrite/preprocess/state.h"

/* `words` are those of `push_macro("NAME")` or `pop_macro("NAME")`. */
static void push_or_pop(struct preprocessor *pp, struct pp_tokens words)
{
    if (words.count < 4 || !is_string(&words.at[2]))
        fail_at(pp, words.at, "pragma %.*s requires a parenthesized string", SPELLING(words.at));
    const struct pp_token name = {words.at[2].bytes + 1, .length = words.at[2].length - 2};
    void **slot = map_slot(&pp->pushed, name.bytes, name.length);
    struct list *stack = *slot = *slot ? *slot : NEW(struct list);
    if (pp_is(words.at, "push_macro"))
        list_add(stack, macro_named(pp, &name));
    else if (stack->count)
        *macro_slot(pp, &name) = stack->items[--stack->count];
}

/* For a pragma whose macros a compiler expands, from the word at `first` on. The twin has none. */
static void put_expanded(struct preprocessor *pp, const struct pp_token *start,
                         struct pp_tokens words, int first)
{
    for (int i = 0; i < first; i++)
        words.at[i].is_painted = true;
    const struct pp_tokens expanded = expand_all(pp, words);
    put_pragma(&pp->out, start->line, expanded);
    free(expanded.at);
}

void obey_pragma(struct preprocessor *pp, const struct pp_token *start, struct lexer *lexer)
{
    struct pp_tokens words = rest_of_line(lexer);
    const struct pp_token *word = words.at, *second = pp_in(word, "GCC clang") ? word + 1 : NULL;
    words.count--;
    if (pp_is(word, "once")) {
        pp->file->header->is_once = true;
    } else if (pp_in(word, "push_macro pop_macro")) {
        push_or_pop(pp, words);
    } else if (second && pp_is(second, "error")) {
        fail_at(pp, second, "%.*s", SPELLING(second + 1 + pp_is(second + 1, "(")));
    } else if (pp_in(word, "message pack")) {
        put_expanded(pp, start, words, 1);
    } else if (second && pp_in(second, "warning loop fp")) {
        put_expanded(pp, start, words, 2);
    } else if (!pp_in(word, "mark region endregion") &&
               !(second && pp_in(second, "poison system_header dependency"))) {
        put_pragma(&pp->out, start->line, words);
    }
    free(words.at);
}

void obey_pragma_operator(struct preprocessor *pp, const struct pp_token *word)
{
    const struct pp_token open = next_expanded(pp);
    struct pp_token string = next_expanded(pp);
    const struct pp_token close = next_expanded(pp);
    string.length -= *string.bytes == 'L';
    string.bytes += *string.bytes == 'L';
    if (!pp_is(&open, "(") || !is_string(&string) || !pp_is(&close, ")"))
        fail_at(pp, word, "_Pragma takes a parenthesized string literal");
    SCOPED struct text text = {0};
    for (const char *at = string.bytes + 1; at < string.bytes + string.length - 1; at++) {
        at += *at == '\\' && (at[1] == '\\' || at[1] == '"');
        text_add_bytes(&text, at, 1);
    }
    struct lexer lexer = lexer_for(span_of(&text));
    lexer.shift = word->line - 1;
    obey_pragma(pp, word, &lexer);
}
