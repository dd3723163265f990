/* Follows one work-item through a kernel. Integers and pointers that come from the range and the
 * arguments are known, and all else is not. A loop's body is followed once, and weighed. */
#pragma once
#include "rewrite/tree/tree.h"

/* A step counts only if it holds for this many. `i % 2 * n + i / 2` leaps, and is dense. */
enum { FAR_STEPS = 13 };

struct value {
    enum { VALUE_UNKNOWN, VALUE_NUMBER, VALUE_POINTER } kind;
    long long number; /* or a pointer's offset in bytes */
    int argument;     /* that a pointer came from */
};

/* What one node has done. */
struct tally {
    struct node *node;

    double count;
    long long bytes; /* of an access */
    bool writes;
    struct value address, early[2]; /* the second in the first two passes of the nearest loop */
    struct value later;             /* in the last of its passes up to FAR_STEPS */
    int later_pass;
};

struct walk {
    long long global[3], local[3], id[3];
    const json_t *arguments;
    struct list tallies;
    double rounds;

    /* The rest is the walk's own. */
    struct map tally_of;
    struct value *values; /* by the variable's number */
    size_t value_count;
    struct value returned;
    enum { FLOW_ON, FLOW_CONTINUE, FLOW_BREAK, FLOW_RETURN } flow;
    double weight;
    int dry_pass;     /* 1 + the pass of a loop whose length is being found; else 0 */
    bool has_barrier; /* that loop has, so other work-items come between its passes */
    bool has_gap;
    long long gap; /* how far the last condition was from turning false */
    long steps;
};

void walk_kernel(struct walk *walk, const struct program *program);

/* These are shared by the two halves of the walk. */
struct value walk_expression(struct walk *walk, struct node *node);
void walk_statement(struct walk *walk, struct node *statement);
struct value *walk_variable(struct walk *walk, const struct variable *variable);

/* 1, 0, or -1 if it is not known. */
int walk_condition(struct walk *walk, struct node *condition);

/* Forgets the variables that the node may change. */
void forget_changed(struct walk *walk, const struct node *node);
