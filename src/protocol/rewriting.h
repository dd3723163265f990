/* What the layer asks of clsan-rewrite. A request and its reply are lists of fields.
 *
 *   "preprocess", macros, order     gives  "ok", unit
 *   "amend", macros, unit           gives  "ok", unit, lookups: the same files, other macros
 *   "assumed", macros, unit         gives  "ok", its UNIT_ASSUMED, even if preprocessing fails
 *   "questions", kernel, units      gives  "ok", a list of questions for each unit
 *   "rewrite", kernel, units        gives  "ok", the fields of protocol/manifest.h
 *   any of them                     or     "no", reason
 *
 * kernel    its name, a space, and the groups to check as a number, with the REWRITE_ flags
 * macros    a line for each name that was probed: NAME=VALUE, or NAME alone if it is not defined
 *           and one for each question that was asked: QUESTION=TYPE, with a space and the value
 *           of an integer constant; or QUESTION alone if the driver gave no answer
 * question  ?DECLARATOR?EXPRESSION, of what only the driver knows: ?N?N, or
 *           ?f(float __clsan_parameter1)?f((float)0)
 * lookups   each path at which a header was looked for, and its checksum_of_header or 0, in turn
 * order     the ORDER_ fields
 * unit      the UNIT_ fields: one translation unit, complete in itself */
#pragma once
#include "base/fields.h"

#include <xxhash.h>

/* Changes whenever a stored unit means something else. A stored reply is only ever read for the
 * very rewriter that gave it. */
#define REWRITING_VERSION "1"

#define QUESTION_MARK "?"

/* With a number, the name of a parameter in a question's declarator. Its expression uses the
 * parameters that are images or samplers. */
#define QUESTION_PARAMETER "__clsan_parameter"

/* A line of `macros` gives this 1 if a pointer with no address space is generic, else 0. */
#define GENERIC_POINTERS "__clsan_generic_pointers"

/* A twin's source needs the first, with each claim's number after it, defined as 0 or 1; and the
 * others as the regions that have those shadows. */
#define PROVED_MACRO "__CLSAN_PROVED_"
#define RACE_SHADOWS_MACRO "__CLSAN_RACE_SHADOWS"
#define INIT_SHADOWS_MACRO "__CLSAN_INIT_SHADOWS"

/* A twin's #error has these words if the driver defines a name that was assumed undefined. */
#define GUARD_ERROR "the driver defines"

/* 1 if an earlier launch has shown that no check of bounds can fail, and else 0. */
#define IN_BOUNDS_MACRO "__CLSAN_IN_BOUNDS"

/* It also needs the regions that cannot have regular accesses, and whether it is to be compact: see
 * rewrite/checks/bounds/guards.cl. */
#define IRREGULAR_MACRO "__CLSAN_IRREGULAR"
#define COMPACT_MACRO "__CLSAN_COMPACT"

/* Its loops end when the host asks. */
#define REWRITE_STOPPABLE (1u << 16)
#define REWRITE_FOR_CPU (1u << 17)
/* It records what work-items do, in a buffer that is its last argument: see device/trace.h. */
#define REWRITE_TRACES (1u << 18)

#define SOURCE_LIMIT (16u << 20)
#define MESSAGE_LIMIT (1u << 30)

enum {
    ORDER_NAME,    /* the file that the source was matched to, or nothing */
    ORDER_FOLDER,  /* the working directory */
    ORDER_OPTIONS, /* as the program gave them */
    ORDER_ADDRESS_BITS,
    ORDER_SOURCE,
    ORDER_HEADERS, /* name and text in turn, from clCompileProgram */
    ORDER_FIELDS
};

enum {
    UNIT_ORDER,
    UNIT_MACROS,
    UNIT_TEXT,    /* preprocessed, with line markers */
    UNIT_FILES,   /* name and text in turn, of each file that was included */
    UNIT_ASSUMED, /* names that conditionals test, and that the driver is assumed not to define */
    UNIT_FIELDS
};

/* Never 0. */
static inline uint64_t checksum_of_header(struct span text)
{
    return XXH3_64bits(text.bytes, text.length) | 1;
}

/* The field of `list` at `index`. */
static inline struct span field_at(struct span list, int index)
{
    while (index-- > 0)
        fields_next(&list);
    return fields_next(&list);
}
