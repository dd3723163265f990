/* One translation unit's preprocessed text, made ready for parsing and for copying into a twin. */
#pragma once
#include "rewrite/source/dialect.h"
#include "rewrite/source/tokens.h"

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
    struct marker *lines;     /* where each line of `text` came from, counted from 1 */
    struct parse *parse;      /* see front/parse.h */
    struct list declarations; /* of functions, at file scope, in order */
    struct list errors;       /* of its last parse as part of a program */
    struct list undeclared;   /* the names of functions that Clang did not know */
    struct list questions;    /* for the driver: see front/foreign.h */
    struct map written;       /* the lines that the user wrote; see locate.h */
    struct map macros;        /* and the definitions among them; see macros.h */
};

struct unit *unit_open(struct span stored);
