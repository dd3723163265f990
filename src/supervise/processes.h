/* Starts the program and the rewriters, and passes signals on. */
#pragma once
#include "supervise/session.h"

#include <sys/types.h>

/* Gives a descriptor that is readable when a signal has come, a child's end included. */
int watch_signals(void);

/* Gives the process id; or -1, with the reason in errno. `output` is its standard output. */
pid_t start_program(const struct meeting *meeting, char *const *arguments, int output);

/* Answers the connections that are waiting. */
void start_rewriters(const struct meeting *meeting);

/* Deals with the signals that have come. True if the program has ended, with its wait status. */
bool handle_signals(int signals, pid_t program, int *status);

/* Kills a process and all that descend from it. */
void end_processes(pid_t root);
