/* Kernels, with their arguments as the program last set them. */
#pragma once
#include "layer/objects/memory.h"
#include "layer/objects/program.h"

typedef cl_int pointer_setter(cl_kernel, cl_uint, const void *);

struct argument {
    enum { ARGUMENT_UNSET, ARGUMENT_BYTES, ARGUMENT_SIZE_ONLY, ARGUMENT_POINTER } form;
    size_t size;
    struct text bytes;
    struct memory *memory;  /* held: what the bytes were the handle of, if anything */
    const void *pointer;    /* SVM, or an extension's */
    pointer_setter *setter; /* the driver's function that took the pointer */
    size_t frees_before;    /* svm_freed_count when it did */
};

/* The parent is the program, if the layer saw that made. */
struct kernel {
    struct object object;
    struct text name;
    cl_uint count;
    struct os_lock lock; /* of all below */
    struct argument *arguments;
    size_t changes;       /* how often one of them has been set */
    struct text settings; /* fields: a cl_kernel_exec_info and its value, in turn */
    cl_device_id required_on;
    size_t required[3];                 /* see required_group_size */
    struct text planners;               /* held objects, one for each device: see plan/plan.h */
    const struct parameter *parameters; /* see plan/parameters.c */
    struct text parsed_twins;           /* held objects, which have those */
    struct text setters;                /* see api/sharing.c */
    atomic_uintptr_t setter; /* the thread that is changing it now, or 0; needs no lock */
};

extern const struct object_class kernel_class;

static inline struct program *program_of(const struct kernel *kernel)
{
    return (struct program *)kernel->object.parent;
}

/* `original` is the kernel that it is a clone of, or NULL. */
void track_kernel(cl_kernel handle, const struct kernel *original);

/* These note what the driver has accepted. The first takes NULL for a kernel that is not known, and
 * completes `set` from the bytes at `value`, if there are any. */
void note_argument(struct kernel *kernel, cl_uint index, struct argument set, const void *value);
void note_kernel_setting(struct kernel *kernel, cl_kernel_exec_info name, struct span value);

/* The argument's bytes as a handle, or NULL if they have another size. */
void *handle_in(const struct argument *argument);

/* Gives what reqd_work_group_size asks for, or zeros; and whether it asks. */
bool required_group_size(struct kernel *kernel, cl_device_id device, size_t sizes[3]);

/* Gives another kernel the same argument. */
cl_int replay_argument(const struct argument *argument, cl_kernel to, cl_uint index);

/* Gives another kernel the same clSetKernelExecInfo settings. */
void replay_settings(const struct kernel *kernel, cl_kernel to);
