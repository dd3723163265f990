/* What the layer asks of clsan-rewrite. A request and its reply are lists of fields.
 *
 *   "preprocess", macros, order     gives  "ok", unit
 *   "amend", macros, unit           gives  "ok", unit: the same files under other macros
 *   "rewrite", kernel, units        gives  "ok", manifest, texts, sites, terms, claims, touches,
 * guards any of them                     or     "no", reason
 *
 * kernel    its name, a space, and the groups to check as a number, perhaps with REWRITE_STOPPABLE
 * macros    a line for each name that was probed: NAME=VALUE, or NAME alone if it is not defined
 * order     the ORDER_ fields
 * unit      the UNIT_ fields: one translation unit, complete in itself
 * texts     the twin's source, one for each unit
 * sites     a JSON object for each place that is checked, by its number
 * terms     and all after them: arrays of the structs of solver/claims.h. The texts need
 * PROVED_MACRO, with each claim's number after it, defined as 0 or 1; and RACE_SHADOWS_MACRO and
 * INIT_SHADOWS_MACRO as the targets that have those shadows manifest  JSON: {"kernels": {NAME:
 * [{"name", "kind", "space", "type", "size"}]}, "first_variable", "variables", "parts", "gaps":
 * [{"site", "reason"}], "shared", "searches"}. An argument's "kind" is "pointer", "image" or
 * "sampler" if it has a word, and else "value". "shared" says that the kernels use program-scope
 * variables, so that they must all run from this twin or none may. "searches" says that it needs
 * the list of SVM ranges. "targets" has a `struct target_facts` for each target of
 * device/shadows.h: see rewrite/emit/twin.h. "buffers" is the set of those that are arguments in
 * global memory. "spots" has {"size", "target", "local"} for each variable in shared memory,
 * "watched" the sites that trails name, and "barriers" {"site", "fences"}. "sub_groups", "copies"
 * and "escapes" say that it has sub-group barriers, asynchronous copies, and unset variables whose
 * address is taken. */
#pragma once
#include "base/fields.h"

/* Changes whenever a stored unit, or anything above, means something else. */
#define REWRITING_VERSION "1"

/* The last line of `macros` gives this 1 if a pointer with no address space is generic, else 0. */
#define GENERIC_POINTERS "__clsan_generic_pointers"

#define PROVED_MACRO "__CLSAN_PROVED_"
#define RACE_SHADOWS_MACRO "__CLSAN_TRAILS"
#define INIT_SHADOWS_MACRO "__CLSAN_UNSETS"

/* Its loops end when the host asks. */
#define REWRITE_STOPPABLE (1u << 16)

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

/* The field of `list` at `index`. */
static inline struct span field_at(struct span list, int index)
{
    while (index-- > 0)
        fields_next(&list);
    return fields_next(&list);
}
