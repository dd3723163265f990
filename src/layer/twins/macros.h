/* Asks a driver's compiler which macros it predefines. Its answers to queries can differ. */
#pragma once
#include "base/fields.h"
#include "layer/objects/devices.h"

/* Appends the options of a program's that a twin is built with. */
void add_twin_options(struct text *out, const char *options);

/* The name of an array that a probe gives a negative size, to say no. Other failures may pass, and
 * are not kept. */
#define PROBE_ASSERTION "clsan_assertion"

/* Gives the string that `probe` writes, whose kernel is clsan_probe(global char *). `options` are
 * the program's. False if it does not build, or writes nothing. */
bool ask_driver(struct device_context on, const char *options, struct span probe,
                struct text *answer);

/* Appends the `macros` of protocol/rewriting.h, for the usual names and for `more`, a list of
 * fields. On failure `refusal` has the reason. */
bool probe_macros(struct device_context on, const char *options, struct span more,
                  struct text *macros, struct text *refusal);
