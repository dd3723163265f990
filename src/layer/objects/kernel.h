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

/* This kernel's checked stand-in on one device. */
struct stand_in {
    cl_device_id device;
    size_t required[3]; /* by reqd_work_group_size, or zeros */
    struct twin *twin;  /* held */
    const struct variant *variant;
    cl_kernel handle;                         /* NULL if there is none */
    size_t largest_group;                     /* that the driver has needed room made for */
    struct text roles;                        /* see launch/binding.c */
    struct text premises, proved, footprints; /* of the last launch */
    unsigned launches, repeats; /* so far with its range, and with all of its premises */
    struct stand_in *next;
};

/* Lets go of all that it has of its twin. */
void stand_in_clear(struct stand_in *stand_in);

/* The parent is the program, if the layer saw that made. */
struct kernel {
    struct object object;
    struct text name;
    cl_uint count;
    pthread_mutex_t lock; /* of all below; recursive, for a driver that calls back in a launch */
    json_t *signatures;   /* see rules/signature.h: the current one first */
    struct argument *arguments;
    struct text settings; /* fields: a cl_kernel_exec_info and its value, in turn */
    struct stand_in *stand_ins;
    struct text setters;       /* see rules/sharing.c */
    _Atomic(pthread_t) setter; /* the thread that is changing it now, or 0; needs no lock */
};

extern const struct object_class kernel_class;

/* Has the driver's `setter` take a pointer argument, and notes it. */
cl_int set_pointer_argument(pointer_setter *setter, cl_kernel handle, cl_uint index,
                            const void *pointer);

/* Gives another kernel the same argument. */
cl_int replay_argument(const struct argument *argument, cl_kernel to, cl_uint index);

/* Gives another kernel the same clSetKernelExecInfo settings. */
void replay_settings(const struct kernel *kernel, cl_kernel to);
