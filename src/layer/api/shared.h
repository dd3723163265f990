/* The rules that several families of calls have in common. */
#pragma once
#include "layer/api/call.h"
#include "layer/objects/kernel.h"
#include "solver/claims.h"

/* Whether so many items of that size can be read at `start`, and if not withholds the call. */
bool check_array(struct call *call, const void *start, size_t count, size_t size, const char *what);

/* Objects unless the host has those bytes, for the driver to read or to write. */
void check_host(struct call *call, const void *host, size_t size, bool is_written, cl_int code);

/* Objects if the host's memory that the object was made on has been freed. */
void check_backing(struct call *call, struct memory *memory);

/* The flags and the host pointer of a new memory object, and the flags of one that shares another's
 * bytes. The first gives whether `host` leads to data. */
bool check_flags(struct call *call, cl_mem_flags flags, const void *host);
void check_inherited_flags(struct call *call, cl_mem_flags flags, const struct memory *whole);

/* These fill a side from the arguments, or object. `role` is such as "its source". */
void take_run(struct call *call, struct side *side, struct memory *memory, size_t offset,
              size_t size, const char *role);
void take_pixels(struct call *call, struct side *side, struct memory *image, const size_t *origin,
                 const size_t *region);
void take_rectangle(struct call *call, struct side *side, struct memory *memory,
                    const size_t *origin, const size_t *region, size_t row_pitch,
                    size_t slice_pitch, const char *role);
void take_host(struct call *call, struct side *side, void *host, struct box box);

/* Makes a box of a region whose x counts units of that many bytes, or objects with `code`. A pitch
 * may be 0. */
bool take_layout(struct call *call, struct box *box, const size_t *origin, const size_t *region,
                 size_t unit, size_t row_pitch, size_t slice_pitch, const char *role, cl_int code);

/* The further rule for the rectangles of buffers. */
void check_slice_pitch(struct call *call, const size_t *region, size_t row_pitch,
                       size_t slice_pitch, const char *role);

/* All of an image, as take_pixels counts its bytes. */
struct box box_of_image(const struct memory *image);

/* Objects if the object's flags forbid the host to read it, or to write it. */
void check_host_access(struct call *call, const struct memory *memory, bool reads, bool writes);

void check_migration_flags(struct call *call, cl_mem_migration_flags flags);

void check_pattern(struct call *call, const void *pattern, size_t pattern_size, size_t offset,
                   size_t size);

/* Objects unless a kernel's pointer argument is one that the device can follow. */
void check_svm_argument(struct call *call, const struct argument *argument, const char *name);

struct range range_of_call(const struct call *call);

static inline bool has_several(cl_bitfield bits)
{
    return bits & (bits - 1);
}
