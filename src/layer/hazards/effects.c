#include "layer/hazards/effects.h"

#include "layer/api/shared.h"
#include "layer/api/signature.h"
#include "layer/hazards/loans.h"
#include "layer/hazards/storage.h"
#include "layer/objects/handles.h"
#include "layer/objects/svm.h"
#include "layer/plan/plan.h"

static void lend(struct passage *passage, struct loan loan)
{
    loan.command = passage->command;
    text_add_bytes(&passage->loans, &loan, sizeof loan);
}

/* For a command that can reach any of the host's memory. */
static void lend_everything(struct passage *passage)
{
    lend(passage, (struct loan){.box = box_of_run(0, SIZE_MAX), .writes = true});
}

static struct storage *storage_of(struct object **slot, const struct object *owner, int kind,
                                  size_t base)
{
    order_lock();
    struct storage *storage = storage_in(slot, owner, kind, base);
    order_unlock();
    return storage;
}

/* A driver may bring a host pointer's bytes up to date at any command. `use.box` is in `memory`. */
static void use_memory(struct passage *passage, struct memory *memory, struct use use)
{
    struct memory *whole = whole_of(memory, &use.box.start);
    const struct lent_block *lent = (struct lent_block *)whole->lent;
    if (whole->facts.type == CL_MEM_OBJECT_PIPE)
        return;
    use.storage = storage_of(&whole->storage, &whole->object,
                             whole->facts.axes ? STORAGE_IMAGE : STORAGE_BUFFER, 0);
    add_use(passage->command, use);
    if (whole->host && (use.role != USE_UNMAP || use.writes))
        lend(passage, (struct loan){.host = whole->host,
                                    .box = box_of_run(0, whole->facts.size),
                                    .owner = lent && !lent->is_freed ? lent->owner : NULL,
                                    .writes = true});
}

/* With atomics, commands may share an allocation by design. `use.box` is from `host`. */
static void use_host(struct passage *passage, char *host, struct use use, bool is_lent)
{
    static struct object *all_else;
    char *const first = host + use.box.start;
    HELD struct allocation *found = svm_find((uintptr_t)first);
    struct allocation *allocation =
        found && (uintptr_t)first - found->base < found->size ? found : NULL;
    lend(passage, (struct loan){.host = host,
                                .box = use.box,
                                .owner = is_lent ? owner_of(first) : NULL,
                                .writes = use.writes,
                                .is_source = !use.writes && !allocation});
    use.box.start = (uintptr_t)first;
    if (!allocation)
        use.storage = storage_of(&all_else, NULL, STORAGE_HOST, 0);
    else if (!(allocation->flags & CL_MEM_SVM_ATOMICS))
        use.storage =
            storage_of(&allocation->storage, &allocation->object, STORAGE_SVM, allocation->base);
    add_use(passage->command, use);
}

static void use_side(const struct call *call, struct passage *passage, const struct side *side,
                     struct use use)
{
    use.box = side->box;
    if (side->box.width && side->memory)
        use_memory(passage, side->memory, use);
    else if (side->box.width)
        use_host(passage, side->host, use, !blocks(call) && (use.role != USE_UNMAP || use.writes));
}

static void use_mapping(const struct call *call, struct passage *passage, int role)
{
    const struct mapping *mapping = &call->mapping;
    use_side(call, passage, &call->from, (struct use){.role = role, .writes = mapping->writes});
    if (role == USE_UNMAP && mapping->size)
        lend(passage, (struct loan){.host = mapping->start,
                                    .box = box_of_run(0, mapping->size),
                                    .writes = true});
}

static void use_extent(struct passage *passage, const struct argument *argument,
                       struct extent extent, struct use use)
{
    struct memory *memory = argument->memory;
    HELD struct allocation *allocation = memory ? NULL : svm_find((uintptr_t)argument->pointer);
    if (extent.start == extent.end)
        return;
    if (!memory && !allocation) {
        lend_everything(passage);
        return;
    }
    const size_t size = memory ? memory->facts.size
                               : allocation->base + allocation->size - (uintptr_t)argument->pointer;
    const size_t end = extent.end < size ? extent.end : size;
    if (use.extent != TOUCHES_MAYBE)
        use.extent = extent.is_dense ? TOUCHES_ALL : TOUCHES_SOME;
    use.box = box_of_run(extent.start, extent.start < end ? end - extent.start : 0);
    if (memory && memory->facts.axes) {
        use.box = box_of_image(memory);
        use.extent = use.extent == TOUCHES_ALL ? TOUCHES_SOME : use.extent;
    }
    if (use.box.width && memory)
        use_memory(passage, memory, use);
    else if (use.box.width)
        use_host(passage, (char *)argument->pointer, use, true);
}

static void use_argument(struct passage *passage, const struct argument *argument,
                         const json_t *parameter, const struct footprint *footprint)
{
    const struct extent anywhere = {0, SIZE_MAX, false};
    struct text *names = &passage->command->names;
    const char *name = string_at(parameter, "name");
    struct use use = {.name = *name ? names->length : 0};
    text_add_bytes(names, name, strlen(name) + 1);
    if (footprint) {
        use_extent(passage, argument, footprint->read, use);
        use.writes = true;
        use_extent(passage, argument, footprint->written, use);
    } else {
        use.extent = TOUCHES_MAYBE;
        use.writes = !argument->memory || !(argument->memory->facts.flags & CL_MEM_READ_ONLY);
        use_extent(passage, argument, anywhere, use);
    }
}

static void use_arguments(const struct call *call, struct passage *passage)
{
    struct kernel *kernel = call->objects[1];
    if (!kernel)
        return;
    const struct range range = range_of_call(call);
    const json_t *parameters = parameters_of_json(kernel);
    text_add_bytes(&passage->command->names, text_string(&kernel->name),
                   strlen(text_string(&kernel->name)) + 1);
    os_lock(&kernel->lock);
    const struct footprint *footprints =
        plan_footprints(kernel, ((struct queue *)call->objects[0])->device, &range);
    for (cl_uint i = 0; i < kernel->count; i++)
        if (kernel->arguments[i].memory || kernel->arguments[i].pointer)
            use_argument(passage, &kernel->arguments[i], json_array_get(parameters, i),
                         footprints ? &footprints[i] : NULL);
    os_unlock(&kernel->lock);
}

static void use_freed(const struct call *call, struct passage *passage)
{
    char *const *bases = POINTER(2);
    for (size_t i = 0; bases && !POINTER(3) && i < NUMBER(1); i++) {
        HELD struct allocation *allocation = svm_find((uintptr_t)bases[i]);
        if (!allocation || allocation->base != (uintptr_t)bases[i])
            continue;
        use_host(
            passage, bases[i],
            (struct use){.box = box_of_run(0, allocation->size), .role = USE_FREE, .writes = true},
            false);
        order_lock();
        disown_loans(bases[i]);
        order_unlock();
    }
}

void add_effects(const struct call *call, struct passage *passage)
{
    switch (call->function) {
    case ID_clEnqueueNDRangeKernel:
    case ID_clEnqueueTask:
        use_arguments(call, passage);
        break;
    case ID_clEnqueueNativeKernel:
        lend_everything(passage);
        break;
    case ID_clEnqueueMapBuffer:
    case ID_clEnqueueMapImage:
    case ID_clEnqueueSVMMap:
        use_mapping(call, passage, USE_MAP);
        break;
    case ID_clEnqueueUnmapMemObject:
    case ID_clEnqueueSVMUnmap:
        use_mapping(call, passage, USE_UNMAP);
        break;
    case ID_clEnqueueSVMFree:
        use_freed(call, passage);
        break;
    default:
        use_side(call, passage, &call->from, (struct use){.writes = false});
        use_side(call, passage, &call->to, (struct use){.writes = true});
    }
}
