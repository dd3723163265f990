/* Steps through OpenCL C, past comments, splices and whatever Clang takes for a blank. */
#pragma once
#include "base/fields.h"

enum token_kind { TOKEN_WORD, TOKEN_LITERAL, TOKEN_PUNCTUATOR, TOKEN_DIRECTIVE, TOKEN_END };

struct scanner {
    const char *at, *end;
    int line;
    bool saw_wide_blank;      /* set when a Unicode space is stepped over */
    const char *open_comment; /* the start of a comment that has no end */
};

bool scanner_sees(const struct scanner *in, const char *bytes);

/* Steps over the word, the literal or the punctuator that comes next. */
enum token_kind scan_token(struct scanner *in);

void skip_blanks(struct scanner *in);   /* to the next token or the end of the line */
void skip_line(struct scanner *in);     /* to the end of the line */
bool skip_to_token(struct scanner *in); /* or the end; says whether it passed a line's end */
