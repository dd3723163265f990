/* One translation unit's preprocessed text, made ready for parsing and for copying into a twin. */
#pragma once
#include "rewrite/front/dialect.h"
#include "rewrite/front/markers.h"

#include <clang-c/Index.h>

/* How deep brackets may nest, and how deep the tree of one function may be. */
enum { BRACKET_LIMIT = 256, TREE_LIMIT = 10000 };

/* The prefix of every name that the rewriter adds. */
#define OURS "__clsan_"

struct unit {
    struct span stored; /* the UNIT_ fields */
    struct dialect dialect;
    char *text; /* with no line markers, and a tag on every struct and union */
    size_t length;
    struct tokens tokens;
    struct marker *lines; /* where each line of `text` came from, counted from 1 */
    CXTranslationUnit parsed;
    CXFile file;
    struct list declarations; /* of functions, at file scope, in order */
    struct list variables;    /* at file scope */
    struct map written;       /* the lines that the user wrote; see locate.h */
};

struct unit *unit_open(struct span stored);

/* `every_builtin` takes Clang's slow header, which also knows the vendors' functions. */
void unit_parse(struct unit *unit, bool every_builtin);

/* The index of the token at a location, or -1 if that is outside the text. */
int unit_token(const struct unit *unit, CXSourceLocation location);

/* Moves one of libclang's strings into the arena. */
const char *keep_string(CXString string);
