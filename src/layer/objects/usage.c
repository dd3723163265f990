#include "layer/objects/usage.h"

#include "layer/objects/memory.h"
#include "layer/objects/svm.h"

static void add(struct usage *usage, const struct object *object, size_t size)
{
    usage->count++;
    usage->bytes += size;
    if (size >= usage->largest) {
        usage->largest = size;
        usage->made = object->made;
    }
}

static void add_memory(const struct object *object, void *data)
{
    struct usage *usage = data;
    if (object->class != &memory_class || object->parent != usage->context)
        return;
    const struct memory_facts *facts = &((const struct memory *)object)->facts;
    add(usage, object, facts->size);
    if (facts->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR))
        usage->on_host += facts->size;
}

static void add_allocation(const struct object *object, void *data)
{
    struct usage *usage = data;
    const struct allocation *allocation = (const struct allocation *)object;
    if (allocation->context != usage->context->handle)
        return;
    add(usage, object, allocation->size);
    if (allocation->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        usage->on_host += allocation->size;
}

struct usage usage_of(const struct object *context)
{
    struct usage usage = {.context = context};
    objects_each(add_memory, &usage);
    svm_each(add_allocation, &usage);
    return usage;
}
