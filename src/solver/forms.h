/* A term as a function of the work-item: a constant, a multiple of each id, and a few *runs* for
 * what is not known. A run adds its stride from 0 to `steps` times, however it likes. */
#pragma once
#include "solver/intervals.h"

/* Global ids count from 0 here, whatever the launch's offset. */
enum { ID_GLOBAL = 0, ID_LOCAL = 3, ID_GROUP = 6, IDS = 9, MOST_RUNS = 3 };

struct run {
    int64_t stride, steps;
};

struct form {
    bool is_known; /* else its numbers would be too large */
    int run_count;
    int64_t base, per[IDS];
    struct run runs[MOST_RUNS];
};

/* The least and the greatest value of each id. */
struct id_box {
    int64_t low[IDS], high[IDS];
};

struct id_box whole_box(const struct range *range);

/* What is known of each term in some work-items of a launch. Both are NULL for lack of memory. */
struct solution {
    struct interval *values;
    struct form *forms;
};

struct solution solve_terms(const struct problem *problem, const struct range *range,
                            struct id_box box, const struct given *arguments);
void free_solution(struct solution solution);

/* `one` plus `factor` times `other`. */
struct form combined(struct form one, const struct form *other, int64_t factor,
                     const struct range *range);

struct interval span_in(const struct form *form, const struct id_box *box);

/* Lets a form cover `run` too. */
void add_run(struct form *form, struct run run);

/* Narrows the box to them, and says whether it then holds no others. */
bool apply_guards(const struct problem *problem, const struct form *forms,
                  const struct range *range, struct guard_list guards, struct id_box *box);

bool is_empty_box(const struct id_box *box);
