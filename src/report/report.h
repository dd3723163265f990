/* The findings of a run or of several, one for each place, and their coverage. */
#pragma once
#include "finding/finding.h"
#include "report/times.h"

struct report {
    /* Both by identity, in the order of arrival. "host" is the symbolised "stack", and "ranks"
     * lists those that had the finding. */
    json_t *findings, *suppressed;
    json_t *causes;       /* the first finding of each: see folding.h */
    json_t *suppressions; /* see suppressions.h; not owned, and may be NULL */
    json_t *devices;      /* the names are the keys */
    json_t *ranks;        /* empty outside a cluster's job */
    json_t *texts;        /* kernel sources that the program passed, as keys */
    struct times times;
    size_t counts[SEVERITIES];
    unsigned long long launches, checked, sampled, unwatched, left_out;
    size_t merged;          /* how many stored reports it is made of */
    bool is_interim;        /* its program is still running */
    bool is_cut_short;      /* it was ended, or the results of a launch never came */
    bool has_no_checks;     /* its launches were only run */
    bool lacks_watchpoints; /* so a result could not be watched for an early use */
    bool is_a_profile;      /* its launches were only timed */
    bool is_a_lint;         /* it has no launches to speak of */
    bool is_unattached;     /* the layer never reported in */
};

struct report report_new(void);
void report_free(struct report *report);

/* Takes a finding of the layer's, or NULL. Gives it if it is the first at its place and of its
 * cause, and is not suppressed; else NULL. */
const json_t *report_add(struct report *report, json_t *finding);

/* Adds a device's name or a kernel's source to the keys of `devices` or `texts`. */
void add_to_set(json_t *set, struct span text);

/* Adds a finding that has its lines and its ranks already, and does not take it. */
void report_merge(struct report *report, json_t *finding, bool is_suppressed);

/* Moves the places of a finding of the layer's to the files that the user has them in. */
void find_own_files(json_t *finding);

/* Gives "host" to a finding of the layer's, and to its notes. */
void symbolise_finding(json_t *finding);

/* Whether a frame has a line, in a file that is neither the system's nor OpenCL's. */
bool has_own_line(const json_t *frame);

/* The innermost such frame, or NULL. */
const json_t *own_frame(const json_t *frames);

/* A new array of the ranks in order, each once. */
json_t *sorted_ranks(const json_t *ranks);

/* Appends "rank 2", or "ranks 0-3, 7". */
void add_ranks(struct text *out, const json_t *ranks);

/* The JSON report of docs/reports.md. */
json_t *report_json(const struct report *report);

/* Adds such a report from a file. If it cannot, it adds nothing, and appends why. */
bool report_load(struct report *report, const char *path, struct text *problem);

/* As SARIF. A finding that has no line in any file is placed at the top of the file `origin`. */
json_t *report_sarif(const struct report *report, const char *origin);

/* Appends it as a page of HTML. */
void add_page(struct text *out, const struct report *report, const char *title);
