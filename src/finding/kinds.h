/* The kinds of finding, and the groups in which their checks are switched on. */
#pragma once
#include <stddef.h>

enum group {
    GROUP_API = 1 << 0,
    GROUP_HAZARD = 1 << 1,
    GROUP_LEAK = 1 << 2,
    GROUP_BOUNDS = 1 << 3,
    GROUP_UNINIT = 1 << 4,
    GROUP_RACE = 1 << 5,
    GROUP_SYNC = 1 << 6,
    GROUP_NAN = 1 << 7,
    GROUP_PORTABILITY = 1 << 8,
    GROUP_PERFORMANCE = 1 << 9,
    GROUP_SUSPECT = 1 << 10,
    GROUPS_ALL = (1 << 11) - 1,
    /* Those that check a kernel's every operation. */
    GROUPS_ON_OPERATIONS = GROUP_NAN | GROUP_SUSPECT,
    GROUPS_DEFAULT = GROUPS_ALL & ~(GROUPS_ON_OPERATIONS | GROUP_PORTABILITY | GROUP_PERFORMANCE),
    /* Those that need a kernel to be rewritten. */
    GROUPS_ON_DEVICE = GROUP_BOUNDS | GROUP_UNINIT | GROUP_RACE | GROUP_SYNC | GROUPS_ON_OPERATIONS
};

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITIES };

/* The name of one group. */
const char *group_name(enum group group);

/* 0 if there is none of that name. */
enum group group_named(const char *name, size_t length);

const char *severity_name(enum severity severity);
enum severity severity_named(const char *name);
