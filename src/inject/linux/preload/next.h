/* For the functions that are put in front of the C library's. */
#pragma once
#include <dlfcn.h>
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

/* The function of that name that the program would have called. */
#define NEXT(name)                                              \
    __extension__({                                             \
        static _Atomic(__typeof__(name) *) next;                \
        if (!next)                                              \
            next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
        atomic_load(&next);                                     \
    })
