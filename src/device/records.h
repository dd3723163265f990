/* What the host and a twin pass each other. This file is both C and OpenCL C.
 *
 * In a twin, every name here and in the .cl files that begins with clsan_ or CLSAN_ gets two
 * underscores in front, which puts it where no user's name can be. */
#ifndef CLSAN_RECORDS_H
#define CLSAN_RECORDS_H

/* Kinds of access, and what an object forbids or needs. */
#define CLSAN_READ 1u
#define CLSAN_WRITE 2u
#define CLSAN_TRUSTED 4u  /* its size is unknown: every access is made */
#define CLSAN_INTERIOR 8u /* an SVM argument that points past its allocation's start */
#define CLSAN_SKEWED 16u  /* it starts below the alignment of its own element type */

/* Each pointer, image and sampler argument has a 64-bit word: flags above, and below them a
 * buffer's bytes from the pointer on, or the bits of an image or a sampler. */
#define CLSAN_FLAGS_SHIFT 56
#define CLSAN_LARGEST_SIZE ((1ul << CLSAN_FLAGS_SHIFT) - 1)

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

/* Faults, with what a record's `where` and `extent` hold for each. */
#define CLSAN_OUTSIDE 0u        /* offset in the object, or index; the object's size, or length */
#define CLSAN_MISALIGNED 1u     /* offset in the object; the object's size */
#define CLSAN_FORBIDDEN 2u      /* offset in the object; the forbidden kinds of access */
#define CLSAN_UNKNOWN_TARGET 3u /* no fault: an address that could not be judged */
#define CLSAN_BY_ZERO 4u        /* nothing */
#define CLSAN_OUTSIDE_IMAGE 5u  /* the coordinate, as a float's bits above the axis; the length */
#define CLSAN_WRONG_PIXELS 6u   /* nothing; the image's CLSAN_PIXELS_ */
#define CLSAN_WRONG_SAMPLER 7u  /* one of the three rules below; the sampler */
#define CLSAN_UNSET_USE 8u      /* the unset cells; nothing */
#define CLSAN_DIVERGED 9u       /* at a branch: the site of the call that is missed; nothing */
#define CLSAN_STOPPED 10u       /* how often the loop had gone round; nothing */
#define CLSAN_NOT_FINITE 11u    /* the operands' bits, the third in `base` */

/* Races: the offset from where the trail starts, and see shadows.h. Their sites are numbered among
 * those that are watched. */
#define CLSAN_RACE 12u
#define CLSAN_SAME_VALUE 13u
#define CLSAN_SEEDING 14u
#define CLSAN_HANDED_OVER 15u
#define CLSAN_FAULT_KINDS 16u

#define CLSAN_REPEAT_NEEDS_NORMALIZED 0u
#define CLSAN_INTEGER_COORDINATES_NEED_PLAIN 1u
#define CLSAN_INTEGER_PIXELS_NEED_NEAREST 2u

/* One kind of fault at one site: how often, and the facts of the first work-item to get here. */
struct clsan_record {
    unsigned int key; /* 1 + site * CLSAN_FAULT_KINDS + fault; 0 while the record is free */
    unsigned int count, count_high;
    unsigned int object;
    unsigned long item; /* x + global size x * (y + global size y * z), of global ids */
    unsigned long where, extent;
    unsigned long base; /* the object's address */
};

/* After the ranges, each record has room for some of its faults, chosen evenly from them all. */
struct clsan_sample {
    unsigned long item, where;
};

struct clsan_range {
    unsigned long base, size;
    unsigned long flags;
    unsigned long trail, form; /* as in a clsan_shadow_layout */
};

#define CLSAN_COUNTERS 4u

/* A launch's report is this header; `capacity` records, a hash table by key; and `ranges`
 * SVM allocations, in order of address. */
struct clsan_fault_buffer {
    unsigned int capacity; /* a power of two */
    unsigned int ranges;
    unsigned int system_svm; /* whether the device can reach any of the host's memory */
    unsigned int overflowed; /* set when a fault found no free record */
    unsigned int lost_count; /* set when a trail word had no room for a time or a rank */
    unsigned int spoiled;    /* set when a faulty write has reached local memory */
    unsigned int stop;       /* set to end the launch's loops */
    unsigned int samples;    /* for each record; 0 unless a page is to draw them */
    unsigned int patience;   /* milliseconds, after which a device with a clock sets `stop` */
    unsigned int unused[7];
    unsigned int finished[CLSAN_COUNTERS][16]; /* work-items, ever; a cache line for each counter */
};

/* Bytes added to each SVM allocation on a device with system SVM, where any other address might
 * be valid. An access that lands there is certainly a fault. */
#define CLSAN_SVM_MARGIN 4096u

#endif
