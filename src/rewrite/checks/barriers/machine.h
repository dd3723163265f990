/* Rewrites a function as a state machine, whose work-items cannot part at a barrier.
 *
 * Each collective becomes a *stop*. A work-item runs the user's code to its next stop, notes the
 * stop's number, and jumps to the function's end. There the group votes, at one barrier that all of
 * it reaches. Those at the lowest number go on and the others wait, so work-items that have taken
 * different ways meet again. A collective at which only some have stopped is divergent.
 *
 *     top:     if (chosen == 3) goto call3;
 *              if (at != chosen) goto vote;
 *              if (at == 5) goto resume5;
 *              ...  at = 3; goto vote;
 *     call3:   the collective; if (at == 3) at = 5; goto vote;
 *     resume5: ...  at = END;
 *     vote:    chosen = the least `at`;
 *              if (chosen != END) goto top;
 *
 * That is one loop, with one entry and with its only exit right after the vote. PoCL's compiler
 * gets other shapes of it wrong.
 *
 * The whole group enters a function that has stops. Those that did not call it are *guests*, and
 * begin at its end. Clang keeps the value of a variable whose declaration a `goto` can pass. */
#pragma once
#include "rewrite/lower/twin.h"

struct machine {
    struct body *body;
    struct ir *at, *chosen, *is_split, *is_guest;
    struct ir *passed; /* a bit for each of `branches` since its last stop */
    struct list stops, branches, callees;
    unsigned collectives, labels;
};

struct stop {
    unsigned number;   /* odd if the whole group votes on it, and not only a sub-group */
    struct node *call; /* NULL where work-items only wait for each other */
    bool resumes;      /* else the next stop does, once the call is made */
};

/* Makes one of the body's statements from `from` on. */
void make_machine(struct body *body, int from);

/* What keeps a function from being one at this node, in a few words; or NULL. */
const char *obstacle_at(const struct node *node);

/* The rest is shared by the files of this folder. `out` is a list of statements. */

/* Adds the next stop. Once it is chosen, all who voted run `made`, which may be NULL. That of a
 * call of a machine is only given its place here. */
struct stop *add_stop(struct machine *machine, unsigned collectives, struct node *call,
                      struct ir *made, struct ir *out);

/* The stop of a call of another machine; and, once all stops are known, the calls themselves. */
void hoist_machine_call(struct machine *machine, struct node *node, struct ir *out);
void add_calls(const struct machine *machine, struct ir *out);

/* For what all who voted write, which must not be a temporary that some of them still need. */
struct ir *own_variable(struct body *body, const struct type *type);

/* What goes before and after a branch that leads to barriers: see barriers.cl. */
struct ir *rejoining(unsigned collectives);

/* Whether the vote, which is a barrier with the usual two fences, is all that a call needs. */
bool needs_no_barrier(const struct node *call);

/* Puts the stops into a statement, where it stands. */
void add_stops(struct machine *machine, struct node *statement);

/* Makes the collectives of an expression or a declaration as statements, and leaves their values in
 * their places. Operands that Clang would have evaluated before such a call still are. */
void hoist(struct machine *machine, struct node *node, struct ir *out);

/* Puts `value` in the place of what a marker holds, and gives that. */
struct ir *exchange(struct ir *marker, struct ir *value);

/* Has a condition or a jump leave its bit in `passed`, if work-items may part there. */
void note_branch(struct machine *machine, struct node *node);

/* What those do who are not at a stop when it is chosen: they find the branch to blame, and record
 * a fault if they are missed. */
struct ir *blaming(const struct machine *machine, const struct stop *stop);
