/* What a command does to memory. */

#include "layer/call/launching.h"
#include "layer/hazards/host_ranges.h"
#include "layer/hazards/storage.h"
#include "layer/plan/parameters.h"
#include "layer/plan/plan.h"

static void use_range(struct command *command, struct host_range range)
{
    range.command = command;
    text_add_bytes(&command->ranges, &range, sizeof range);
}

/* For a command that can reach any of the host's memory. */
static void use_all_memory(struct command *command)
{
    use_range(command, (struct host_range){.box = box_of_run(0, SIZE_MAX), .writes = true});
}

/* A driver may bring a host pointer's bytes up to date at any command. `use.box` is in `memory`. */
static void use_memory(struct command *command, struct memory *memory, struct use use)
{
    struct memory *whole = whole_of(memory, &use.box.start);
    const struct backing *backing = (struct backing *)whole->backing;
    if (whole->facts.type == CL_MEM_OBJECT_PIPE)
        return;
    use.storage = storage_in(&whole->storage, &whole->object,
                             whole->facts.axes ? STORAGE_IMAGE : STORAGE_BUFFER, 0);
    use.memory = memory;
    command->has_shared_bytes |= whole != memory || whole->host;
    add_use(command, use);
    if (whole->host && (use.role != USE_UNMAP || use.writes))
        use_range(command, (struct host_range){
                               .host = whole->host,
                               .box = box_of_run(0, whole->facts.size),
                               .owner = backing && !backing->is_freed ? backing->start : NULL,
                               .writes = true});
}

/* With atomics, commands may share an allocation by design. `use.box` is from `host`. */
static void use_host(struct command *command, char *host, struct use use, bool may_be_freed)
{
    static struct object *other_host_memory;
    char *const first = host + use.box.start;
    HELD struct allocation *allocation = allocation_around(first);
    use_range(command, (struct host_range){.host = host,
                                           .box = use.box,
                                           .owner = may_be_freed ? owner_of(first) : NULL,
                                           .writes = use.writes,
                                           .is_source = !use.writes && !allocation});
    use.box.start = (uintptr_t)first;
    if (!allocation)
        use.storage = storage_in(&other_host_memory, NULL, STORAGE_HOST, 0);
    else if (!(allocation->flags & CL_MEM_SVM_ATOMICS))
        use.storage = storage_in(&allocation->storage, &allocation->object,
                                 allocation->kind == ALLOCATION_SVM ? STORAGE_SVM : STORAGE_UNIFIED,
                                 allocation->base);
    add_use(command, use);
}

/* Host memory that is not sound has a finding of the call's, and may not be readable. */
static void use_side(struct call *call, struct command *command, const struct side *side,
                     struct use use)
{
    use.box = side->box;
    if (side->box.width && side->memory)
        use_memory(command, side->memory, use);
    else if (side->box.width && (use.role != USE_PLAIN || !call_host_fault(call, side).kind))
        use_host(command, side->host, use,
                 !call_blocks(call) && (use.role != USE_UNMAP || use.writes));
}

static void use_mapping(struct call *call, struct command *command, int role)
{
    const struct transfer *transfer = call_transfer(call);
    const struct mapping *mapping = &transfer->mapping;
    if (mapping->owner)
        use_side(call, command, &transfer->from,
                 (struct use){.role = role, .writes = mapping->writes});
    if (role == USE_UNMAP && mapping->size)
        use_range(command, (struct host_range){.host = mapping->start,
                                               .box = box_of_run(0, mapping->size),
                                               .writes = true});
}

static void use_extent(struct command *command, const struct argument *argument,
                       struct extent extent, struct use use)
{
    struct memory *memory = argument->memory;
    HELD struct allocation *allocation = memory ? NULL : svm_find((uintptr_t)argument->pointer);
    if (extent.start == extent.end)
        return;
    if (!memory && !allocation) {
        use_all_memory(command);
        return;
    }
    const size_t size = memory ? memory->facts.size
                               : allocation->base + allocation->size - (uintptr_t)argument->pointer;
    const size_t end = extent.end < size ? extent.end : size;
    if (use.extent != TOUCHES_MAYBE)
        use.extent = extent.is_dense ? TOUCHES_ALL : TOUCHES_SOME;
    use.box = box_of_run(extent.start, extent.start < end ? end - extent.start : 0);
    if (memory && memory->facts.axes) {
        use.box = box_of_whole_image(memory);
        use.extent = use.extent == TOUCHES_ALL ? TOUCHES_SOME : use.extent;
    }
    if (use.box.width && memory)
        use_memory(command, memory, use);
    else if (use.box.width)
        use_host(command, (char *)argument->pointer, use, true);
}

static void use_argument(struct command *command, const struct argument *argument,
                         const struct parameter *parameter, const struct footprint *footprint)
{
    const struct extent anywhere = {0, SIZE_MAX, false};
    struct text *names = &command->names;
    const char *name = parameter ? parameter->name : "";
    struct use use = {.name = *name ? names->length : 0};
    text_add_bytes(names, name, strlen(name) + 1);
    if (footprint) {
        use_extent(command, argument, footprint->read, use);
        use.writes = true;
        use_extent(command, argument, footprint->written, use);
    } else {
        use.extent = TOUCHES_MAYBE;
        use.writes = !argument->memory || !(argument->memory->facts.flags & CL_MEM_READ_ONLY);
        use_extent(command, argument, anywhere, use);
    }
}

static void use_arguments(struct call *call, struct command *command)
{
    const struct queue *queue = call_first_object(call);
    struct kernel *kernel = call_object(call, parameter_of_type(call->function, HANDLE_KERNEL));
    if (!kernel)
        return;
    const struct range range = range_of_launch(call);
    const char *name = text_string(&kernel->name);
    text_add_bytes(&command->names, name, strlen(name) + 1);
    OS_HOLD(&kernel->lock);
    const struct footprint *footprints = plan_footprints(kernel, queue->device, &range);
    for (cl_uint i = 0; i < kernel->count; i++)
        if (kernel->arguments[i].memory || kernel->arguments[i].pointer)
            use_argument(command, &kernel->arguments[i], parameter_of(kernel, i),
                         footprints ? &footprints[i] : NULL);
}

static void use_freed(const struct clEnqueueSVMFree_args *args, struct command *command)
{
    void *const *bases = args->svm_pointers;
    for (size_t i = 0; bases && !args->pfn_free_func && i < args->num_svm_pointers; i++) {
        HELD struct allocation *allocation = svm_find((uintptr_t)bases[i]);
        if (!allocation || allocation->base != (uintptr_t)bases[i])
            continue;
        use_host(
            command, bases[i],
            (struct use){.box = box_of_run(0, allocation->size), .role = USE_FREE, .writes = true},
            false);
        disown_ranges(bases[i]);
    }
}

void add_effects(struct call *call, struct command *command)
{
    const struct function *function = call->function;
    const enum transfer_kind kind = function->transfer;
    if (IS_LAUNCH) {
        use_arguments(call, command);
    } else if (IS(clEnqueueNativeKernel)) {
        use_all_memory(command);
    } else if (IS(clEnqueueSVMFree)) {
        use_freed(call->args, command);
    } else if (kind == TRANSFER_MAP || kind == TRANSFER_UNMAP) {
        use_mapping(call, command, kind == TRANSFER_MAP ? USE_MAP : USE_UNMAP);
    } else if (kind) {
        use_side(call, command, &call_transfer(call)->from, (struct use){.writes = false});
        use_side(call, command, &call_transfer(call)->to, (struct use){.writes = true});
    }
}
