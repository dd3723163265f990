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

static const char *take_option(const char *at, struct text *option)
{
    at = take_word(at, option);
    return option->length == 2 && option_is_preprocessor(option->bytes) ? take_word(at, option)
                                                                        : at;
}

void options_split(const char *options, struct text *list)
{
    while (*options) {
        SCOPED struct text word = {0};
        options = take_option(options, &word);
        if (word.length)
            fields_add(list, span_of(&word));
    }
}

static bool is_replaced(const char *option, struct span later)
{
    const size_t length = strcspn(option, "=");
    if (!starts_with(option, "-D") && !starts_with(option, "-cl-std="))
        return false;
    for (struct span other; fields_take(&later, &other);)
        if (strcspn(other.bytes, "=") == length && strncmp(option, other.bytes, length) == 0)
            return true;
    return false;
}

struct text options_joined(const char *given, const char *added)
{
    SCOPED struct text later = {0};
    struct text joined = {0};
    options_split(added, &later);
    for (const char *at = given ? given : "", *start = at; *at; start = at) {
        SCOPED struct text word = {0};
        at = take_option(at, &word);
        if (!is_replaced(text_string(&word), span_of(&later)))
            text_add_bytes(&joined, start, (size_t)(at - start));
    }
    text_format(&joined, "%s%s", joined.length && *added ? " " : "", added);
    return joined;
}
