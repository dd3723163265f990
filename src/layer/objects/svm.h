/* Memory that kernels reach by its address: shared virtual memory, Intel's unified shared memory,
 * and the buffers of cl_ext_buffer_device_address. */
#pragma once
#include "layer/objects/annotations.h"

/* Unified memory that the host can touch has the flag of fine-grained SVM. A buffer's address is
 * the device's, and means nothing on the host. */
enum allocation_kind { ALLOCATION_SVM, ALLOCATION_UNIFIED, ALLOCATION_BUFFER };

struct allocation {
    struct object object; /* never published: it is found by address */
    enum allocation_kind kind;
    cl_context context;
    uintptr_t base;
    size_t size;
    cl_svm_mem_flags flags;
    struct object *init_state; /* held, or NULL: see shadows/init_state.h */
    struct object *storage;    /* held, or NULL: see hazards/storage.h */
    struct object *contents;   /* held, or NULL: see suspect/contents.h */
    struct annotations annotations;
    struct text blocks; /* of pools: see annotations.c */
};

/* What is remembered of one that has been freed. */
struct freed_allocation {
    uintptr_t base;
    size_t size, number; /* the first to be freed has number 1 */
    struct stack made, freed;
};

void track_allocation(enum allocation_kind kind, cl_context context, uintptr_t base, size_t size,
                      cl_svm_mem_flags flags);

/* The allocation that `address` is in or just past, held; or NULL. Only the second, which is for
 * an address that a kernel has, finds buffers. */
struct allocation *svm_find(uintptr_t address);
struct allocation *allocation_on_device(uintptr_t address);

/* Takes note that the allocation which starts there, if any, is freed. */
void svm_forget(uintptr_t base);

/* Whether `address` was in one of the last allocations to be freed, and then the latest such. */
bool svm_find_freed(uintptr_t address, struct freed_allocation *found);

/* How many have been freed so far; and how many have been made or freed. */
size_t svm_freed_count(void);
extern atomic_size_t svm_changes;

/* Calls `visit`, which must find no object or allocation, for each that is live and no buffer. */
void svm_each(void (*visit)(const struct object *, void *), void *data);

extern const struct object_class allocation_class;

/* Appends a `struct clsan_range` for each of the context's allocations, in order of address. */
void svm_list(cl_context context, struct text *ranges);

/* The kinds of access that flags forbid to a kernel, as CLSAN_READ and CLSAN_WRITE. */
unsigned forbidden_by(cl_mem_flags flags);
