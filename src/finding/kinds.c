#include "finding/kinds.h"

#include "base/text.h"

static const char *const groups[] = {"api",         "hazard",      "leak",   "bounds",
                                     "uninit",      "race",        "sync",   "nan",
                                     "portability", "performance", "suspect"};
static const char *const severities[] = {"note", "warning", "error"};

const char *group_name(enum group group)
{
    return groups[__builtin_ctz(group)];
}

enum group group_named(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (strlen(groups[i]) == length && memcmp(groups[i], name, length) == 0)
            return 1U << i;
    return 0;
}

const char *severity_name(enum severity severity)
{
    return severities[severity];
}

enum severity severity_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(severities); i++)
        if (strcmp(severities[i], name) == 0)
            return i;
    return SEVERITY_NOTE;
}
