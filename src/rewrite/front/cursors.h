/* What the files of the front end share. No other folder sees libclang. */
#pragma once
#include "rewrite/tree/tree.h"

#include <clang-c/Index.h>

struct parse {
    CXTranslationUnit translation;
    CXFile file;
    struct list variables; /* the cursors of those at file scope */
};

/* The index of the token at a location, or -1 if that is outside the text. */
int unit_token(const struct unit *unit, CXSourceLocation location);

/* Moves one of libclang's strings into the arena. */
const char *keep_string(CXString string);

/* The cursors of a cursor's children. */
struct list children_of(CXCursor cursor);

const struct type *type_of(CXType sugared);
#define type_at(cursor) type_of(clang_getCursorType(cursor))
#define name_at(cursor) keep_string(clang_getCursorSpelling(cursor))

/* Lists the functions and variables at a parsed unit's file scope. */
void index_unit(struct program *program, struct unit *unit);

/* What a declaration in `unit` names. NULL for a function that the program does not define. */
struct function *function_at(struct program *program, struct unit *unit, CXCursor declaration);
struct variable *variable_at(struct program *program, struct unit *unit, CXCursor declaration);

/* Finds the tokens of a function's declaration, at any scope. */
struct declaration *declaration_at(struct unit *unit, CXCursor cursor);

/* The definition of a function that holds a token, or NULL at file scope. */
const struct declaration *definition_around(const struct unit *unit, int token);

/* Whether a declaration comes from one of the driver's answers: see foreign.h. */
bool is_foreign(CXCursor declaration);

/* Adds to the program's `pointees` those of a static variable's initial value. */
void find_pointees(struct program *program, struct unit *unit, CXCursor definition);

#define cursor_of(declaration) (*(const CXCursor *)(declaration)->cursor)

/* Builds the body of a function that has a definition. */
void build_body(struct program *program, struct function *function);

/* Sets `has_unevaluated_calls` of the functions that are reached. */
void find_unevaluated_calls(const struct program *program);
