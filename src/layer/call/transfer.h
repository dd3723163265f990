/* The bytes that a command moves, fills or maps, worked out once for all observers. */
#pragma once
#include "layer/objects/blocks.h"
#include "layer/objects/mappings.h"
#include "layer/objects/memory.h"

struct call;

/* One end of a transfer. */
struct side {
    enum { SIDE_NONE, SIDE_BUFFER, SIDE_IMAGE, SIDE_HOST } kind; /* SVM is the host's */
    struct memory *memory;                                       /* NULL if it is not known */
    char *host;

    /* As the program gave it: a rectangle, or else a run of bytes. */
    bool is_rectangle;
    const size_t *origin, *region; /* may be wild; `rectangle` has copies */
    struct rectangle rectangle;
    size_t offset, size;

    /* The bytes, counted from the start of `memory` or from `host`. The box is empty if there is a
     * flaw. */
    enum flaw flaw;
    struct box box;
    struct host_fault fault; /* see call_host_fault */
};

enum transfer_kind {
    TRANSFER_NONE,
    TRANSFER_READ,  /* from a memory object to the host */
    TRANSFER_WRITE, /* from the host to a memory object */
    TRANSFER_COPY,  /* between memory objects, or by clEnqueueSVMMemcpy */
    TRANSFER_FILL,  /* it has only `to` */
    TRANSFER_MAP,   /* it has only `from` */
    TRANSFER_UNMAP  /* it has only `from`, and that only if the mapping is known */
};

struct transfer {
    enum transfer_kind kind;
    struct side from, to;
    size_t bytes; /* that the program asks for; 0 for an unmap */
    cl_map_flags map_flags;

    /* That a map opens, as far as is known before the driver has it, or that an unmap closes. It
     * has no owner if its memory is not known, or is fine-grained SVM. */
    struct mapping mapping;
};

enum { MAP_WRITES = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION };

/* It is safe to ask whatever the pointers and numbers are. It lasts as long as the call. */
const struct transfer *call_transfer(struct call *call);

/* What is wrong with the memory of the call's side that is on the host. It is looked at once. */
struct host_fault call_host_fault(struct call *call, const struct side *side);

/* Gives a buffer's side its box, or says why it has none. */
enum flaw place_in_buffer(struct side *side);

/* What owns a mapping of SVM at that address: an allocation, not held; or NULL. Fine-grained SVM is
 * the host's to use whether or not it is mapped, so it has no mappings. */
const void *coarse_allocation(const void *start);

/* All of an image, as a side counts its bytes. */
struct box box_of_whole_image(const struct memory *image);

/* The first axis along which the pixels are not all in the image, or 3. */
unsigned axis_outside(const struct memory *image, const struct rectangle *pixels);

/* An image's length along one of three axes; 1 for an axis that it lacks. */
size_t image_length(const struct memory *image, unsigned axis);
