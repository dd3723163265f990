/* The reply to a "rewrite" request: a twin's source, and the tables that the layer needs to launch
 * it and to put its faults into words.
 *
 * Each row of a table has its strings first, and then only fixed-width numbers. Once read, no
 * string is NULL. */
#pragma once
#include "base/fields.h"
#include "device/shadows.h"
#include "protocol/debug_info.h"
#include "solver/claims.h"

#include <jansson.h>

/* All but a value have a word: see device/records.h. */
enum parameter_kind { PARAMETER_VALUE, PARAMETER_POINTER, PARAMETER_IMAGE, PARAMETER_SAMPLER };

struct parameter {
    const char *name;
    const char *type; /* as it stands before the name: "global int *", "float " */
    uint64_t size;    /* of a value; 0 for a handle, such as a pipe */
    uint32_t kind;    /* enum parameter_kind */
    uint32_t space;   /* enum space, of what a pointer points at */
};

/* A number in an argument that is passed by value, or a vector or an array of numbers. */
struct argument_member {
    const char *name;   /* "origin.x"; empty where it is the whole argument */
    uint32_t parameter; /* among the manifest's */
    uint32_t offset, count;
    uint16_t size; /* of one number */
    uint16_t type; /* enum value_type */
};

struct signature {
    const char *name;
    uint32_t first, count; /* among the manifest's parameters */
};

/* An object that a kernel declares, or makes without a name. */
struct named_object {
    const char *name;
    const char *declared; /* "file:line", or empty */
    uint64_t space;       /* enum space */
    uint64_t size, row;   /* in bytes; only an array of arrays has rows */
};

/* An array inside a struct. */
struct part {
    const char *name;
};

/* A variable in local or global memory, which may have shadows. */
struct shadowed_variable {
    uint64_t size;
    uint32_t region, is_local;
};

/* What all sites together do to one region: see device/shadows.h. */
struct region_use {
    uint64_t element;       /* the size of the largest type that it is taken as */
    uint64_t carries;       /* the regions whose unset values may be stored in it */
    uint32_t regular_sizes; /* a bit for each, of the accesses that a launch can make regular; */
    uint32_t regular_mode;  /* and their kinds. See rewrite/checks/bounds/guards.cl */
    uint32_t mode;          /* CLSAN_READ and CLSAN_WRITE */
    uint32_t wild;          /* the same, of the sites that have no touch among the claims */
    uint32_t kinds;         /* CLSAN_CHANGES and CLSAN_PLAIN */
    uint32_t shift;     /* the logarithm of its granule: the bytes that no access cuts through */
    uint64_t is_opaque; /* it goes to code that is not checked */
    uint64_t accesses;  /* as in twin_facts; 1 only for a plain one that no work-item repeats */
    uint64_t steering_bits; /* of an argument that is passed by value: see analysis/steering.h */
};

/* Something that is not checked. */
struct gap {
    const char *reason;
    uint64_t site;
};

struct barrier {
    uint32_t site, fences;
};

/* One that its kernel never reads. */
struct unread_parameter {
    uint32_t parameter; /* among the manifest's */
    uint32_t site;      /* its name, with the type of its value */
    uint32_t is_named;  /* somewhere in the kernel's body */
};

enum number_class { NUMBERS_UNKNOWN, NUMBERS_INTEGER, NUMBERS_FLOATING };

#define NO_SITE UINT32_MAX

/* A buffer argument that the kernel takes as only one class of number. */
struct number_use {
    uint32_t argument;
    uint32_t class; /* enum number_class */
    uint32_t load;  /* a site that computes with what was there before the launch, or NO_SITE */
    uint32_t store; /* one that stores a number that the kernel has made, or NO_SITE */
};

/* CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE, as the rewriter reads them. */
enum { FENCE_LOCAL = 1, FENCE_GLOBAL = 2 };

enum { HALF_DIGITS = 11, LARGEST_HALF = 65504 };

/* A checked place in a kernel. A check fills in the facts that its wording needs. */
struct site {
    const char *operation; /* an operator, a built-in or a keyword */
    const char *operand;   /* the user's text for the value or the array in question */
    const char *type;      /* of an element, or of a result */
    struct source_place place;
    uint32_t function, node;          /* among the manifest's */
    uint32_t order;                   /* sorts sites as a work-item meets them */
    uint32_t expression;              /* the same for all sites of one full expression */
    uint32_t messages, message_count; /* one for each of its faults */
    uint16_t mode;                    /* CLSAN_READ and CLSAN_WRITE */
    uint16_t lanes;
    int64_t bytes, front, align, stride; /* of an access; it leaves `front` bytes alone */
    uint32_t value_types[3];             /* of a record's `where`, `extent` and `base` */
    uint32_t detail;                     /* the check's own */
    uint32_t can_be_compact;             /* its check can be one call, with no branch */
    int32_t claim;                       /* then, one whose proof takes that away; or -1 */
};

/* How one kind of fault is told. The last four strings are templates:
 * see layer/wording/checks.h. */
struct fault_message {
    const char *kind;    /* of the finding */
    const char *key;     /* tells it from other faults of that kind at one place, across reports */
    const char *wording; /* if not empty, a function in layer/wording does the templates' job */
    const char *text;    /* follows the kernel's name */
    const char *label, *hint;
    const char *other_label; /* if not empty, the record's first value is a second site */
    uint32_t severity;       /* enum severity */
    uint32_t group;          /* that must be on for it to be told; 0 if it always is */
};

/* The part of a manifest that is no table. */
struct twin_facts {
    struct region_use regions[CLSAN_REGIONS];
    uint64_t buffers;         /* the regions that are arguments in global or constant memory */
    uint64_t read, written;   /* the regions that it may, whichever checks it has */
    uint64_t asks_for_range;  /* its size, or a number that depends on that */
    uint64_t node_count;      /* of its syntax tree */
    uint64_t private_words;   /* a guess at the registers that a kernel's own variables take */
    uint32_t first_variable;  /* the object number of `variables[0]` */
    uint32_t first_race_site; /* the sites that race shadows name are numbered from here on */
    uint32_t race_site_count;
    uint32_t counter_stride;             /* see CLSAN_COUNTER_AT; 0 if it counts nothing */
    uint8_t shares_variables;            /* its kernels must all run from this twin, or none may */
    uint8_t needs_svm_ranges;            /* it looks pointers up among them */
    uint8_t has_sub_groups;              /* it has sub-group barriers */
    uint8_t has_global_phases;           /* a barrier or a copy orders global memory */
    uint64_t local_regions, local_taint; /* and those whose unset values may be stored there */
    uint64_t escaped_taint; /* the regions whose unset values may reach a variable whose address is
                               taken */

    /* See layer/shadows/schedule.h. */
    uint64_t accesses;          /* a guess at how many checked ones a work-item makes */
    uint64_t likely_accesses;   /* the same, with more for each loop of a nest */
    uint64_t steering_contents; /* the regions whose contents decide which those are */
    uint8_t has_fixed_pattern, has_fixed_local_pattern;
    uint8_t depends_on_groups;    /* its pattern does, on their size */
    uint8_t has_unclaimed_checks; /* of bounds, which no proof can take away */
};

#define TABLE_OF(type)    \
    struct {              \
        const type *rows; \
        size_t count;     \
    }

struct manifest {
    struct twin_facts facts;
    struct span texts; /* fields: each unit's source. See protocol/rewriting.h for its macros */
    struct problem problem;
    TABLE_OF(struct signature) kernels;
    TABLE_OF(struct parameter) parameters;
    TABLE_OF(struct argument_member) argument_members;
    TABLE_OF(struct unread_parameter) unread;
    TABLE_OF(struct number_use) numbers;
    TABLE_OF(struct named_object) variables;
    TABLE_OF(struct part) parts;
    TABLE_OF(struct shadowed_variable) shadowed;
    TABLE_OF(struct gap) gaps;
    TABLE_OF(struct barrier) barriers;
    TABLE_OF(struct site) sites;
    TABLE_OF(struct fault_message) messages;
    TABLE_OF(struct debug_type) types;
    TABLE_OF(struct debug_member) members;
    TABLE_OF(struct debug_function) functions;
    TABLE_OF(struct debug_object) objects;
    TABLE_OF(struct debug_point) points;
    TABLE_OF(struct debug_node) nodes;
};

/* Appends the fields that follow "ok". A string that is NULL is sent as an empty one. */
void manifest_write(const struct manifest *manifest, struct text *reply);

/* Takes the fields that follow "ok", which must outlast the manifest. On failure, which is for lack
 * of memory or a damaged reply, the manifest is left empty. */
bool manifest_read(struct manifest *manifest, struct span reply);

/* For one that was read, or is zero. */
void manifest_free(struct manifest *manifest);

/* NULL if the twin does not have that kernel. */
const struct signature *manifest_kernel(const struct manifest *manifest, const char *name);

/* NULL if `kernel` is, or if it has no such parameter. */
const struct parameter *manifest_parameter(const struct manifest *manifest,
                                           const struct signature *kernel, size_t index);

/* The place as finding_add_source takes it. The caller owns the result. */
json_t *place_json(const struct source_place *place);

/* "global", and so on. */
const char *space_word(enum space space);
