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
    IR_NAME,     /* `text`: a name, a number, an operator or a keyword */
    IR_VARIABLE, /* of the rewriter's, with its initial value, if any, as its operand */
    IR_TYPE,
    IR_CALL, /* of `text` */
    IR_MEMBER,
    IR_ARROW,
    IR_INDEX,
    IR_PREFIX, /* this and the next five bind less tightly than those above */
    IR_BINARY,
    IR_ASSIGN,
    IR_CHOICE,
    IR_CAST,
    IR_SEQUENCE, /* the comma operator */

    IR_DECLARATION, /* of its operand, a variable */
    IR_LIST,        /* statements, with no scope of their own */
    IR_BLOCK,
    IR_ONCE,    /* do { } while (0): statements that stand where one did */
    IR_FOREVER, /* for (;;) { } */
    IR_IF,
    IR_IF_ELSE,
    IR_JUMP, /* `text`, with a label or a value as its operand */
    IR_LABEL,
    IR_JOINED, /* two parts of one statement, such as a label and what it labels */

    IR_ONLY_IF, /* #if: a condition, and a statement or a parameter */
    IR_DEFINE,  /* `text` as its operand */
    IR_STRUCT,  /* `type`, with its members */
    IR_PRAGMA   /* enables the extension `text` */
};

enum role {
    ROLE_NODE,    /* all that evaluates `source`, with its checks */
    ROLE_CALL,    /* a call of one of the program's functions: `details` is the IR_CALL */
    ROLE_ACCESS,  /* an access to memory, made as written: see lower/access.h */
    ROLE_OBJECT,  /* gives a provenance its object: see lower/pointers.h */
    ROLE_BARRIER, /* that a check adds to the collective `source`, and a vote before it can stand
                     for; with no `source`, a group's vote */
    ROLE_POINTER_SET, /* the assignment `source` to a pointer that keeps its provenance */
    ROLE_SLOT         /* a value that a later pass may fill in */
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

struct ir *ir_typed(const struct type *type, struct ir *ir);

/* Wherever a macro here takes an operand, a number will do. A uint64_t becomes a ulong. */
#define IR(operand) \
    _Generic(operand, struct ir *: ir_itself, uint64_t: ir_bits, default: ir_int)(operand)
struct ir *ir_int(long long value);
struct ir *ir_bits(uint64_t bits);

static inline struct ir *ir_itself(struct ir *ir)
{
    return ir;
}

/* Makes the last two arguments of ir_new, from up to 12 operands. */
#define OPERANDS(...) PICK_OPERANDS(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define PICK_OPERANDS(a, b, c, d, e, f, g, h, i, j, k, l, count, ...)                    \
    count, (struct ir *[])                                                               \
    {                                                                                    \
        OPERAND_AT(1, a, count), OPERAND_AT(2, b, count), OPERAND_AT(3, c, count),       \
            OPERAND_AT(4, d, count), OPERAND_AT(5, e, count), OPERAND_AT(6, f, count),   \
            OPERAND_AT(7, g, count), OPERAND_AT(8, h, count), OPERAND_AT(9, i, count),   \
            OPERAND_AT(10, j, count), OPERAND_AT(11, k, count), OPERAND_AT(12, l, count) \
    }
#define OPERAND_AT(place, operand, count) (place <= count ? IR(operand) : NULL)

/* With no operands it is printed exactly as it was written. Otherwise add one for each child. */
struct ir *ir_source(struct node *node);

/* Operands `from` up to `to` of a source node, among the tokens from `first` to `last`. */
struct ir *ir_slice(const struct ir *source, int from, int to, int first, int last);

struct ir *ir_marker(enum role role, struct node *source, void *details, struct ir *operand);
bool is_marker(const struct ir *ir, enum role role);

/* The user's node, if `ir` is one of that kind that still stands as an operation; else NULL. */
struct node *written_as(const struct ir *ir, enum node_kind kind);

#define ir_name(name) ir_new(IR_NAME, name, 0, NULL)
#define ir_type(type) ir_typed(type, ir_new(IR_TYPE, NULL, 0, NULL))
#define ir_prefix(sign, operand) ir_new(IR_PREFIX, sign, OPERANDS(operand))
#define ir_member(whole, name) ir_new(IR_MEMBER, name, OPERANDS(whole))
#define ir_arrow(pointer, name) ir_new(IR_ARROW, name, OPERANDS(pointer))
#define ir_index(array, index) ir_new(IR_INDEX, NULL, OPERANDS(array, index))
#define ir_binary(left, sign, right) ir_new(IR_BINARY, sign, OPERANDS(left, right))
#define ir_assign(lvalue, value) ir_new(IR_ASSIGN, NULL, OPERANDS(lvalue, value))
#define ir_choice(test, then, otherwise) ir_new(IR_CHOICE, NULL, OPERANDS(test, then, otherwise))
#define ir_cast(type, value) ir_typed(type, ir_new(IR_CAST, NULL, OPERANDS(value)))
#define ir_sizeof(operand) ir_new(IR_CALL, "sizeof", OPERANDS(operand))
#define ir_sequence(...) ir_new(IR_SEQUENCE, NULL, OPERANDS(__VA_ARGS__))
#define ir_nothing() ir_cast(&void_type, 0)

#define ir_statements(kind) ir_new(kind, NULL, 0, NULL)
#define ir_list(...) ir_new(IR_LIST, NULL, OPERANDS(__VA_ARGS__))
#define ir_if(test, then) ir_new(IR_IF, NULL, OPERANDS(test, then))
#define ir_jump(keyword, operand) ir_new(IR_JUMP, keyword, OPERANDS(operand))
#define ir_label(name) ir_new(IR_LABEL, name, 0, NULL)
#define ir_joined(first, second) ir_new(IR_JOINED, NULL, OPERANDS(first, second))
#define ir_goto(name) ir_jump("goto", ir_name(name))
#define ir_only_if(test, inner) ir_new(IR_ONLY_IF, NULL, OPERANDS(test, inner))

/* These take a name as the .cl files spell it, such as "clsan_fits" or "CLSAN_CELLS". */
#define device_name(name) arena_format("__%s", name)
#define ir_device(name) ir_name(device_name(name))
#define ir_helper(name, ...) ir_new(IR_CALL, device_name(name), OPERANDS(__VA_ARGS__))
#define device_type(name) named_type(arena_format("struct __%s", name))

/* The work-item's context, which most helpers take first, and a member of it. */
#define ir_here() ir_name(OURS "here")
#define ir_in_context(member) ir_arrow(ir_here(), member)

/* A pointer as a pointer to bytes in `space`, and as a number. */
#define ir_bytes(space, pointer) ir_cast(pointer_into(space, named_type("uchar")), pointer)
#define ir_address(pointer) ir_helper("CLSAN_ADDRESS", pointer)

/* Runs a list of statements before `statement`. It can stand wherever that could, and ends as that
 * does. `label` is a name for a label of its own, or NULL if `first` is one expression. */
struct ir *ir_after(struct ir *first, const char *label, struct ir *statement);

struct ir *ir_labelled(const char *label, struct ir *statement);

/* Widens the slot of a statement's operand over the pragmas and attributes before it, which must
 * stay next to it. */
void take_in_pragmas(struct ir *statement, int index);

/* One lane of a vector, or a scalar itself. */
struct ir *ir_lane(const struct type *type, struct ir *value, int lane);

/* `left && right`, where `left` may be NULL. */
struct ir *ir_and(struct ir *left, struct ir *right);

/* An empty sequence, for steps to be added to; and that sequence, ended by its value. */
#define ir_steps() ir_statements(IR_SEQUENCE)
struct ir *ir_then(struct ir *steps, struct ir *value);

/* Calls `change` on each node once, operands first, and puts what it gives in the node's place. It
 * does not look into what it is given back. */
struct ir *ir_rewrite(struct ir *root, struct ir *(*change)(void *state, struct ir *ir),
                      void *state);
