/* The folder of --capture, before and after a run. */
#pragma once
#include "supervise/supervise.h"

/* Makes the folder, and its path absolute. On failure it says why. */
bool prepare_captures(struct settings *settings);

/* Keeps the captures of launches that never finished, and says what was captured. */
void finish_captures(const struct run *run);
