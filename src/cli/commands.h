/* The forms of the command. Each takes the arguments from its own name on, which end in NULL, and
 * gives the exit status. */
#pragma once
#include "base/text.h"

int command_run(char **arguments);
int command_profile(char **arguments);
int command_lint(char **arguments);
int command_replay(char **arguments);
int command_report(char **arguments);
int command_doctor(char **arguments);
int command_explain(char **arguments);
int command_devices(char **arguments);
int command_debug(char **arguments);
int command_trace(char **arguments);
int command_compare(char **arguments);
int command_reduce(char **arguments);
int command_export(char **arguments);

/* command_run, for arguments that are a list of fields. */
int run_fields(const struct text *arguments);
