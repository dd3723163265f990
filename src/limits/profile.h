/* What a device can do, as far as clsan can take it on. */
#pragma once
#include "base/fields.h"

#include <CL/cl.h>

/* Those that clinfo prints on one line are neighbours. */
enum limit {
    LIMIT_UNITS,
    LIMIT_GROUP,
    LIMIT_SIDE_0,
    LIMIT_SIDE_1,
    LIMIT_SIDE_2,
    LIMIT_ALLOCATION,
    LIMIT_GLOBAL,
    LIMIT_LOCAL,
    LIMIT_CONSTANT,
    LIMIT_CONSTANT_ARGUMENTS,
    LIMIT_PARAMETERS,
    LIMIT_ALIGNMENT, /* in bits; the only one of which less allows more */
    LIMIT_IMAGES,
    LIMIT_READ_IMAGES,
    LIMIT_WRITE_IMAGES,
    LIMIT_READ_WRITE_IMAGES,
    LIMIT_SAMPLERS,
    LIMIT_WIDTH_2D,
    LIMIT_HEIGHT_2D,
    LIMIT_WIDTH_3D,
    LIMIT_HEIGHT_3D,
    LIMIT_DEPTH_3D,
    LIMIT_BUFFER_PIXELS,
    LIMIT_LAYERS,
    LIMIT_SUB_GROUPS,
    LIMIT_VARIABLE,
    LIMIT_PIPES,
    LIMIT_NON_UNIFORM,
    LIMIT_OUT_OF_ORDER,
    LIMIT_SVM, /* four, in the order of their bits */
    LIMIT_SVM_FINE,
    LIMIT_SVM_SYSTEM,
    LIMIT_SVM_ATOMICS,
    LIMITS
};

struct limit_facts {
    cl_device_info query;
    const char *name; /* of the query */
    size_t size;      /* of the answer; 0 where the limit is a part of one */
};

extern const struct limit_facts limit_facts[LIMITS];

struct profile {
    char name[128]; /* empty for no profile */
    cl_device_type type;
    int version, platform_version, c_version; /* such as 120 */
    cl_ulong limits[LIMITS];
    bool is_known[LIMITS];
    char abilities[16384]; /* extensions and OpenCL C features, with spaces */
};

/* `given` is a shipped profile's name, FILE or FILE:N. On failure `problem` says why. */
bool profile_load(const char *given, struct profile *profile, struct text *problem);

/* The name of the shipped profile at that index. False past the last. */
bool shipped_profile_name(size_t index, struct text *name);

bool profile_has(const struct profile *profile, const char *ability);

/* Whether the limit is known, and `amount` is past it. */
bool profile_lacks(const struct profile *profile, enum limit limit, cl_ulong amount);

/* The most that a program may use without asking the device; 0 where there is no such figure. */
cl_ulong portable_limit(enum limit limit);

/* 120 for "OpenCL 1.2 ..." or "OpenCL C 1.2 ..."; 0 for anything else. */
int version_in(const char *text);

/* The version that -cl-std asks for, or 0. */
int version_asked(const char *options);

/* Whether the device compiles that version of OpenCL C. */
bool profile_compiles(const struct profile *profile, int version);
