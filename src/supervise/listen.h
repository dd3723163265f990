/* What the command does with the messages of protocol/messages.h. run_add is here too. */
#pragma once
#include "supervise/supervise.h"

/* Deals with those that are waiting, and brings the report's coverage up to date. */
void take_messages(struct run *run, int channel);

/* Once the program has ended: adds the findings that were waiting for a later message. */
void add_waiting_findings(struct run *run);
