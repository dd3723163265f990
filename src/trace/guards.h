/* Which test let a faulty index through. */
#pragma once
#include "trace/slice.h"

/* Adds the values in the tests that the slice's variables have passed. If `mark` is of an access
 * outside its object, it appends what the test to blame allows, if there is one. */
void examine_guards(struct slice *slice, const json_t *mark, struct text *hint);
