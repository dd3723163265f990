/* What the system's library does with strings: patterns and encodings. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* One of POSIX's extended regular expressions. Any number of threads may use it. */
struct os_pattern;

/* NULL if it is not valid; then `problem` says why, if `room` is not 0. */
struct os_pattern *os_pattern_new(const char *expression, char *problem, size_t room);
void os_pattern_free(struct os_pattern *pattern);

/* The offsets of what a pattern or one of its groups matched. */
struct os_match {
    size_t start, end;
};

/* Whether it matches somewhere in `text`. It fills `count` matches: the whole, then each group. */
bool os_pattern_find(const struct os_pattern *pattern, const char *text, struct os_match *matches,
                     size_t count);

/* Whether all of `text` matches a shell's pattern. */
bool os_wildcards_match(const char *pattern, const char *text);

/* Converts from "UTF-8" or "UTF-16", and drops what is not valid there. Gives the new length. */
size_t os_to_utf8(const char *encoding, const char *from, size_t length, char *to, size_t room);
