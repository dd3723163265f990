/* One run of a capture, in a process of its own. */
#pragma once
#include "compare/modes.h"

enum outcome { OUTCOME_RAN, OUTCOME_FAILED, OUTCOME_CRASHED, OUTCOME_HUNG };

struct trial {
    const char *capture; /* an absolute path */
    const char *source;  /* the same, of a file that stands in for its source; or NULL */
    int device;          /* -1 for the capture's own */
    enum mode mode;
    bool is_checked;
    double seconds;

    enum outcome outcome;
    int signal;        /* of a crash; 0 if the driver ended the process itself */
    bool is_compiling; /* it ended in the build, or before the launch ran */
    bool has_built;
    double took;
    struct text folder; /* has a file of each memory object's bytes, by its number */
    struct text words;  /* the outcome, for a table */
    json_t *report;     /* if it was checked */
};

/* Fills in the second half. */
void run_trial(struct trial *trial);

/* Also removes its results. */
void trial_free(struct trial *trial);

bool is_broken(const struct trial *trial);

/* [{name, platform, version, driver, type}]; or NULL, if a driver crashed or hung. */
json_t *list_devices(void);

/* The number of the device with the name of the capture's, or -1. */
int captured_device(const json_t *capture, const json_t *devices);
