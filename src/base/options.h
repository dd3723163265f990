/* The option strings of clBuildProgram, clCompileProgram and clLinkProgram. */
#pragma once
#include "base/fields.h"

/* Splits at white space outside double quotes, into a list of fields. The quotes stay, and a
 * separate value joins its -D, -U or -I. */
void options_split(const char *options, struct text *list);

/* The options `given`, which may be NULL, and then those `added`. A macro or a -cl-std that both
 * have is left out of the first, since compilers differ on which of two counts. */
struct text options_joined(const char *given, const char *added);

/* Whether an option is for the preprocessor alone. */
bool option_is_preprocessor(const char *option);
