/* Puts a fault that a twin recorded into the user's names and numbers. */
#pragma once
#include "finding/finding.h"
#include "layer/launch/launch.h"
#include "layer/shadows/race_plan.h"

struct fault {
    const struct launch *launch;
    const struct clsan_record *record;
    const json_t *site;
    unsigned kind; /* CLSAN_OUTSIDE, and so on */
};

json_t *describe_fault(const struct fault *fault);

/* Adds the place of the loop that had gone round most often when the launch was stopped, if any. */
void add_longest_loop(json_t *finding, const struct launch *launch);

/* The rest is shared by the files of this folder. */

/* The object that a record names. */
struct subject {
    struct text name;                    /* as a sentence has it: "`picture`" */
    const struct launch_argument *bound; /* if it is an argument, or lies in one */
    const json_t *declared;              /* the manifest's entry for the argument or the variable */
    bool is_part;                        /* an array in a struct */
};

struct subject subject_of(const struct fault *fault);

/* Adds a note that says what the subject is, and where it was made. */
void introduce(json_t *finding, const struct fault *fault, const struct subject *subject);

void add_map(json_t *finding, const struct fault *fault, const struct subject *subject);

/* An error whose message begins with the kernel's name. */
json_t *kernel_error(const struct fault *fault, const char *kind, const char *format, ...)
    PRINTF_LIKE(3);

/* "reads", "writes" or "updates". */
const char *verb_of(const struct fault *fault);

json_t *describe_outside(const struct fault *fault, const struct subject *subject);
json_t *describe_misaligned(const struct fault *fault, const struct subject *subject);
json_t *describe_forbidden(const struct fault *fault, const struct subject *subject);
json_t *describe_image_fault(const struct fault *fault, const struct subject *subject);
json_t *describe_race(const struct fault *fault, const struct subject *subject);
json_t *describe_unset(const struct fault *fault, const struct subject *subject);
json_t *describe_not_finite(const struct fault *fault);
json_t *describe_divergence(const struct fault *fault);

/* The global ids of a record's work-item: as numbers, as text, and as the finding's own. */
void unfold_item(const struct range *range, size_t item, size_t ids[3]);
void add_ids(struct text *out, const struct range *range, size_t item);
void name_item(json_t *finding, const struct range *range, size_t item);
