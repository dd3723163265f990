/* The host's memory, as the system, the allocator and AddressSanitizer know it. */
#pragma once
#include "layer/objects/registry.h"
#include "os/preloaded/blocks.h"

/* NULL if malloc's calls do not pass through the preloaded library. */
extern const struct blocks *host_blocks;

void find_host_blocks(void);

/* Whether all of the bytes are in mapped pages. */
bool is_mapped(const void *start, size_t size);

/* Copies bytes that may not be readable, and gives whether they were. */
bool copy_if_mapped(void *to, const void *from, size_t size);

/* What is certainly wrong with a range of the host's memory. */
struct host_fault {
    enum {
        HOST_SOUND,
        HOST_UNMAPPED,
        HOST_FREED,
        HOST_SHORT,
        HOST_PAST_FRAME,
        HOST_PAST_MAPPING,
        HOST_PAST_SVM,
        HOST_FREED_SVM
    } kind;
    const char *holder;  /* of a short range, in words */
    size_t offset, size; /* of the range in its holder, and of the holder; or of what is left */
    bool is_in_slack;    /* the excess damages nothing */
    const void *freed;   /* the start of a block in quarantine, or NULL */
    const void *start;   /* of the range; only host_or_svm_fault_of sets these two */
    size_t length;
};

struct host_fault host_fault_of(const void *start, size_t size);

/* The SVM allocation that has that byte, held; or NULL. */
struct allocation *allocation_around(const void *address);

/* The same as host_fault_of, for a range that may be in an SVM allocation or a mapping. */
struct host_fault host_or_svm_fault_of(const void *start, size_t size);

/* A block that memory objects were made on with CL_MEM_USE_HOST_PTR. */
struct backing {
    struct object object; /* never published */
    const void *start;
    atomic_bool is_freed;
    struct stack freed;
    UT_hash_handle hh;
};

/* Whether the blocks that this thread frees go into quarantine. Those of
 * the driver and of the layer should not, as they would push out the program's. */
void quarantine_frees(bool is_on);

/* Keeps the address of a driver's object from being reused soon after the object is destroyed. */
void keep_address(const void *handle);

/* Whether the address is in a block that is in quarantine. */
bool is_in_quarantine(const void *address);

/* Whether the byte is in a freed block, or in no mapped page. */
bool is_gone(const void *address);
