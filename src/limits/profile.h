/* What a device can do, as far as clsan can take it on. */
#pragma once
#include "base/embedded.h"
#include "base/fields.h"

#include <CL/cl.h>

/* Each limit, its query, the size of the answer, and the most that a program may use without asking
 * the device, or 0. That is OpenCL 1.2's minimum, but for work-groups: it promises only one item,
 * and most GPUs allow 256. Those that clinfo prints on one line are neighbours. */
#define EACH_LIMIT(LIMIT)                                                       \
    LIMIT(UNITS, MAX_COMPUTE_UNITS, 4, 0)                                       \
    LIMIT(GROUP, MAX_WORK_GROUP_SIZE, 8, 256)                                   \
    LIMIT(SIDE_0, MAX_WORK_ITEM_SIZES, 0, 0)                                    \
    LIMIT(SIDE_1, MAX_WORK_ITEM_SIZES, 0, 0)                                    \
    LIMIT(SIDE_2, MAX_WORK_ITEM_SIZES, 0, 0)                                    \
    LIMIT(ALLOCATION, MAX_MEM_ALLOC_SIZE, 8, 128 << 20)                         \
    LIMIT(GLOBAL, GLOBAL_MEM_SIZE, 8, 0)                                        \
    LIMIT(LOCAL, LOCAL_MEM_SIZE, 8, 32 << 10)                                   \
    LIMIT(CONSTANT, MAX_CONSTANT_BUFFER_SIZE, 8, 64 << 10)                      \
    LIMIT(CONSTANT_ARGUMENTS, MAX_CONSTANT_ARGS, 4, 8)                          \
    LIMIT(PARAMETERS, MAX_PARAMETER_SIZE, 8, 1024)                              \
    LIMIT(ALIGNMENT, MEM_BASE_ADDR_ALIGN, 4, 0) /* in bits; less allows more */ \
    LIMIT(IMAGES, IMAGE_SUPPORT, 4, 0)                                          \
    LIMIT(READ_IMAGES, MAX_READ_IMAGE_ARGS, 4, 128)                             \
    LIMIT(WRITE_IMAGES, MAX_WRITE_IMAGE_ARGS, 4, 8)                             \
    LIMIT(READ_WRITE_IMAGES, MAX_READ_WRITE_IMAGE_ARGS, 4, 0)                   \
    LIMIT(SAMPLERS, MAX_SAMPLERS, 4, 16)                                        \
    LIMIT(WIDTH_2D, IMAGE2D_MAX_WIDTH, 8, 8192)                                 \
    LIMIT(HEIGHT_2D, IMAGE2D_MAX_HEIGHT, 8, 8192)                               \
    LIMIT(WIDTH_3D, IMAGE3D_MAX_WIDTH, 8, 2048)                                 \
    LIMIT(HEIGHT_3D, IMAGE3D_MAX_HEIGHT, 8, 2048)                               \
    LIMIT(DEPTH_3D, IMAGE3D_MAX_DEPTH, 8, 2048)                                 \
    LIMIT(BUFFER_PIXELS, IMAGE_MAX_BUFFER_SIZE, 8, 65536)                       \
    LIMIT(LAYERS, IMAGE_MAX_ARRAY_SIZE, 8, 2048)                                \
    LIMIT(SUB_GROUPS, MAX_NUM_SUB_GROUPS, 4, 0)                                 \
    LIMIT(VARIABLE, MAX_GLOBAL_VARIABLE_SIZE, 8, 0)                             \
    LIMIT(PIPES, MAX_PIPE_ARGS, 4, 0)                                           \
    LIMIT(NON_UNIFORM, NON_UNIFORM_WORK_GROUP_SUPPORT, 4, 0)                    \
    LIMIT(OUT_OF_ORDER, QUEUE_PROPERTIES, 0, 0)                                 \
    LIMIT(SVM, SVM_CAPABILITIES, 0, 0) /* four, in the order of their bits */   \
    LIMIT(SVM_FINE, SVM_CAPABILITIES, 0, 0)                                     \
    LIMIT(SVM_SYSTEM, SVM_CAPABILITIES, 0, 0)                                   \
    LIMIT(SVM_ATOMICS, SVM_CAPABILITIES, 0, 0)

#define NAME_LIMIT(name, query, size, portable) LIMIT_##name,
enum limit { EACH_LIMIT(NAME_LIMIT) LIMITS };

struct limit_facts {
    cl_device_info query;
    const char *name; /* of the query */
    size_t size;      /* of the answer; 0 where the limit is a part of one */
    cl_ulong portable;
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

/* The files of shipped/. */
extern const struct embedded_file shipped_profiles[];

bool profile_has(const struct profile *profile, const char *ability);

/* Whether the limit is known, and `amount` is past it. */
bool profile_lacks(const struct profile *profile, enum limit limit, cl_ulong amount);

#define portable_limit(limit) (limit_facts[limit].portable)

/* 120 for "OpenCL 1.2 ..." or "OpenCL C 1.2 ..."; 0 for anything else. */
int version_in(const char *text);

/* The version that -cl-std asks for, or 0. */
int version_asked(const char *options);

/* Whether the device compiles that version of OpenCL C. */
bool profile_compiles(const struct profile *profile, int version);
