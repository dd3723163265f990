/* The source files that a capture holds, by line, and the macros that they define. */
#pragma once
#include "base/json.h"

struct sources {
    struct text texts; /* fields: each unit's source */
    struct text lines; /* where each begins */
    struct text runs;  /* of lines that follow each other in one file */

    /* By name, what an object-like macro stands for. It is false for one with parameters, and null
     * where conditionals choose among several definitions. */
    json_t *macros;

    bool has_global_fence; /* so a barrier may let a work-item see others' writes to a buffer */
};

void sources_read(struct sources *sources, const char *folder, const json_t *capture);
void sources_free(struct sources *sources);

/* Appends a line, without its end. False if the file has no such line. */
bool add_source_line(struct text *out, const struct sources *sources, const char *file,
                     uint32_t line);
