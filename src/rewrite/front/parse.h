/* Has libclang parse a unit. */
#pragma once
#include "rewrite/source/unit.h"

/* `every_builtin` takes Clang's slow header, which also knows the vendors' functions. */
void unit_parse(struct unit *unit, bool every_builtin);

struct diagnostic {
    int token; /* -1 if it is outside the unit's text */
    const char *message;
    bool is_error, is_fatal;
};

/* The warnings and errors of the unit's last parse. */
struct list unit_diagnostics(const struct unit *unit);
