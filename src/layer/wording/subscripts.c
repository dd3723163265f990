/* Compares the indices of accesses, by their text. */
#include "layer/wording/checks.h"

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* What follows the object's name: `[i + 1]`, or the arguments of a built-in or a macro. */
static const char *subscript_of(const struct site *site)
{
    return site->place.marked + strcspn(site->place.marked, "[(");
}

/* Moves past the next name that is no member and no lane, and gives it; empty at the end. */
static struct span next_name(const char **text)
{
    for (const char *at = *text; *at;) {
        const size_t length = strspn(at, WORD_LETTERS);
        if (length && !isdigit((unsigned char)*at) && (at == *text || at[-1] != '.')) {
            *text = at + length;
            return (struct span){at, length};
        }
        at += length ? length : 1;
    }
    return (struct span){"", 0};
}

static bool has_name(const char *text, struct span wanted)
{
    for (struct span name; (name = next_name(&text)).length;)
        if (name.length == wanted.length && memcmp(name.bytes, wanted.bytes, name.length) == 0)
            return true;
    return false;
}

static bool has_names_of(const char *text, const char *other)
{
    for (struct span name; (name = next_name(&other)).length;)
        if (!has_name(text, name))
            return false;
    return true;
}

size_t names_in_subscript(const struct site *site)
{
    size_t count = 0;
    for (const char *text = subscript_of(site); next_name(&text).length;)
        count++;
    return count;
}

bool is_same_subscript(const struct site *one, const struct site *other)
{
    return strcmp(subscript_of(one), subscript_of(other)) == 0;
}

bool is_indexed_alike(const struct site *one, const struct site *other)
{
    return names_in_subscript(one) && has_names_of(subscript_of(one), subscript_of(other)) &&
           has_names_of(subscript_of(other), subscript_of(one));
}
