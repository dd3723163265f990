/* A twin: the checked source of one kernel, or of all that share their program's variables. */
#pragma once
#include "layer/objects/program.h"
#include "layer/twins/macros.h"
#include "layer/twins/targets.h"
#include "solver/claims.h"

/* How long its launches take. See launch/timing.c. */
enum pace { PACE_UNKNOWN, PACE_BRIEF, PACE_UNEVEN };

struct twin {
    struct object object; /* never published */
    struct target target;
    struct text kernel;  /* the one that it was made for */
    struct text refusal; /* why there is no source, if so */
    json_t *manifest;
    struct text reply;  /* the rewriter's */
    struct text recipe; /* as compile_twin takes it */
    struct text terms, claims, touches, guards;
    uint64_t in_terms; /* the arguments that those name, as targets */
    struct targets targets;
    bool has_wide_atomics; /* its device has */
    unsigned site_count;
    atomic_bool has_run, is_shunned; /* the second if an original ran in its place */
    atomic_bool is_final;            /* amending its units would change nothing */
    pthread_mutex_t building;        /* of `variants` */
    struct variant *variants;
    struct slab *spare; /* these three are for launch/reports.c */
    unsigned spare_count;
    atomic_ulong clean_launches;
    _Atomic(enum pace) pace;
    struct twin *next;
};

/* The twin that has this kernel, made if need be, and held. NULL only for lack of memory. */
struct twin *twin_for(struct program *program, cl_device_id device, const char *kernel);

/* For a twin that the driver refused, as it does if it defines a macro that was assumed undefined.
 * True if twin_for will now give another. */
bool twin_amend(struct program *program, struct twin *twin);

/* The manifest's list of a kernel's arguments, or NULL. */
const json_t *twin_arguments(const struct twin *twin, const char *kernel);

bool twin_shares_variables(const struct twin *twin);

/* The source of each unit, as fields. */
struct span twin_texts(const struct twin *twin);

/* The facts of a site, which the caller owns. */
json_t *twin_site(const struct twin *twin, unsigned number);

/* The same, by its number among those that trails name. */
json_t *watched_site(const struct twin *twin, unsigned number);
