/* What each argument of a kernel is, and what a launch may reach through it. */
#pragma once
#include "device/records.h"
#include "layer/objects/kernel.h"
#include "layer/objects/svm.h"
#include "layer/twins/twin.h"
#include "solver/footprints.h"

/* All zeros for a plain value. */
struct launch_argument {
    struct memory *memory;              /* or NULL */
    struct allocation *allocation;      /* or NULL; only a launch's own copy of the plan has it */
    struct memory_facts facts;          /* zero unless it is a memory object */
    bool has_word, is_local, is_global; /* constant memory is global here */
    bool is_svm, is_image;
    cl_ulong word; /* that the twin gets with it: see device/records.h */

    uintptr_t identity; /* of the whole buffer or allocation that it is in; or 0 */
    size_t place;       /* its offset in that */
    struct footprint footprint;
};

/* CLSAN_READ, CLSAN_TRUSTED and so on. */
static inline unsigned flags_of(const struct launch_argument *argument)
{
    return (unsigned)(argument->word >> CLSAN_FLAGS_SHIFT);
}

/* All but its footprint. It holds no object. */
struct launch_argument survey_argument(const struct argument *argument,
                                       const struct parameter *parameter);
