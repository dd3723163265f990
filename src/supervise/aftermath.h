/* What the command does about builds that never end, processes that die, and captures. */
#pragma once
#include "supervise/session.h"
#include "supervise/supervise.h"

/* Before the program starts. On failure it says why. */
bool prepare_captures(struct triage_settings *settings);

/* To be called now and then while it runs. Sets `is_hung` if a compiler has taken too long. */
void watch_compilers(struct run *run, const struct meeting *meeting);

/* Once it has ended. */
void settle_captures(const struct run *run, const struct meeting *meeting);
void examine_deaths(struct run *run, const struct meeting *meeting);

/* Whether there is no such process any more. */
bool is_dead(int pid);
