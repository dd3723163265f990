/* Compilers that crash or hang. Each is confirmed in a process of its own, with no clsan in it. */
#pragma once
#include "supervise/supervise.h"

/* To be called now and then while the program runs. Sets `is_hung` if one has taken too long. */
void watch_compilers(struct run *run);

/* Once it has ended: blames a compiler that it died in, or else says what it was doing. */
void examine_ending(struct run *run);
