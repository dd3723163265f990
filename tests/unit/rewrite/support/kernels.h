/* Small kernels for the rewriter's tests. The kernel is always called `k`. */
#pragma once
#include "device/records.h"
#include "rewrite/checks/passes.h"
#include "solver/footprints.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

/* Lines that are added to the macros of every unit, such as a driver's answers. */
extern const char *more_macros;

/* The questions for the driver, with '|' between. */
const char *questions_of(const char *source);

/* Parsed, and not yet analysed. */
struct program *program_of(const char *source, unsigned checks);

/* The outermost node that has this text, at its `nth` place from 0. */
struct node *node_at(const struct program *program, const char *text, int nth);
struct variable *variable_named(const struct program *program, const char *name);

struct made {
    struct program *program;
    struct manifest manifest; /* as the layer reads it */
    const char *code;         /* the functions, without the prelude */
    const char *source;
};

/* Makes the twin, and fails unless Clang accepts it both with no shadows and with all. */
struct made twin_of(const char *source, unsigned checks);

/* The user's text at each site whose first fault is of that kind, in order, with '|' between. */
const char *sites_of(const struct made *twin, const char *kind);

/* The first of those sites. */
const struct site *first_site(const struct made *twin, const char *kind);

int count_in(const char *text, const char *part);

/* A launch of `items` work-items in groups of 4. A number stands for a buffer of that many bytes
 * where the parameter is a pointer. */
struct solved {
    char proved[32]; /* a digit for each claim */
    struct footprint footprints[4];
};

struct solved solve(const struct made *twin, size_t items, const uint64_t arguments[4]);

/* Defines a test, which support/main.c runs. */
#define TEST(name)                                            \
    static void name(void **state);                           \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        add_test((struct CMUnitTest)cmocka_unit_test(name));  \
    }                                                         \
    static void name(void **state __attribute__((unused)))

void add_test(struct CMUnitTest test);
