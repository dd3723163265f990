/* Has libclang parse a unit, or a whole program. */
#pragma once
#include "rewrite/tree/tree.h"

/* `every_builtin` takes Clang's slow header, which also knows the vendors' functions. */
void unit_parse(struct unit *unit, bool every_builtin);

/* The value of an integer constant expression, such as `__has_builtin(f)`; 0 if it is none. */
long long constant_in_clang(const struct dialect *dialect, const char *expression);

struct diagnostic {
    int token; /* -1 if it is outside the unit's text */
    const char *message;
    bool is_error, is_fatal;
};

/* The warnings and errors of the unit's last parse. */
struct list unit_diagnostics(const struct unit *unit);

/* Builds the trees of what a kernel reaches. `units` and `wanted` are the fields of a "rewrite"
 * request. Where the kernel uses a program-scope variable, each that does is an entry. */
struct program *program_open(struct span units, const char *wanted);

/* The tree of a static variable's initial value, or NULL. It is no part of the program, and its
 * owner has no body. */
struct node *static_initial(const struct variable *variable);

/* Appends a field for each unit: its questions for the driver, where program_open has to give up.
 */
void write_questions(struct span units, const char *wanted, struct text *reply);
