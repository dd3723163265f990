/* clsan.h: tells clsan what it cannot see in a program's OpenCL calls. For C99 and C++.
 *
 * There is no library to link. Without clsan, each function tests a variable and returns. With
 * CLSAN_DISABLE defined, each is empty. Any thread may call them, and clsan ignores an object that
 * it does not know. The manual is docs/annotations.md.
 *
 * SPDX-License-Identifier: Apache-2.0 */
#ifndef CLSAN_H
#define CLSAN_H

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <stdlib.h>

/* How the functions below reach clsan. Later versions add requests, and keep these. */
#define CLSAN_ANNOTATE_NAME "clsanAnnotate"

enum clsan_request {
    CLSAN_HANDED_OUT = 1,
    CLSAN_TAKEN_BACK = 2,
    CLSAN_UNSET_BYTES = 3,
    CLSAN_NAME = 4,
    CLSAN_ALLOW_RACES = 5
};

struct clsan_annotation {
    enum clsan_request request;
    cl_mem buffer;       /* or NULL, and then: */
    const void *pointer; /* into SVM or unified shared memory */
    size_t offset, size;
    const char *name;
};

typedef void clsan_annotate_function(const struct clsan_annotation *);

#if defined(CLSAN_DISABLE) || !defined(CL_VERSION_1_2) || !(defined(__GNUC__) || defined(_MSC_VER))

static inline clsan_annotate_function *clsan_annotator(void)
{
    return NULL;
}

#else

#ifdef __GNUC__
#define CLSAN_LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define CLSAN_STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#else
/* MSVC reads and writes a volatile pointer in one step. */
#define CLSAN_LOAD(variable) (variable)
#define CLSAN_STORE(variable, value) ((variable) = (value))
#endif

/* Under clsan, every platform has one more extension function. */
static inline clsan_annotate_function *clsan_annotator(void)
{
    static char absent;
    static void *volatile found; /* NULL until a thread has looked */
    union {
        void *address;
        clsan_annotate_function *function;
    } annotator;
    annotator.address = CLSAN_LOAD(found);
    if (!annotator.address) {
        cl_platform_id platform;
#ifdef _MSC_VER
#pragma warning(suppress : 4996) /* that getenv is unsafe */
#endif
        if (getenv("CLSAN_SESSION") && clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS)
            annotator.address =
                clGetExtensionFunctionAddressForPlatform(platform, CLSAN_ANNOTATE_NAME);
        if (!annotator.address)
            annotator.address = &absent;
        CLSAN_STORE(found, annotator.address);
    }
    return annotator.address == &absent ? NULL : annotator.function;
}

#undef CLSAN_LOAD
#undef CLSAN_STORE

#endif

static inline void clsan_annotate(enum clsan_request request, cl_mem buffer, const void *pointer,
                                  size_t offset, size_t size, const char *name)
{
    clsan_annotate_function *const annotate = clsan_annotator();
    if (annotate) {
        const struct clsan_annotation annotation = {request, buffer, pointer, offset, size, name};
        annotate(&annotation);
    }
}

/* Whether the program runs under clsan. */
static inline int clsan_is_present(void)
{
    return clsan_annotator() != NULL;
}

/* A pool hands out this buffer or sub-buffer for `size` bytes. Kernels may reach only those, and
 * they are unset. The buffer loses its name, and its races are checked again. */
static inline void clsan_buffer_handed_out(cl_mem buffer, size_t size)
{
    clsan_annotate(CLSAN_HANDED_OUT, buffer, NULL, 0, size, NULL);
}

/* The pool has it back. Kernels that are launched from now on may reach none of it. */
static inline void clsan_buffer_taken_back(cl_mem buffer)
{
    clsan_annotate(CLSAN_TAKEN_BACK, buffer, NULL, 0, 0, NULL);
}

/* These bytes hold nothing of use, for the commands that are enqueued from now on. */
static inline void clsan_buffer_unset(cl_mem buffer, size_t offset, size_t size)
{
    clsan_annotate(CLSAN_UNSET_BYTES, buffer, NULL, offset, size, NULL);
}

/* Findings about this buffer or image give this name, which is copied. */
static inline void clsan_buffer_name(cl_mem buffer, const char *name)
{
    clsan_annotate(CLSAN_NAME, buffer, NULL, 0, 0, name);
}

/* Work-items race on this buffer or image on purpose. All else about it is still checked. */
static inline void clsan_buffer_allow_races(cl_mem buffer)
{
    clsan_annotate(CLSAN_ALLOW_RACES, buffer, NULL, 0, 0, NULL);
}

/* The same for SVM and unified shared memory, where a block may be any part of an allocation. The
 * last two are about the block that starts at `pointer` or, if none does, the whole allocation. */

static inline void clsan_svm_handed_out(const void *pointer, size_t size)
{
    clsan_annotate(CLSAN_HANDED_OUT, NULL, pointer, 0, size, NULL);
}

static inline void clsan_svm_taken_back(const void *pointer)
{
    clsan_annotate(CLSAN_TAKEN_BACK, NULL, pointer, 0, 0, NULL);
}

static inline void clsan_svm_unset(const void *pointer, size_t size)
{
    clsan_annotate(CLSAN_UNSET_BYTES, NULL, pointer, 0, size, NULL);
}

static inline void clsan_svm_name(const void *pointer, const char *name)
{
    clsan_annotate(CLSAN_NAME, NULL, pointer, 0, 0, name);
}

static inline void clsan_svm_allow_races(const void *pointer)
{
    clsan_annotate(CLSAN_ALLOW_RACES, NULL, pointer, 0, 0, NULL);
}

#endif
