/* What the host and a twin pass each other. This file is both C and OpenCL C.
 *
 * In a twin, every name here and in the .cl files that begins with clsan_ or CLSAN_ gets two
 * underscores in front, which puts it where no user's name can be. */
#pragma once
#include "device/integers.h"

/* Kinds of access, and what an object forbids or needs. */
#define CLSAN_READ 1u
#define CLSAN_WRITE 2u
#define CLSAN_TRUSTED 4u    /* its size is unknown: every access is made */
#define CLSAN_INTERIOR 8u   /* an SVM argument that points past its allocation's start */
#define CLSAN_SKEWED 16u    /* it starts below the alignment of its own element type */
#define CLSAN_TEXEL_SHIFT 5 /* an image has the logarithm of a texel's size above those */

/* Each pointer, image and sampler argument has a 64-bit word: flags above, and below them a
 * buffer's bytes from the pointer on, or the bits of an image or a sampler. */
#define CLSAN_FLAGS_SHIFT 56
#define CLSAN_LARGEST_SIZE (((clsan_u64)1 << CLSAN_FLAGS_SHIFT) - 1)

/* Which read_image and write_image functions suit an image's channel type. */
#define CLSAN_PIXELS_FLOAT 1u
#define CLSAN_PIXELS_SIGNED 2u
#define CLSAN_PIXELS_UNSIGNED 4u

/* Above those are the lengths of its axes, since some drivers lack a query in kernels. All ones
 * stands for a length that does not fit. */
#define CLSAN_PIXELS_BITS 3
#define CLSAN_AXIS_BITS(axes) ((axes) == 1 ? 32 : (CLSAN_FLAGS_SHIFT - CLSAN_PIXELS_BITS) / (axes))

/* A sampler, in the encoding of SPIR 1.2. */
#define CLSAN_SAMPLER_NORMALIZED 0x01u
#define CLSAN_SAMPLER_ADDRESSING 0x0eu
#define CLSAN_SAMPLER_TO_EDGE 0x02u
#define CLSAN_SAMPLER_CLAMP 0x04u
#define CLSAN_SAMPLER_REPEAT 0x06u
#define CLSAN_SAMPLER_MIRRORED 0x08u
#define CLSAN_SAMPLER_NEAREST 0x10u
#define CLSAN_SAMPLER_LINEAR 0x20u

/* Object numbers. Argument i is CLSAN_FIRST_ARGUMENT + i, and named variables follow those. The
 * high half of a number may name an array inside the object. */
#define CLSAN_NULL 0u
#define CLSAN_UNSET 1u /* a pointer variable that was never given a value */
#define CLSAN_LOST 2u  /* a pointer that came through memory or an integer */
#define CLSAN_SVM 3u   /* an SVM allocation that is no argument */
#define CLSAN_FIRST_ARGUMENT 4u
#define CLSAN_PART_SHIFT 16
#define CLSAN_OBJECT_MASK 0xffffu

/* A site's `detail`, for an image. Its `lanes` are the image's axes. */
#define CLSAN_IMAGE_SAMPLED 1u
#define CLSAN_IMAGE_LAYERED 2u

/* Each check numbers the faults of its own sites, from 0, and says what a record holds for them. */
#define CLSAN_FAULT_BITS 8
#define CLSAN_MOST_SITES ((1u << (32 - CLSAN_FAULT_BITS)) - 1)

/* One kind of fault at one site: how often, and the facts of the first work-item to get here. */
struct clsan_record {
    clsan_u32 key; /* 1 + (site << CLSAN_FAULT_BITS | fault); 0 while the record is free */
    clsan_u32 count, count_high;
    clsan_u32 object;
    clsan_u64 item; /* x + global size x * (y + global size y * z), of global ids */
    clsan_u64 where, extent;
    clsan_u64 base; /* the object's address */
};

/* After the ranges, each record has room for some of its faults, chosen evenly from them all. */
struct clsan_sample {
    clsan_u64 item, where;
};

struct clsan_range {
    clsan_u64 base, size;
    clsan_u64 flags;
    clsan_u64 race_shadow, form; /* as in a clsan_shadow_layout */
};

/* Counters of the work-items that have ever finished. Each has 32 bits, and lies this many bytes
 * before the header. */
#define CLSAN_COUNTERS 4u
#define CLSAN_COUNTER_AT(index, stride) (64u + (index) * (stride))

/* A launch's fault buffer is its counters; this header; `capacity` records, a hash table by key;
 * and `ranges` SVM allocations, in order of address. */
struct clsan_fault_buffer {
    clsan_u32 capacity; /* a power of two */
    clsan_u32 ranges;
    clsan_u32 system_svm; /* whether the device can reach any of the host's memory */
    clsan_u32 overflowed; /* set when a fault found no free record */
    clsan_u32 lost_count; /* set when a race shadow word had no room for a time or a rank */
    clsan_u32 has_faulty_local_write; /* set when a faulty write has reached local memory */
    clsan_u32 stop;                   /* set to end the launch's loops */
    clsan_u32 samples;                /* for each record; 0 unless a page is to draw them */
    clsan_u32 timeout_ms;             /* after which a device with a clock sets `stop` */
    clsan_u32 origin; /* of the last unset value that was computed with, and left in local memory */
    clsan_u32 zeros[4]; /* that a compiler cannot know for such */
    clsan_u64 trace;    /* a tracing twin keeps its buffer's address here */
};

/* Bytes added to each SVM allocation on a device with system SVM, where any other address might
 * be valid. An access that lands there is certainly a fault. */
#define CLSAN_SVM_MARGIN 4096u
