/* A twin while it is made: the bodies of its functions, what its prelude must define, and the
 * tables that give its records their meaning. */
#pragma once
#include "rewrite/analysis/reach.h"
#include "rewrite/tree/builder.h"

struct twin {
    struct program *program;
    struct list bodies; /* in the order of the text */
    struct ir *definitions;
    struct list listings;     /* none, or a block for each unit: see pointees.c */
    struct manifest manifest; /* but for its texts and its problem */
    struct proofs proofs;
    struct grains *grains; /* see checks/bounds/grains.h */
    unsigned stage;        /* the index of the pass that runs */
    unsigned known_count;  /* of the objects that a pointer of lost provenance is looked for in */
    bool has_events;       /* they are numbers: see checks/collectives/events.c */
    bool has_votes;        /* its groups need words of local memory to compare values in */
    struct map numbers;
};

/* Appends a row to one of the manifest's tables, and gives its index. */
#define ADD_ROW(table, row)                                                        \
    ((table).rows = grown((table).rows, (table).count, sizeof *(table).rows, row), \
     (unsigned)(table).count++)
const void *grown(const void *rows, size_t count, size_t size, const void *row);

/* Makes a site at `node` and gives its number. `messages` has a row for each of its faults, which
 * the check's .cl file numbers from 0. The other arguments are members of `struct site`. */
#define ADD_SITE(body, node, messages, ...) \
    add_site((body)->twin, node, messages, COUNT_OF(messages), (struct site){__VA_ARGS__})
unsigned add_site(struct twin *twin, const struct node *node, const struct fault_message *messages,
                  size_t count, struct site facts);

/* A site that has no faults of its own, for a finding to point at. */
unsigned add_place(struct twin *twin, const struct node *node, const char *operation);

/* Notes that something at `node` is not checked. */
void add_gap(struct twin *twin, const struct node *node, const char *reason);

/* The number that `key` was given; or, if it is new, `next`. */
unsigned number_of(struct twin *twin, const char *key, size_t next);

/* Has the prelude define a macro for the .cl files, if they need it. */
void define_macro(struct twin *twin, const char *name, struct ir *value);

/* The same for anything else; it is added once for each `key`. A call of a macro is taken to define
 * its first argument. */
void add_definition(struct twin *twin, const char *key, struct ir *definition);

/* `definition` is what follows a macro's name. The last alternative has no `condition`. */
struct alternative {
    const char *condition, *definition;
};

/* The name of a macro that is the first alternative whose condition holds in the variant. A driver
 * is far quicker to skip a macro's unused argument than to compile an arm that is never taken. */
const char *choose_macro(struct twin *twin, const struct alternative *alternatives);

#define DEFINE_STRUCT(twin, type, ...) \
    add_definition(twin, (type)->name, \
                   ir_typed(type, ir_new(IR_STRUCT, NULL, OPERANDS(__VA_ARGS__))))

/* Has a macro of a .cl file define the function `name`. */
#define INSTANTIATE(twin, macro, name, ...) \
    add_definition(twin, name, ir_helper(macro, ir_device(name), __VA_ARGS__))

/* The name of the helper `stem` for a type of number, such as "clsan_quotient_int4". */
const char *name_for_type(const char *stem, const struct type *type);

/* Enables the extension that a floating-point type needs, if any, for the helpers that take it. */
void enable_type(struct twin *twin, const struct type *type);

/* How a message shows one lane of that type. */
enum value_type value_type_of(const struct type *type);

/* A constant that is 1 in a twin for whose launch the claim is proved. It takes NO_CLAIM. */
struct ir *ir_proved(int claim);
