/* What is alive. Each kind of object begins with a `struct object`.
 *
 * An object is *alive*, and can be found by its handle, while the program has a reference to it or
 * to an object that depends on it. Its memory lasts longer, for as long as the layer *holds* it.
 * Drivers reuse a handle at once, so a release is noted before the driver sees it. */
#pragma once
#include "finding/finding.h"
#include "layer/driver/driver.h"
#include "protocol/session.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct object;

struct object_class {
    const char *name;
    size_t size;
    void (*retire)(struct object *);  /* when it dies; may be NULL */
    void (*destroy)(struct object *); /* before its memory is freed; may be NULL */
};

struct object {
    void *handle;
    const struct object_class *class;
    struct object *parent; /* held, and kept alive */
    atomic_uint references, dependents;
    atomic_uint holds, pins;
    atomic_bool is_alive;
    struct stack made;
    UT_hash_handle hh;
};

/* A zeroed object, held, that is not yet alive; or NULL. `parent` may be NULL. */
void *object_new(const struct object_class *class, void *parent);

/* Makes it alive, with one reference. */
void object_publish(void *object, void *handle);

/* The live object of that class, or of any if that is NULL, held; or NULL. */
void *object_find(const struct object_class *class, const void *handle);

/* Calls `visit`, which must find no object or allocation, for each live object. */
void objects_each(void (*visit)(const struct object *, void *), void *data);

/* These two take NULL. */
void *object_hold(void *object);
void object_drop(void *object);

/* For a text that is an array of held objects. The second leaves it empty. */
bool objects_append(struct text *array, void *object);
void objects_drop(struct text *array);

/* Follow the program's references. They do nothing for a handle that is not known. */
void object_retain(const struct object_class *class, const void *handle);
void object_release(const struct object_class *class, const void *handle);

/* Keep a live object alive for the sake of one that is not its child, and let it go again. */
void object_depend(struct object *object);
void object_end_dependence(struct object *object);

/* If it is alive, its last release does not reach the driver until the caller has taken 1 from
 * `pins` again. */
bool object_pin(struct object *object);

/* Marks a variable whose object is dropped at the end of its scope. */
#define HELD __attribute__((cleanup(object_drop_variable)))
void object_drop_variable(void *variable);
