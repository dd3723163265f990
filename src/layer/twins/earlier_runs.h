/* Which shadows a launch needs can depend on how soon other commands end, as it does among threads.
 * So that this costs no compilation, the cache lists the shadows that variants were built with. */
#pragma once
#include "layer/twins/variants.h"

/* For a variant that is about to be built. Unless an earlier run has built it as it is, it takes on
 * the shadows of one that was built with more, if it `may_widen`. */
void match_earlier_runs(const struct twin *twin, struct variant *variant, bool may_widen);
