#include "base/text.h"

static bool reserve(struct text *text, size_t more)
{
    if (text->failed || more > SIZE_MAX / 4 - text->length) {
        text->failed = true;
        return false;
    }
    if (text->bytes && text->length + more < text->capacity)
        return true;
    const size_t capacity = (text->length + more) / 2 * 3 + 64;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes) {
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void *text_grow(struct text *text, size_t length)
{
    if (!reserve(text, length))
        return NULL;
    text->length += length;
    return memset(text->bytes + text->length - length, 0, length + 1);
}

void text_add_bytes(struct text *text, const void *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_vformat(struct text *text, const char *format, va_list arguments)
{
    /* An argument may point into the text, which must not move until it has been read. */
    char small[512], *formatted = small;
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(small, sizeof small, format, arguments);
    if (length >= (int)sizeof small && (formatted = malloc((size_t)length + 1)))
        vsnprintf(formatted, (size_t)length + 1, format, again);
    va_end(again);
    if (length < 0 || !formatted)
        text->failed = true;
    else
        text_add_bytes(text, formatted, (size_t)length);
    if (formatted != small)
        free(formatted);
}

void text_format(struct text *text, const char *format, ...)
{
    TEXT_ADD_ARGUMENTS(text, format);
}

struct text text_new(const char *format, ...)
{
    struct text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    return text;
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

bool starts_with_any_case(const char *string, const char *prefix)
{
    for (; *prefix; string++, prefix++)
        if (tolower((unsigned char)*string) != tolower((unsigned char)*prefix))
            return false;
    return true;
}

bool is_same_any_case(const char *string, const char *other)
{
    return starts_with_any_case(string, other) && !string[strlen(other)];
}

const char *find_any_case(const char *string, const char *part)
{
    while (!starts_with_any_case(string, part))
        if (!*string++)
            return NULL;
    return string;
}

char *split_off(char **rest, const char *separators)
{
    char *piece = *rest, *end = piece ? strpbrk(piece, separators) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return piece;
}

size_t length_within(const char *string, size_t room)
{
    const char *end = memchr(string, '\0', room);
    return end ? (size_t)(end - string) : room;
}

bool word_in(const char *word, const char *words)
{
    const size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

const char *plural(unsigned long long count)
{
    return count == 1 ? "" : "s";
}

const char *next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + (starts_with(text, "\r\n") ? 2 : *text != '\0');
}

/* Sorts each half, and merges them by way of `spare`. */
static void merge_sort(char *items, char *spare, size_t count, size_t size,
                       int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    const size_t half = count / 2 * size;
    merge_sort(items, spare, count / 2, size, compare);
    merge_sort(items + half, spare, count - count / 2, size, compare);
    memcpy(spare, items, half);
    const char *left = spare, *right = items + half, *end = items + count * size;
    for (char *to = items; left < spare + half; to += size) {
        const char **first = right < end && compare(left, right) > 0 ? &right : &left;
        memcpy(to, *first, size);
        *first += size;
    }
}

void text_sort(struct text *text, size_t size, int (*compare)(const void *, const void *))
{
    char *spare = text->length ? malloc(text->length) : NULL;
    if (spare)
        merge_sort(text->bytes, spare, text->length / size, size, compare);
    else if (text->length)
        qsort(text->bytes, text->length / size, size, compare);
    free(spare);
}
