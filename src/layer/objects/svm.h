/* Shared virtual memory. */
#pragma once
#include "layer/objects/registry.h"

struct allocation {
    struct object object; /* never published: it is found by address */
    cl_context context;
    uintptr_t base;
    size_t size;
    cl_svm_mem_flags flags;
    struct object *init_state; /* held, or NULL: see shadows/init_state.h */
    struct object *storage;    /* held, or NULL: see hazards/storage.h */
};

/* What is remembered of one that has been freed. */
struct freed_allocation {
    uintptr_t base;
    size_t size, number; /* the first to be freed has number 1 */
    struct stack made, freed;
};

void track_allocation(cl_context context, void *base, size_t size, cl_svm_mem_flags flags);

/* The allocation that `address` is in or just past, held; or NULL. */
struct allocation *svm_find(uintptr_t address);

/* Takes note that the allocation which starts there, if any, is freed. */
void svm_forget(const void *base);

/* Whether `address` was in one of the last allocations to be freed, and then the latest such. */
bool svm_find_freed(uintptr_t address, struct freed_allocation *found);

/* How many have been freed so far; and how many have been made or freed. */
size_t svm_freed_count(void);
extern atomic_size_t svm_changes;

/* Calls `visit`, which must find no object or allocation, for each live allocation. */
void svm_each(void (*visit)(const struct object *, void *), void *data);

extern const struct object_class allocation_class;

/* Appends a `struct clsan_range` for each of the context's allocations, in order of address. */
void svm_list(cl_context context, struct text *ranges);

/* The kinds of access that flags forbid to a kernel, as CLSAN_READ and CLSAN_WRITE. */
unsigned forbidden_by(cl_mem_flags flags);
