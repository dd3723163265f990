/* Which work-items may get past the comparisons in front of a site. */
#pragma once
#include "solver/forms.h"

/* Narrows the box to them, and says whether it then holds no others. */
bool apply_guards(const struct problem *problem, const struct form *forms,
                  const struct range *range, struct guard_list guards, struct id_box *box);

bool is_empty_box(const struct id_box *box);
