/* What the commands that may still be running do to the bytes of one object. */
#pragma once
#include "layer/call/call.h"
#include "layer/hazards/order.h"

/* A memory object that owns its bytes, an SVM allocation, or all other memory of the host. */
struct storage {
    struct object object; /* never published; made where its owner was */
    enum { STORAGE_BUFFER, STORAGE_IMAGE, STORAGE_SVM, STORAGE_UNIFIED, STORAGE_HOST } kind;
    size_t base;      /* where its first byte is, as boxes count */
    struct text uses; /* oldest first; each holds its command */
};

struct use {
    struct storage *storage; /* held while the use is in its command's list */
    struct command *command;
    struct memory *memory; /* that the program named, or NULL; only until the call returns */
    struct box box;
    /* That of a map lasts until the unmap is placed. */
    enum { USE_PLAIN, USE_MAP, USE_UNMAP, USE_FREE } role;
    bool writes;
    enum {
        TOUCHES_ALL,  /* of the box */
        TOUCHES_SOME, /* of the box, and nothing outside it */
        TOUCHES_MAYBE
    } extent;
    size_t name; /* where the argument's is in the command's names, or 0 */
};

/* The storage of an owner, which is made if `*slot` is empty; or NULL. It takes the lock. */
struct storage *storage_in(struct object **slot, const struct object *owner, int kind, size_t base);

/* Adds to the list of a command that is not yet entered. */
void add_use(struct command *command, struct use use);

/* Checks a use of a command that is being placed against those before it, and keeps it. */
void enter_use(const struct use *use);

void drop_uses(struct text *uses);

/* Marks as complete each command that uses it. It takes NULL. */
void mark_uses_complete(struct object *storage);

/* Adds the command's uses and ranges, before the driver has the call. */
void add_effects(struct call *call, struct command *command);
