/* The syntax tree of the functions that a kernel reaches, as the user wrote them. The front end
 * makes it, and the analyses note what they find in it. Nothing changes its shape: checks work on
 * ir.h. */
#pragma once
#include "rewrite/source/unit.h"
#include "rewrite/tree/types.h"

enum node_kind {
    NODE_OTHER,       /* an expression that needs nothing but its children's rewriting */
    NODE_STATEMENT,   /* the same for a statement */
    NODE_DECLARATION, /* of `variable`; the child, if any, is its initial value */
    NODE_PROTOTYPE,   /* of `function`, inside a body */
    NODE_RETURN,
    NODE_ASSEMBLY,
    NODE_PARENTHESES,
    NODE_VARIABLE,
    NODE_UNNAMED, /* a string or a compound literal */
    NODE_ELEMENT, /* `*p`, or `p[i]` with the pointer first */
    NODE_MEMBER,  /* its child is a struct, or points at one */
    NODE_LANES,   /* `v.xy`; its child is a vector, or points at one */
    NODE_LANE,    /* `v[i]` */
    NODE_ADDRESS, /* `&x` */
    NODE_DECAY,   /* an array as a pointer */
    NODE_CAST,
    NODE_ASSIGN, /* with an `operation` unless it is plain */
    NODE_STEP,   /* ++ or -- */
    NODE_NEGATE,
    NODE_BINARY,
    NODE_CHOICE,
    NODE_CALL /* the children are the arguments */
};

/* Tells apart the statements, and a few expressions, that share a kind. */
enum node_form {
    FORM_NONE,
    FORM_BLOCK,
    FORM_DECLARATIONS,
    FORM_IF,
    FORM_SWITCH,
    FORM_CASE, /* or `default` */
    FORM_FOR,
    FORM_WHILE,
    FORM_DO,
    FORM_BREAK,
    FORM_CONTINUE,
    FORM_GOTO,
    FORM_LABEL,
    FORM_INITIALIZERS, /* `{a, b}`, or the parts of a vector literal */
    FORM_DESIGNATED,   /* `.name = value`, and what else libclang has no name for */
    FORM_COMPOUND_LITERAL,
    FORM_STATEMENT_EXPRESSION
};

/* Among whom a value is certainly the same: see analysis/uniform.h. */
enum variation { SAME_IN_GROUP, SAME_IN_SUB_GROUP, VARIES };

struct node {
    enum node_kind kind;
    enum node_form form;
    struct unit *unit;
    struct function *owner; /* that it is in */
    unsigned order;         /* in the program: it rises as a kernel's nodes are evaluated */
    unsigned index;         /* among the program's: see debug_node */
    int first, last;        /* tokens */
    const struct type *type;
    struct node *parent, **children;
    int count;
    bool is_implicit; /* a cast that is not written */
    bool is_postfix;
    bool is_foreign; /* a call of a built-in that only the driver knows */
    bool has_effect; /* it or a part of it has an effect, reads through a pointer or divides */
    const char *operation;
    const char *name; /* of a member, of lanes, or of what is called */
    long long offset; /* of a member */
    bool is_bounded;  /* a member whose own length limits what may be reached through it */
    struct variable *variable;
    struct function *function; /* NULL for a built-in */
    struct declaration *prototype;
    const struct variable
        *handle;      /* the parameter that an image or a sampler argument comes from */
    bool is_constant; /* then it has these values; a sampler has only the first */
    long long integer;
    double real;

    uint64_t taint, copied;   /* see analysis/taint.h */
    enum variation variation; /* for these two, see analysis/uniform.h */
    unsigned collectives;
    bool is_acquired; /* it depends on what an atomic has read: see analysis/hand_offs.h */
};

/* What is known of a pointer, wherever it is used. See analysis/pointers.h. */
struct pointer_facts {
    bool may_be_lost;
    long long room, align; /* bytes that are certainly valid from it on, and their alignment */
    uint64_t regions;      /* see device/shadows.h */
    bool may_have_moved;   /* else it is one of the kernel's arguments, as the launch gave that */
};

struct variable {
    const char *name;
    const struct type *type;
    struct unit *unit;
    int token;
    int number; /* unique in the program */
    bool is_parameter;
    bool is_static; /* it lasts as long as the program */
    bool is_address_taken;
    int parameter_index;
    struct node *initial;      /* NULL for a static one, whose value must stay a constant */
    struct function *function; /* NULL at file scope */
    struct list changes;       /* the nodes that assign to it */
    void *cursor;              /* the front end's, of a static one */
    struct pointer_facts points_to;
    uint64_t region;  /* what a pointer to it has; 0 for constant memory */
    int shadow_index; /* its place among the variables in local and global memory */
    uint64_t taint, copied;
    bool is_set_when_read; /* see analysis/symbolic/execution.h */
    bool starts_unset, is_acquired;
    enum variation variation;
    bool is_in_assembly;     /* in an operand for which is_in_place holds */
    struct node *as_pointee; /* its name in a static variable's initial value, or NULL */
    struct list uses;        /* the nodes that name it */
};

struct declaration {
    struct function *function;
    struct unit *unit;
    int first;       /* the first token of all, specifiers included */
    int name;        /* token */
    int open, close; /* the parentheses of the parameters */
    int body, last;  /* the braces; 0 for a prototype */
    bool is_kernel;
    void *cursor; /* the front end's */
};

/* See analysis/hand_offs.h. */
struct hand_offs {
    int waits_from, tells_until;  /* tokens, or 0 */
    bool returns;                 /* something that is acquired */
    bool is_guarded, is_followed; /* a caller may have waited, or may go on to tell */
};

struct function {
    const char *name;
    unsigned index; /* among those that are reached */
    struct declaration *definition;
    struct list declarations;
    const struct type *result;
    struct list parameters;
    struct node *body;  /* NULL until it is reached */
    struct list nodes;  /* all of the body's, children before parents */
    struct list locals; /* variables, parameters included */
    struct list calls;  /* the nodes that call it */
    bool is_entry;      /* a kernel that the twin can launch */
    bool has_jumps;     /* into a statement from outside; or assembly, which can assign too */
    bool has_unevaluated_calls; /* as in sizeof; they need its own prototype */
    struct pointer_facts returned;
    uint64_t taint, copied;
    enum variation variation; /* of its result */
    unsigned collectives;
    bool is_machine; /* see checks/barriers/machine.h */
    struct list labels, gotos;
    struct body *called, *launched; /* see builder.h; NULL where it has none */
    struct hand_offs hand_offs;
    struct list swaps;                          /* its calls of compare-and-swap */
    bool has_calls_surveyed, is_called_in_loop; /* for analysis/repetition.c */
};

struct program {
    struct function *kernel; /* the one that was asked for */
    struct list units;
    struct list nodes;     /* of all the reached functions, children before parents */
    struct list indexed;   /* those that are still in a function's tree, by their `index` */
    struct list reached;   /* functions */
    struct list variables; /* those that the reached functions name */
    struct map functions, variables_by_cursor;
    bool shares_variables;      /* a reached function uses a variable that outlasts the launch */
    struct list pointees;       /* the constants that static variables start out pointing at */
    bool has_unlisted_pointees; /* those may point at something else too */
    bool imports_pointers;      /* it may follow a pointer that none of its own objects gave */
    unsigned lost_spaces;     /* a bit for each space in which a pointer can lose its provenance */
    uint64_t regions[SPACES]; /* all that there are in each */
    struct list shadowed;     /* the variables in local and global memory */
    long long escaped_grain;  /* for these two, see taint.h */
    uint64_t escaped_taint;
    bool has_tainted_escapes; /* all of those variables have a taint */
    bool has_fences;
    uint64_t acquired_regions;
    unsigned checks;         /* groups, and the REWRITE_ flags */
    const char *parse_error; /* the first that matters */
};

/* Takes off parentheses and the casts that are not written. */
struct node *stripped(struct node *node);
struct node *unparenthesised(struct node *node);

/* Whether `inner` is `outer`, or a part of it. */
bool holds(const struct node *outer, const struct node *inner);

bool is_lvalue(const struct node *node);
bool is_null_pointer(struct node *node);

/* Whether an integer expression is a constant with no effect, and its value. */
bool constant_value(const struct node *node, long long *value);

/* Whether a pointer, image or sampler variable has its provenance in a variable beside it. */
bool keeps_provenance(const struct variable *variable);

/* The array or vector whose own length limits an index into it, or NULL. */
struct node *indexed_array(const struct node *node);

/* Where an lvalue's path starts: a variable, an unnamed value, or the `*p`, `p[i]` or `p->name`
 * that follows a pointer. */
struct node *root_of(struct node *lvalue);

/* Whether nothing takes an expression's value. */
bool is_discarded(const struct node *node);

bool is_expression(const struct node *node);

/* These take NULL. */
bool is_form(const struct node *node, enum node_form form);
bool is_loop(const struct node *node);

/* The parts of a `for`, `while` or `do` statement, any of which may be NULL. */
struct loop {
    struct node *start, *condition, *step, *body;
};

struct loop loop_of(const struct node *statement);

/* Whether a node calls one of these built-ins; or, for the second, one whose name starts so. */
bool calls_builtin(const struct node *node, const char *names);
bool calls_family(const struct node *node, const char *prefix);

/* Whether a node is a read_image or a write_image of an image with one sample and one level. */
bool touches_texel(const struct node *node);

/* An array's layers are one more axis, as in image2d_array_t. */
bool has_layers(const struct type *image);
int axes_of_image(const struct type *image);

/* Whether it calls sincos, __builtin_add_overflow or their like, which store through their last
 * argument. */
bool has_second_result(const struct node *node);

/* Whether it calls the compiler's memcpy, memmove or memset, and drops the pointer that comes
 * back. */
bool is_memory_call(const struct node *node);

/* How many elements a vloadN, a vstoreN or one of their forms for halves moves, and how many it
 * steps over for each of its index. */
struct vector_access {
    long long lanes, stride;
    bool is_aligned;
};

struct vector_access vector_access_of(const struct node *call);

/* How many elements a work-item moves, if it is one of Intel's block reads or writes of a buffer;
 * else 0. */
int block_lanes(const struct node *node);

/* Whether assembly takes an operand as an lvalue: it is an output, or stays in memory. */
bool is_in_place(const struct node *operand);

/* Whether an expression names no variable and calls nothing. */
bool is_literal(const struct node *node);

/* The floating-point product that a node is, but for parentheses and signs; or NULL. A compiler may
 * fuse it with a sum around it. */
struct node *product_in(struct node *node);

/* A node's text for a message: short, and on one line. */
const char *shown_text(const struct node *node);
