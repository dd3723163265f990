/* Buffers, sub-buffers, images and pipes. */
#pragma once
#include "layer/objects/annotations.h"

/* As the driver tells them. */
struct memory_facts {
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size;
    bool is_part; /* a sub-buffer, from `offset` on */
    size_t offset;
    uintptr_t start; /* has the low bits of the address that kernels may see */
    cl_image_format format;
    unsigned axes; /* of an image, with an array's layers as the last */
    size_t lengths[3], pixel_size;
    struct annotations annotations; /* the program tells these */
};

/* The parent is the object whose bytes it shares, or else the context. */
struct memory {
    struct object object;
    struct memory_facts facts;
    struct object *init_state;   /* held, or NULL: see shadows/init_state.h */
    struct object *storage;      /* held, or NULL: see hazards/storage.h */
    struct object *contents;     /* held, or NULL: see suspect/contents.h */
    struct object *backing;      /* held, or NULL: see blocks.h */
    char *host;                  /* under CL_MEM_USE_HOST_PTR, unless it shares another's bytes */
    uintptr_t address;           /* on the device, if it is listed as an allocation; else 0 */
    size_t writes_before;        /* with a `host`: see hazards/aliases.c */
    size_t row_pitch;            /* of an image that shares another's bytes */
    _Atomic uint64_t changed_at; /* see tracing/changes.h */
    bool has_levels;             /* of a mipmap */
    atomic_bool has_callback;    /* for its destruction */
};

extern const struct object_class memory_class;

struct memory_facts memory_facts_of(cl_mem handle);

/* The bytes of a buffer that kernels may reach. */
static inline size_t usable_size(const struct memory_facts *facts)
{
    return facts->annotations.pool ? facts->annotations.size : facts->size;
}

/* The bytes of an image's texels when they are packed; or 0 if it has no shadows, which need a
 * texel's size to be a power of two. */
size_t shadowed_image_size(const struct memory *image);

/* The object whose bytes it shares, or NULL. */
static inline struct memory *parent_memory(const struct memory *memory)
{
    struct object *parent = memory->object.parent;
    return parent && parent->class == &memory_class ? (struct memory *)parent : NULL;
}

/* The object that owns its bytes. Adds to `offset` where they start there. */
struct memory *whole_of(struct memory *memory, size_t *offset);

/* Takes a reference of the driver's, unless the program has released the object. */
bool retain_if_alive(struct memory *memory);
