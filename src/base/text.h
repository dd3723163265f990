/* A growable run of bytes that always ends in a NUL. Zero-initialise one to begin.
 *
 * Running out of memory never ends the process: it sets `failed`, later additions do nothing, and
 * the owner looks once, when the text is complete. */
#pragma once
#include "base/standard.h"

struct text {
    char *bytes;
    size_t length, capacity;
    bool failed;
};

/* As in `SCOPED struct text name = {0};`, which is freed on every way out of its scope. */
#define SCOPED __attribute__((cleanup(text_free)))

/* Goes through a text that is an array of that type. */
#define EACH_IN(type, at, text) \
    for (type *at = (type *)(text).bytes; at && (char *)at < (text).bytes + (text).length; at++)

/* Sorts a text that is an array. Equal elements keep their order, unless memory has run out: qsort
 * would order them differently on each system. */
void text_sort(struct text *text, size_t size, int (*compare)(const void *, const void *));

/* Appends `length` zeros and gives their address, or NULL. */
void *text_grow(struct text *text, size_t length);

void text_add_bytes(struct text *text, const void *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vformat(struct text *text, const char *format, va_list arguments)
    __attribute__((format(PRINTF_FORMAT, 2, 0)));

/* A new text, formatted. */
struct text text_new(const char *format, ...) PRINTF_LIKE(1);

/* In a function that ends in `format, ...`: appends what its caller gave. */
#define TEXT_ADD_ARGUMENTS(text, format)       \
    do {                                       \
        va_list arguments;                     \
        va_start(arguments, format);           \
        text_vformat(text, format, arguments); \
        va_end(arguments);                     \
    } while (0)

/* The bytes so far; never NULL. */
const char *text_string(const struct text *text);

/* Frees the bytes and leaves an empty text. */
void text_free(struct text *text);

bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);

/* These three take capitals and small letters for the same. */
bool is_same_any_case(const char *string, const char *other);
bool starts_with_any_case(const char *string, const char *prefix);
const char *find_any_case(const char *string, const char *part);

/* Ends `*rest` at its first separator, moves it past that, and gives the piece, which may be empty.
 * After the last piece it gives NULL. */
char *split_off(char **rest, const char *separators);

/* The length of a string that has no NUL if it fills its room. */
size_t length_within(const char *string, size_t room);

/* Whether `word` is one of the space-separated `words`. */
bool word_in(const char *word, const char *words);

/* Where the next line begins, whichever of the three usual ends this one has. */
const char *next_line(const char *text);

/* "s" unless `count` is 1. */
const char *plural(unsigned long long count);
