/* Runs a program in a session of its own, and gathers its findings. */
#pragma once
#include "os/process.h"
#include "protocol/session.h"
#include "report/report.h"

struct run {
    char *const *program;
    struct settings settings;
    int output;           /* the program's standard output */
    bool prints_findings; /* as they come */
    /* If set, it is called at the start, and soon after new findings. */
    void (*progressed)(const struct report *report);

    struct report report;
    int process; /* the program's, while it runs; else 0 */
    struct os_ending ending;
    bool is_hung; /* a finding says so, and the program is ended for it */

    /* For --halt-on-error: when the program is to be ended at the latest, or 0; and whether it was.
     */
    double halt_time;
    bool is_halted;

    json_t *open_calls; /* for --log-calls: by thread, those that have not returned */
    json_t *retried;    /* findings that a later success may yet make notes */
    json_t *repeated;   /* copies of those whose repeats are counted: see protocol/repeats.h */
    json_t
        *risky; /* by thread, the finding of a call that the driver still has, and may crash in */
};

/* Gives 0 once the program has ended. If it could not start, it says why and gives the exit status
 * for that. The session lasts until run_free. */
int supervise(struct run *run);

void run_free(struct run *run);

/* The signal that ended a process, or the program that a shell ran for it; or 0. */
int signal_behind(struct os_ending ending);

/* Takes a finding, as if the program had sent it. */
void run_add(struct run *run, json_t *finding);

/* Adds notes on the launches that no finding accounts for, and sets `is_cut_short`. */
void run_add_unchecked_notes(struct run *run);

/* The rest are the steps of a run, for the files of this folder. */

/* Deals with those that are waiting, and brings the report's coverage up to date. */
void take_messages(struct run *run, int channel);

/* Gives a finding the values that its "rerun", which is `order`, leads to. `finding` is NULL if it
 * is not reported. The second removes the latest rerun's files. */
void fetch_values(const struct run *run, const json_t *order, json_t *finding);
void forget_rerun(void);

/* Once the program has ended: adds the findings that were waiting for a later message. */
void add_waiting_findings(struct run *run);

/* To be called now and then while the program runs. Sets `is_hung` if one has taken too long. */
void watch_compilers(struct run *run);

/* The same, for a call that has been waiting for long. */
void watch_waits(const struct run *run);

/* Appends their count, and the names of the last few. */
void add_launches_in_flight(struct text *words, const struct queue_slot *queue);

/* Prints words that are no finding, unless they were printed before. */
void tell_notice(struct span notice);

/* For --log-calls. The second is for when the program has ended. */
void log_call(struct run *run, const struct received_message *message);
void log_open_calls(const struct run *run);

/* Once it has ended: blames a compiler that it died in, or else says what it was doing. */
void examine_ending(struct run *run);

/* Makes the folder, and its path absolute. On failure it says why. */
bool prepare_captures(struct settings *settings);

/* Keeps the captures of launches that never finished, and says what was captured. */
void finish_captures(const struct run *run);
