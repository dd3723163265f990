/* Runs a program in a session of its own, and gathers its findings. */
#pragma once
#include "protocol/session.h"
#include "report/report.h"

struct run {
    char *const *program;
    struct settings settings;
    int output; /* the program's standard output */
    /* Either may be NULL. The second is called soon after the start and after new findings. */
    void (*found)(const json_t *finding);
    void (*progressed)(const struct run *run);

    struct report report;
    json_t *trials; /* findings that a later success may yet make notes */
    json_t *risks;  /* by thread, the finding of a call that the driver still has */
    bool was_attached;
    bool is_hung;                  /* a finding says so, and the program is ended for it */
    unsigned long long unfinished; /* launches whose results never came */
    int status;                    /* from wait() */
};

/* Gives 0 once the program has ended. If it could not start, it says why and gives the exit status
 * for that. */
int supervise(struct run *run);

/* Adds a finding of the command's own. */
void run_add(struct run *run, json_t *message);
