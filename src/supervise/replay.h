/* One run of a capture, in a process of its own. */
#pragma once
#include "capture/modes.h"

enum outcome { OUTCOME_RAN, OUTCOME_FAILED, OUTCOME_CRASHED, OUTCOME_HUNG };

struct replay {
    const char *capture; /* an absolute path */
    const char *source;  /* the same, of a file that stands in for its source; or NULL */
    int device;          /* -1 for the capture's own */
    enum mode mode;
    bool is_checked;
    double seconds;
    double kernel_seconds; /* if set, after which a checked launch is stopped */

    enum outcome outcome;
    int signal;        /* of a crash; 0 if the driver ended the process itself */
    bool is_compiling; /* it ended in the build, or before the launch ran */
    bool has_built;
    double took;
    struct text folder;    /* has a file of each memory object's bytes, by its number */
    struct text words;     /* the outcome, for a table */
    struct text build_log; /* of a build that failed */
    json_t *report;        /* if it was checked */
};

/* Fills in the second half. */
void run_replay(struct replay *replay);

/* Also removes its results. */
void replay_free(struct replay *replay);

bool is_broken(const struct replay *replay);
