/* A twin as the driver has built it, without the checks that were proved needless. */
#pragma once
#include "layer/twins/twin.h"

/* What a launch needs of its twin. */
struct needs {
    struct span proved; /* '1' for each claim whose check may be left out, else '0' */
    uint64_t race_regions, init_regions; /* those that have each kind of shadow */
    uint64_t irregular_regions;          /* see rewrite/checks/bounds/guards.cl */
    uint64_t items;                      /* of the launch */
    size_t largest_group;   /* that its registers must be limited to make room for, or 0 */
    bool is_large;          /* it is worth a compilation to leave out checks that it lacks */
    bool is_lean;           /* it omits checks that other launches like it need */
    bool is_in_bounds;      /* those of bounds among them */
    bool awaits_proof;      /* it would omit those, if an earlier launch had ended by now */
    bool has_required_size; /* the kernel requires a work-group size, and the launch gives it */
};

struct variant {
    struct text proved;
    uint64_t race_regions, init_regions, irregular_regions;
    size_t largest_group;
    bool is_lean, is_in_bounds; /* it was built for such a launch */
    bool takes_any_size;        /* so it is only for launches that give the required one */
    bool is_compact; /* its checks are calls, which are quick to compile and slow to run */
    cl_program handle;
    struct text refusal; /* why there is no handle */
    struct variant *next;
};

/* One that has at least those checks, built if need be. It lasts as long as the twin. NULL only for
 * lack of memory. */
const struct variant *variant_for(struct twin *twin, struct needs needs);

void free_variants(struct twin *twin);

/* The cl_kernel that is launched in place of one of the program's, on one device. It is made of
 * the variant that the latest launch needed. Zero-initialise one to begin. */
struct twin_kernel {
    const struct variant *variant;
    cl_kernel handle;     /* NULL if there is none */
    size_t largest_group; /* that the driver has needed room made for */
};

/* Makes it serve `needs`. Gives NULL, or why there is no handle. */
const char *twin_kernel_choose(struct twin_kernel *kernel, struct twin *twin, const char *name,
                               struct needs needs);

/* The checks take registers, and NVIDIA's driver refuses a group that needs more than it has unless
 * its compiler is given the limit. True if it is worth choosing again. */
bool twin_kernel_make_room(struct twin_kernel *kernel, const struct twin *twin, cl_device_id device,
                           const size_t local[3]);

void twin_kernel_clear(struct twin_kernel *kernel);

/* Has the driver build a twin's source. Each unit gets `prefix` and `extra_option`. On failure the
 * result is NULL, and `refusal` has the driver's first complaint. */
cl_program compile_twin(const struct twin *twin, const char *prefix, const char *extra_option,
                        struct text *refusal);

/* Set by whoever wants to know when the compiler is at work on a twin, in case it crashes. They are
 * called on the launching thread. `begin` gives false if this twin has crashed it before. */
extern struct compile_listener {
    bool (*begin)(void);
    void (*end)(void);
} compile_listener;
