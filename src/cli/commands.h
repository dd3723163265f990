/* The forms of the command. Each takes the arguments from its own name on, and gives the exit
 * status. */
#pragma once

int run_program(int count, char **arguments);
int run_profile(int count, char **arguments);
int run_report(int count, char **arguments);
int run_doctor(int count, char **arguments);
int run_explain(int count, char **arguments);
