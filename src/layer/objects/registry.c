#include "layer/objects/registry.h"

#include "layer/objects/locks.h"
#include "os/clock.h"

static struct object *alive;

void *object_hold(void *object)
{
    if (object)
        ((struct object *)object)->holds++;
    return object;
}

void object_drop(void *object)
{
    for (struct object *at = object, *parent; at && --at->holds == 0; at = parent) {
        parent = at->parent;
        if (at->class->destroy)
            at->class->destroy(at);
        free(at);
    }
}

void object_drop_variable(void *variable)
{
    object_drop(*(void **)variable);
}

void objects_drop(struct text *array)
{
    EACH_IN (void *, object, *array)
        object_drop(*object);
    text_free(array);
}

bool objects_append(struct text *array, void *object)
{
    void **place = text_grow(array, sizeof object);
    if (place)
        *place = object_hold(object);
    return place;
}

void *object_new(const struct object_class *class, void *parent)
{
    struct object *object = calloc(1, class->size);
    if (!object)
        return NULL;
    object->class = class;
    object->parent = object_hold(parent);
    object->holds = 1;
    stack_capture(&object->made);
    return object;
}

static struct object *find(const void *handle)
{
    struct object *object;
    HASH_FIND_PTR(alive, &handle, object);
    return object;
}

/* Takes an object out of the table, and then each parent that lived only for its sake. Gives how
 * many died. */
static unsigned unlist(struct object *object)
{
    unsigned count = 0;
    for (; alive && object && object->is_alive && !object->references && !object->dependents;
         count++) {
        HASH_DEL(alive, object);
        object->is_alive = false;
        object = object->parent;
        if (object)
            object->dependents--;
    }
    return count;
}

static void retire(struct object *object, unsigned count)
{
    for (struct object *parent; count; count--, object = parent) {
        parent = object->parent;
        while (object->pins)
            os_sleep(0);
        if (object->class->retire)
            object->class->retire(object);
        object_drop(object);
    }
}

void object_publish(void *new_object, void *handle)
{
    struct object *object = new_object;
    object->handle = handle;
    object->references = 1;
    os_lock(&objects_lock);
    /* One that was released through an extension, out of the layer's sight. */
    struct object *stale = find(handle);
    if (stale)
        stale->references = stale->dependents = 0;
    const unsigned dead = unlist(stale);
    HASH_ADD_PTR(alive, handle, object);
    object->is_alive = object->hh.tbl;
    if (object->is_alive) {
        object->holds++;
        if (object->parent)
            object->parent->dependents++;
    }
    os_unlock(&objects_lock);
    retire(stale, dead);
}

void *object_find(const struct object_class *class, const void *handle)
{
    OS_HOLD(&objects_lock);
    struct object *object = find(handle);
    return object && (!class || object->class == class) ? object_hold(object) : NULL;
}

void objects_each(void (*visit)(const struct object *, void *), void *data)
{
    OS_HOLD(&objects_lock);
    for (const struct object *object = alive; object; object = object->hh.next)
        visit(object, data);
}

void object_retain(const struct object_class *class, const void *handle)
{
    OS_HOLD(&objects_lock);
    struct object *object = find(handle);
    if (object && object->class == class)
        object->references++;
}

void object_release(const struct object_class *class, const void *handle)
{
    unsigned dead = 0;
    os_lock(&objects_lock);
    struct object *object = find(handle);
    if (object && object->class == class && object->references) {
        object->references--;
        dead = unlist(object);
    }
    os_unlock(&objects_lock);
    retire(object, dead);
}

void object_depend(struct object *object)
{
    OS_HOLD(&objects_lock);
    object->dependents++;
}

void object_end_dependence(struct object *object)
{
    os_lock(&objects_lock);
    if (object->dependents)
        object->dependents--;
    const unsigned dead = unlist(object);
    os_unlock(&objects_lock);
    retire(object, dead);
}

bool object_pin(struct object *object)
{
    OS_HOLD(&objects_lock);
    object->pins += object->is_alive;
    return object->is_alive;
}
