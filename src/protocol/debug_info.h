/* The tables of a manifest that give a trace its meaning: see trace/trace.h. Other twins have
 * only their functions. A row names another by its index, or by NO_INDEX. */
#pragma once
#include "protocol/places.h"

#define NO_INDEX UINT32_MAX

enum debug_type_kind {
    DEBUG_OPAQUE, /* void, an image, a sampler, an event, a pipe */
    DEBUG_NUMBER,
    DEBUG_VECTOR,
    DEBUG_ARRAY,
    DEBUG_POINTER,
    DEBUG_RECORD /* a struct or a union */
};

struct debug_type {
    const char *name; /* as the user knows it; empty for a plain array or pointer */
    uint64_t size;
    uint64_t length;  /* of a vector or an array */
    uint32_t kind;    /* enum debug_type_kind */
    uint32_t number;  /* enum value_type, of a number */
    uint32_t element; /* the type of a vector's lanes, of an array's elements, or of a pointee */
    uint32_t space;   /* enum space, of a pointee */
    uint32_t first_member, member_count;
};

struct debug_member {
    const char *name; /* empty for an anonymous struct or union */
    uint64_t offset;
    uint64_t type;
};

struct debug_function {
    const char *name;
    struct source_place call; /* if there is only one; its line is else 0 */
    uint32_t caller;          /* the function that has that call */
    uint32_t is_launched;
    uint32_t entry;  /* the point at its name */
    uint32_t result; /* a type */
};

/* What holds bytes. Object i is what the kernel's argument i points at, with the parameter's name
 * and the type of one element; or it is empty, if that is no pointer. The variables follow. */
struct debug_object {
    const char *name;
    uint32_t type;
    uint32_t space;       /* enum space */
    uint32_t function;    /* NO_INDEX for an argument's memory, and at file scope */
    uint32_t parameter;   /* its place among its function's, or NO_INDEX */
    uint32_t from, until; /* the `token`s of the points that have it in scope */
    uint64_t depends;     /* of a variable: see DEPENDS_ below */
    uint64_t is_const;    /* of an argument's memory */
};

/* What a value may depend on is a set. It has the regions of the kernel's arguments whose contents
 * count, as in device/shadows.h, and these. */
#define DEPENDS_ON_ARGUMENTS (((uint64_t)1 << 48) - 1)
#define DEPENDS_ON_CHANCE ((uint64_t)1 << 48) /* atomics, assembly, the clock, addresses */
#define DEPENDS_ON_GROUPS ((uint64_t)1 << 49) /* the size of work-groups */
#define DEPENDS_ON_LOCAL ((uint64_t)1 << 50)  /* what is in local memory */
#define DEPENDS_ON_UNSET ((uint64_t)1 << 51)  /* a variable that may be read before it is set */
#define DEPENDS_ON_ROUND ((uint64_t)1 << 52)  /* which time round a loop, or which call, it is */

/* A place at which a tracing twin records an event. */
struct debug_point {
    struct source_place place;
    uint32_t function; /* NO_INDEX at file scope */
    uint32_t token;    /* rises through a function's text */
    uint32_t node;     /* or NO_INDEX */
    uint32_t object;   /* that its events are about; NO_INDEX if they go through a pointer */
    uint32_t space;    /* enum space, of that pointer */
    uint32_t is_step;
};

enum debug_node_kind {
    DEBUG_OTHER,
    DEBUG_PART,       /* a variable, or a fixed part of one, such as `p.size.x` */
    DEBUG_LOAD,       /* any other lvalue */
    DEBUG_ASSIGNMENT, /* or a declaration */
    DEBUG_CALL,       /* of one of the program's functions */
    DEBUG_COMPARISON, /* of integers */
    DEBUG_SUM,        /* of integers; or parentheses, or a conversion that loses nothing */
    DEBUG_LOOP,       /* the `object` of these two is the node of the condition, or NO_INDEX */
    DEBUG_BRANCH      /* an `if` or a `switch` */
};

/* A node of the syntax tree. Children come before their parents, so the nodes that one holds are
 * those from `first` up to itself. A site names its node. */
struct debug_node {
    const char *text; /* of a part, a load, a comparison, or an operand of that */
    const char *sign; /* of a comparison */
    uint32_t kind;    /* enum debug_node_kind */
    uint32_t first, parent;
    uint32_t type;
    uint32_t object, offset; /* of a part */
    uint32_t line, token;
    uint64_t depends; /* its value */
    uint64_t control; /* whether it is evaluated */
};
