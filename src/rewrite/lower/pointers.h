/* Follows each pointer's provenance through an expression. See provenance.cl. */
#pragma once
#include "rewrite/lower/twin.h"

struct pointer {
    struct ir *value;      /* repeatable */
    struct ir *provenance; /* the address of one, which is right once the steps are taken */
};

/* The details of a ROLE_OBJECT marker. That of an argument is a statement. */
struct object {
    struct ir *provenance;
    struct variable *variable;
    bool is_argument;   /* `variable` is then the parameter that points at it, */
    size_t index, word; /* with its place among the parameters, and among the words */
};

/* Evaluates an expression whose value is a pointer, in `steps`. */
struct pointer lower_pointer(struct body *body, struct ir *steps, struct node *node);

/* Whether a node is a plain assignment to a variable that keeps its provenance. */
bool sets_provenance(struct node *node);

/* Each of these gives the address of a provenance. */
struct ir *temporary_provenance(void);
struct ir *provenance_of(struct body *body, const struct variable *variable);
struct ir *handle_provenance(struct body *body, const struct node *argument); /* image or sampler */

/* A new one that lasts for the whole function. It starts with that object's number and no bytes. */
struct ir *add_provenance(struct body *body, struct ir *object);

/* The object number of a variable, or of an expression that makes an object without a name. */
unsigned object_number(struct twin *twin, const struct node *node);

/* An object's place in the list that pointers of lost provenance are looked for in. */
unsigned known_slot(struct twin *twin, unsigned object, enum space space);

/* Adds steps that list an object for pointers of lost provenance, if there can be any in
 * its space. */
void make_known(struct body *body, struct ir *steps, unsigned object, enum space space,
                struct pointer start);

/* The provenance of an object that `node` names or makes, and that starts at `start`. */
struct ir *object_provenance(struct body *body, struct ir *steps, const struct node *node,
                             enum space space, struct ir *start);

/* That of an array in a struct, which `node` names, inside the object of `whole`. */
struct ir *part_provenance(struct body *body, struct ir *steps, struct ir *whole,
                           const struct node *node, struct ir *start, struct ir *size);

/* The body's one for that object and owner: "CLSAN_NULL" and NULL for all null pointers. */
struct ir *shared_provenance(struct body *body, const char *object, const void *owner);
