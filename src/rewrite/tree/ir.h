/* The tree of a twin's code, which passes rewrite, and the functions that build it.
 *
 * What the user wrote stays an IR_SOURCE node: its tokens, with an operand in place of each child.
 * So a construct that no pass knows is printed as it was written, and the driver reads it as
 * before.
 *
 * A *repeatable* expression has no effect, and gives the same value wherever it stands. A node may
 * have several parents, if it is repeatable or if only one of them runs. */
#pragma once
#include "rewrite/tree/tree.h"

/* A statement has no semicolon of its own: a list puts one after each. */
enum ir_kind {
    IR_SOURCE,
    IR_MARKER,   /* its operand, with a `role` that passes look for */
    IR_NAME,     /* `text`: a name, a number or an operator */
    IR_VARIABLE, /* of the rewriter's, with its initial value, if any, as its operand */
    IR_TYPE,
    IR_CALL,    /* of `text` */
    IR_PREFIX,  /* `text` operand */
    IR_POSTFIX, /* operand `text`, such as ".x" */
    IR_INDEX,
    IR_BINARY,
    IR_CHOICE,
    IR_CAST,
    IR_SEQUENCE, /* the comma operator */

    IR_DECLARATION, /* of its operand, a variable */
    IR_LIST,        /* statements, with no scope of their own */
    IR_BLOCK,
    IR_ONCE,    /* do { } while (0): statements that stand where one did */
    IR_FOREVER, /* for (;;) { } */
    IR_IF,
    IR_JUMP, /* `text`, with a label or a value as its operand */
    IR_LABEL,

    IR_ONLY_IF, /* #if: a condition, and a statement or a parameter */
    IR_DEFINE,  /* `text` as its operand */
    IR_STRUCT,  /* `type`, with its members */
    IR_PRAGMA   /* enables the extension `text` */
};

enum role {
    ROLE_NODE,   /* all that evaluates `source`, with its checks */
    ROLE_CALL,   /* a call of one of the program's functions: `details` is the IR_CALL */
    ROLE_ACCESS, /* an access to memory, made as written: see lower/access.h */
    ROLE_OBJECT, /* gives a provenance its object: see lower/pointers.h */
    ROLE_SLOT    /* a value that a later pass may fill in */
};

struct ir {
    enum ir_kind kind;
    const struct type *type; /* of its value, where it is known */
    const char *text;
    struct ir **operands;
    int count;
    bool is_repeatable;
    unsigned visit; /* the last walk that came by */

    struct node *source;       /* of a source node or a marker */
    int first, last;           /* the tokens of a source node, */
    struct node *const *slots; /* and the children whose tokens its operands replace */
    enum role role;
    void *details;
    long long align; /* of a variable, if more than its type's */
};

struct ir *ir_new(enum ir_kind kind, const char *text, int count, struct ir *const *operands);
void ir_add(struct ir *ir, struct ir *operand);

#define OPERANDS(...)                                                                \
    (int)(sizeof(struct ir *[]){__VA_ARGS__} / sizeof(struct ir *)), (struct ir *[]) \
    {                                                                                \
        __VA_ARGS__                                                                  \
    }

/* With no operands it is printed exactly as it was written. Otherwise add one for each child. */
struct ir *ir_source(struct node *node);

/* Operands `from` up to `to` of a source node, among the tokens from `first` to `last`. */
struct ir *ir_slice(const struct ir *source, int from, int to, int first, int last);

struct ir *ir_marker(enum role role, struct node *source, void *details, struct ir *operand);
bool is_marker(const struct ir *ir, enum role role);

/* The user's node, if `ir` is one of that kind that still stands as an operation; else NULL. */
struct node *written_as(const struct ir *ir, enum node_kind kind);

struct ir *ir_name(const char *name);
struct ir *ir_int(long long value);
struct ir *ir_bits(uint64_t bits); /* a ulong */
struct ir *ir_nothing(void);       /* (void)0 */
struct ir *ir_type(const struct type *type);

/* A name as the .cl files spell it, such as "clsan_fits" or "CLSAN_CELLS". */
const char *device_name(const char *name);
struct ir *ir_device(const char *name);
#define ir_helper(name, ...) ir_new(IR_CALL, device_name(name), OPERANDS(__VA_ARGS__))

/* The work-item's context, which most helpers take first, and a member of it. */
struct ir *ir_context(void);
struct ir *ir_in_context(const char *member);

struct ir *ir_prefix(const char *sign, struct ir *operand);
struct ir *ir_member(struct ir *whole, const char *name);
struct ir *ir_arrow(struct ir *pointer, const char *name);
struct ir *ir_index(struct ir *array, struct ir *index);
struct ir *ir_binary(struct ir *left, const char *sign, struct ir *right);
struct ir *ir_assign(struct ir *lvalue, struct ir *value);
struct ir *ir_choice(struct ir *condition, struct ir *then, struct ir *otherwise);
struct ir *ir_cast(const struct type *type, struct ir *value);
struct ir *ir_sizeof(struct ir *operand);

/* `left && right`, where `left` may be NULL. */
struct ir *ir_and(struct ir *left, struct ir *right);

/* A pointer as a pointer to bytes in `space`, and as a number. */
struct ir *ir_bytes(enum space space, struct ir *pointer);
struct ir *ir_address(struct ir *pointer);

/* An empty sequence, for steps to be added to; and that sequence, ended by its value. */
struct ir *ir_steps(void);
struct ir *ir_then(struct ir *steps, struct ir *value);

#define ir_sequence(...) ir_new(IR_SEQUENCE, NULL, OPERANDS(__VA_ARGS__))

struct ir *ir_statements(enum ir_kind kind);
struct ir *ir_if(struct ir *condition, struct ir *then);
struct ir *ir_jump(const char *keyword, struct ir *operand); /* which may be NULL */
struct ir *ir_only_if(struct ir *condition, struct ir *inner);

/* Calls `change` on each node once, operands first, and puts what it gives in the node's place. It
 * does not look into what it is given back. */
struct ir *ir_rewrite(struct ir *root, struct ir *(*change)(void *state, struct ir *ir),
                      void *state);
