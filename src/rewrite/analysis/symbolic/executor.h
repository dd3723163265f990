/* What the files of symbolic execution share. */
#pragma once
#include "rewrite/analysis/symbolic/execution.h"
#include "rewrite/analysis/symbolic/states.h"
#include "rewrite/tree/cells.h"

/* The work-items that have left by one way so far, and what they returned. */
struct exit {
    struct state state;
    struct value result;
    unsigned uses;
};

struct frame {
    struct function *function;
    struct frame *caller;
    struct exit returned, *broken, *continued;
    struct state *waiting; /* for a later label of the innermost `switch` */
};

struct executor {
    const struct program *program;
    struct terms *terms;
    struct state state;
    struct frame *frame;
    struct storage **storages; /* for each variable */
    struct list live;          /* those that have a slot, by that */
    struct list visits;
    size_t varying_visits; /* those whose offset is no constant */
    bool *was_reached;
    struct list unfollowed; /* functions that are still to be gone through, for any arguments */
    struct map tables, loops;
    size_t effort;
};

/* Past these, loops are not unrolled; calls are not followed; and nothing is proved. */
enum { EFFORT_TO_UNROLL = 200000, EFFORT_TO_FOLLOW = 500000, MOST_EFFORT = 3000000 };

/* execution.c */
struct value call_function(struct executor *executor, struct node *call);
void note_reached(struct executor *executor, const struct node *node, bool with_parts);
/* The visit's own guard, if any, counts beside the tests on the way to it. */
void note_visit(struct executor *executor, struct visit visit);
void note_number(struct executor *executor, const struct node *node, enum visit_kind kind,
                 unsigned term);

/* Gives the state of the work-items for which the truth does not hold, and goes on with the rest.
 */
struct state fork_on(struct executor *executor, unsigned truth);
void join_with(struct executor *executor, const struct state *other);

/* statements.c and loops.c */
void execute(struct executor *executor, struct node *statement);
void execute_loop(struct executor *executor, struct node *statement);
void leave_by(struct executor *executor, struct exit *exit, struct value result);

/* How often work-items have left by the ways that are open now. Where a statement leaves that as it
 * was, all that came to it go on after it. */
unsigned exits_taken(const struct executor *executor);

/* counters.c. An integer or a pointer's offset that a loop changes. */
struct counter {
    unsigned unknown;     /* at the start of a round */
    unsigned start, next; /* before the first round; after this one, or 0 */
    struct number_type type;
};

/* Defines those whose steps are regular. `path` is that of a round that goes on to the next, from
 * `entry` on. The unknowns after the first `outside` are the loop's own. */
void define_counters(struct terms *terms, struct list counters, const struct path *path,
                     const struct path *entry, unsigned outside);

/* expressions.c, operators.c, builtins.c and initializers.c */
struct value evaluate_node(struct executor *executor, struct node *node);
unsigned evaluate_truth(struct executor *executor, struct node *condition);
struct value evaluate_builtin(struct executor *executor, struct node *call);
struct value evaluate_initial(struct executor *executor, struct node *initial,
                              const struct type *type);

struct operand {
    struct value value;
    const struct type *type;
};

/* images.c. The first gives what a query of an image's size does, and else nothing. */
struct value evaluate_image_query(struct terms *terms, const struct node *call);
void note_texel_write(struct executor *executor, const struct node *call, struct operand at);

struct value converted_value(struct terms *terms, struct operand from, const struct type *type);
struct value binary_value(struct terms *terms, const char *sign, struct operand left,
                          struct operand right, const struct type *type);
struct value unary_value(struct terms *terms, char sign, struct operand operand,
                         const struct type *type);

/* Each lane from `one` where that of the condition is set, and else from `other`. */
struct value selected_value(struct terms *terms, struct operand condition, struct operand one,
                            struct operand other, const struct type *type);

struct address moved_by(struct terms *terms, struct address address, unsigned count,
                        long long stride);

/* locations.c and memory.c */
struct location {
    struct address address;
    enum space space;
    const struct type *type;
    unsigned is_valid;  /* a truth: that its indices are inside their arrays; 0 if it has none */
    struct lanes lanes; /* of the vector there, if a swizzle chooses some */
    bool may_stray;
};

struct location locate_lvalue(struct executor *executor, struct node *lvalue);
struct location location_at(struct address address, struct node *pointer);
struct address address_of_lvalue(struct executor *executor, struct node *node);
struct storage *storage_of(struct executor *executor, struct variable *variable);

struct value load(struct executor *executor, const struct location *location);
void store(struct executor *executor, const struct location *location, struct value value);

/* Starts a variable's life. With no value it is unset. */
void declare(struct executor *executor, struct variable *variable, const struct value *value);
void forget_declared_in(struct executor *executor, const struct node *statement);

/* What is not followed may read and write any variable that a pointer can lead to. */
void expose_variables(struct executor *executor);
