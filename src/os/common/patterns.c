#include "os/strings.h"

#include <regex.h>
#include <stdlib.h>

struct os_pattern {
    regex_t compiled;
};

struct os_pattern *os_pattern_new(const char *expression, char *problem, size_t room)
{
    struct os_pattern *pattern = malloc(sizeof *pattern);
    const int code = pattern ? regcomp(&pattern->compiled, expression, REG_EXTENDED) : REG_ESPACE;
    if (!code)
        return pattern;
    regerror(code, pattern ? &pattern->compiled : NULL, problem, room);
    free(pattern);
    return NULL;
}

void os_pattern_free(struct os_pattern *pattern)
{
    if (pattern)
        regfree(&pattern->compiled);
    free(pattern);
}

bool os_pattern_find(const struct os_pattern *pattern, const char *text, struct os_match *matches,
                     size_t count)
{
    regmatch_t found[count + 1];
    if (regexec(&pattern->compiled, text, count, found, 0) != 0)
        return false;
    for (size_t i = 0; i < count; i++)
        matches[i] = found[i].rm_so < 0
                         ? (struct os_match){0, 0}
                         : (struct os_match){(size_t)found[i].rm_so, (size_t)found[i].rm_eo};
    return true;
}
