/* The heads of functions in a twin.
 *
 * A function that is called gets the work-item's context, the origin of each pointer, image and
 * sampler, the mark of each value that may be unset, and a place for its result's origin.
 *
 * A kernel that is launched gets the report buffer and a struct with a word for each pointer, image
 * and sampler. If the launch has shadows, it then gets the trail and the plan, and a bitmap for
 * each buffer whose target is among the unset. */
#pragma once
#include "rewrite/emit/twin.h"

/* A kernel that is called has a copy under another name, since no kernel may take a context. */
const char *called_name(const struct function *function);

/* What goes between the parentheses. */
const char *helper_parameters(const struct declaration *declaration);

/* A declaration up to its closing parenthesis. */
const char *helper_head(const struct twin *twin, const struct declaration *declaration);
const char *entry_head(struct twin *twin, const struct declaration *declaration);

bool may_have_bitmap(const struct variable *parameter);

/* Whether a CPU driver might take minutes over the checks of a kernel, inlined and unrolled as its
 * source asks. Its twin then leaves those choices to the compiler. */
bool is_heavy(const struct function *kernel);

/* A guess at the 32-bit registers that a kernel's own variables take. */
long long private_words(const struct function *kernel);
