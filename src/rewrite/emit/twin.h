/* What is gathered while a twin is written: the tables that give its records their meaning, and the
 * helpers that its prelude must define. */
#pragma once
#include "device/shadows.h"
#include "rewrite/analysis/reach.h"

#include <jansson.h>

/* What all sites together do to one target. */
struct target_facts {
    unsigned mode;
    unsigned wild;     /* the same, of the sites that have no touch among the proofs */
    unsigned kinds;    /* see device/shadows.h */
    long long granule; /* the bytes that no access cuts through */
    long long element; /* the largest type that it is taken as */
    uint64_t carries;  /* the taints of what is stored */
    bool is_opaque;    /* it goes to a call that is not checked */
};

struct twin {
    struct program *program;
    struct text sites; /* fields */
    unsigned site_count;
    json_t *variables, *parts, *gaps, *watched, *barriers;
    struct target_facts targets[CLSAN_REGIONS];
    unsigned statement_count;
    bool has_lockstep, is_heavy, has_sub_groups, has_copies;
    unsigned first_variable; /* the object number of `variables[0]` */
    unsigned known_count;    /* of the objects that a pointer of lost origin is looked for in */
    bool searches;
    struct map numbers, statements, known_slots, defined;
    struct text helpers;
    struct proofs proofs;
};

/* Adds the place of `node` to `facts`, takes them, and gives the site's number. */
unsigned add_site(struct twin *twin, struct unit *unit, const struct node *node, json_t *facts);

/* Notes that something at `node` is not checked. */
void add_gap(struct twin *twin, struct unit *unit, const struct node *node, const char *reason);

/* The object number of a variable, or of an expression that makes an object without a name. */
unsigned object_number(struct twin *twin, const struct unit *unit, const struct node *node);

/* The number of an array inside a struct. */
unsigned part_number(struct twin *twin, const struct unit *unit, const struct node *array);

/* Where in the list of known objects an object goes, as seen from `space`. */
unsigned known_slot(struct twin *twin, unsigned object, enum space space);

/* Adds a definition to the prelude, unless it is there. */
void need_helper(struct twin *twin, const char *definition);

/* A node's text for a message: short, and on one line. */
json_t *shown_text(const struct unit *unit, const struct node *node);

unsigned statement_number(struct twin *twin, const struct node *statement);

/* Notes that these targets may be changed out of sight. */
void note_opaque(struct twin *twin, uint64_t targets);
