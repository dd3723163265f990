/* The findings of tests and of notebooks' cells: see protocol/python.h. Each scope has a report of
 * its own, so the same fault in two tests is a finding of each. */
#pragma once
#include "supervise/supervise.h"

/* That of the finding's scope, which lasts until the next call of any of these; or else the run's.
 */
struct report *report_for(struct run *run, const json_t *finding);

/* For MESSAGE_TAKE_FINDINGS and MESSAGE_SET_ASIDE. */
void hand_over_findings(struct run *run, int client, bool with_unscoped);
void set_finding_aside(int64_t number);

/* Once the program has ended: prints those that no client has shown, and adds all to the run's
 * report.
 */
void release_scopes(struct run *run);
