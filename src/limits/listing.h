/* Builds profiles from the lines of a clinfo listing, whatever its form. */
#pragma once
#include "limits/profile.h"

struct listing {
    struct profile device; /* the one being read */
    bool has_begun, has_extensions, has_features;
    bool lists_abilities; /* the line before did, and this one may go on with it */
    int platform_version; /* the highest */
    int line;             /* 0 in JSON */
    struct text *profiles, *problem;
    struct text first_lack; /* what the first device that is not whole lacks */
};

/* A line has no indentation, and single spaces. */
void listing_take(struct listing *listing, const char *line);

/* Ends the device that is being read. */
void listing_end_device(struct listing *listing);

/* Appends a `struct profile` for each device that is listed in full. If there is none, or a value
 * is not what clinfo would print, `problem` says why. */
bool read_clinfo(struct span contents, struct text *profiles, struct text *problem);
