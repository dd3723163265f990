/* The numbers of a kernel, as text. */
#pragma once
#include "base/text.h"
#include "protocol/places.h"

/* The floating-point number that has those bits. */
double real_in(uint64_t bits, enum value_type type);

/* Appends the number that has those bits. */
void add_value(struct text *out, uint64_t bits, enum value_type type);

/* The same, with all the digits that tell it from its neighbours. */
void add_exact_value(struct text *out, uint64_t bits, enum value_type type);
