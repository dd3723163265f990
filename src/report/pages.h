/* The pages of docs/kinds, which are also the list of the kinds. */
#pragma once
#include "base/embedded.h"
#include "base/text.h"

extern const struct embedded_file kind_pages[];

/* Empty if there is no such kind. */
const char *page_of(const char *kind);

/* The first sentence of a kind's page, on one line. */
struct text kind_summary(const char *kind);

/* Appends the names of all kinds, with `joint` between them. */
void add_kinds(struct text *out, const char *joint);
