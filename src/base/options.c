#include "base/options.h"

bool option_is_preprocessor(const char *option)
{
    return option[0] == '-' && option[1] && strchr("DUI", option[1]);
}

static const char *take_word(const char *at, struct text *word)
{
    while (isspace((unsigned char)*at))
        at++;
    const char *start = at;
    for (bool quoted = false; *at && (quoted || !isspace((unsigned char)*at)); at++)
        quoted ^= *at == '"';
    text_add_bytes(word, start, (size_t)(at - start));
    return at;
}

void options_split(const char *options, struct text *list)
{
    while (*options) {
        SCOPED struct text word = {0};
        options = take_word(options, &word);
        if (word.length == 2 && option_is_preprocessor(word.bytes))
            options = take_word(options, &word);
        if (word.length)
            fields_add(list, span_of(&word));
    }
}
