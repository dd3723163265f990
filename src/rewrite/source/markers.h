/* Line markers: `# 12 "file" 1` in preprocessed text, and `#line 12 "file"` before it. */
#pragma once
#include "rewrite/source/tokens.h"

/* What Clang calls the source that the program passed. */
#define MAIN_FILE "<stdin>"
/* Where the headers of clCompileProgram appear to be. */
#define HEADERS_FOLDER "/clsan-headers/"

struct marker {
    int line;         /* of the line that follows */
    const char *file; /* NULL where it stays the same */
    bool enters;      /* whether an included file starts here */
};

/* False if the token is no marker. */
bool read_marker(const struct token *token, struct marker *marker);
