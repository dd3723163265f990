/* clEnqueueNDRangeKernel and clEnqueueTask. */
#include "layer/api/rules.h"
#include "layer/call/launching.h"
#include "layer/plan/parameters.h"

struct launch_call {
    const struct queue *queue;
    struct launching given;
    struct range range;
};

#define EMPTY_HINT \
    "pass the number of work-items in each dimension; skip the launch if there are none"

/* False if the queue or the kernel is not known. */
static bool read_launch(const struct call *call, struct launch_call *launch)
{
    *launch = (struct launch_call){call_first_object(call), .given = launching_of(call)};
    if (launch->queue && launch->given.kernel)
        launch->range = range_of_launch(call);
    return launch->queue && launch->given.kernel;
}

/* Most arguments need no look at the signature. */
static bool is_ordinary_argument(const struct kernel *kernel, struct memory *memory)
{
    return memory->object.is_alive && context_of(&kernel->object) == context_of(&memory->object) &&
           !whole_of(memory, &(size_t){0})->host;
}

static void check_set(struct call *call, struct kernel *kernel, cl_uint index)
{
    const struct argument *argument = &kernel->arguments[index];
    struct memory *memory = argument->memory;
    const bool is_unset = argument->form == ARGUMENT_UNSET && !sets_arguments_unseen;
    if (!is_unset && !argument->pointer && (!memory || is_ordinary_argument(kernel, memory)))
        return;
    const struct parameter *parameter = parameter_of(kernel, index);
    const char *name = parameter ? parameter->name : "", *title = text_string(&kernel->name);
    if (is_unset) {
        json_t *finding = WITHHOLD(call, "kernel-argument", CL_INVALID_KERNEL_ARGS, "",
                                   "launches kernel `%s`, whose argument %u%s%s%s was never set",
                                   title, index, *name ? " (`" : "", name, *name ? "`)" : "");
        finding_add_note(finding, &kernel->object.made, "this kernel object was made at");
        if (!kernel->changes)
            set_hint(finding, "no argument was ever set on this kernel object; each clCreateKernel "
                              "makes a new one");
    } else if (!memory) {
        check_svm_argument(call, argument, name);
    } else if (!parameter || parameter->kind == PARAMETER_VALUE) {
        return;
    } else if (!memory->object.is_alive) {
        add_history(WITHHOLD(call, "invalid-handle", CL_INVALID_MEM_OBJECT,
                             "being an argument does not keep an object alive; release it after "
                             "the launch is enqueued",
                             "launches kernel `%s`, whose argument `%s` has been released", title,
                             name),
                    memory->object.handle);
    } else {
        check_same_context(call, &kernel->object, &memory->object);
        check_backing(call, memory);
    }
}

/* The driver counts a kernel's own local variables, and what its arguments ask for. Its sum may
 * wrap. */
static void check_local_memory(struct call *call, const struct queue *queue, struct kernel *kernel)
{
    const cl_ulong limit = queue->local_memory;
    cl_ulong used = QUERY(cl_ulong, clGetKernelWorkGroupInfo, kernel->object.handle, queue->device,
                          CL_KERNEL_LOCAL_MEM_SIZE);
    size_t largest = 0;
    cl_uint index = 0;
    for (cl_uint i = 0; i < kernel->count; i++)
        if (kernel->arguments[i].form == ARGUMENT_SIZE_ONLY && kernel->arguments[i].size > largest)
            largest = kernel->arguments[index = i].size;
    used = largest > used && largest > limit ? largest : used;
    /* NVIDIA's driver counts a few bytes more than it needs. PoCL has a little to spare, and past
     * that it aborts. */
    if (limit && used > limit + 16) {
        json_t *finding = PAST_LIMIT(
            CL_OUT_OF_RESOURCES, "",
            "launches kernel `%s` with %llu bytes of local memory, and the device has %llu",
            text_string(&kernel->name), (unsigned long long)used, (unsigned long long)limit);
        SCOPED struct text name = text_new("the size of argument %u", index);
        if (largest > limit / 4)
            set_hint(finding, "%zu of those bytes are for argument %u", largest, index);
        hint_at_size(finding, text_string(&name), largest);
    }
    if (limit && used > limit + limit / 64)
        withhold(call, CL_OUT_OF_RESOURCES, NULL);
}

static bool is_constant(struct kernel *kernel, cl_uint index)
{
    const struct parameter *parameter = parameter_of(kernel, index);
    return parameter && parameter->space == SPACE_CONSTANT;
}

/* Some drivers refuse a larger buffer, some read wrong values from it, and some let it pass. */
static void check_constant(struct call *call, const struct queue *queue, struct kernel *kernel,
                           cl_uint index)
{
    const struct memory *memory = kernel->arguments[index].memory;
    const cl_ulong limit = queue->largest_constant;
    if (!memory || !limit || memory->facts.size <= limit || !is_constant(kernel, index) ||
        !(confirm_parameters(kernel) || is_constant(kernel, index)))
        return;
    finding_add_note(PAST_LIMIT(CL_OUT_OF_RESOURCES, "declare the parameter as `global const`",
                                "gives %zu bytes for the constant argument `%s`, and "
                                "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE allows %llu",
                                memory->facts.size, parameter_of(kernel, index)->name,
                                (unsigned long long)limit),
                     &memory->object.made, "the buffer was made at");
}

static size_t product_of(const size_t *sizes, size_t count)
{
    size_t product = 1;
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow(product, sizes[i], &product))
            product = SIZE_MAX;
    return product;
}

static void check_global_size(struct call *call, const struct launch_call *launch)
{
    const struct queue *queue = launch->queue;
    const struct range *range = &launch->range;
    const size_t items = product_of(range->global, range->dimensions);
    if (!items && queue->version < 210)
        MISTAKE(CL_INVALID_GLOBAL_WORK_SIZE, EMPTY_HINT,
                "is given %s for the global size, which needs OpenCL 2.1",
                launch->given.global ? "0" : "NULL");
    if (items > PTRDIFF_MAX)
        FATAL_MISTAKE(CL_INVALID_GLOBAL_WORK_SIZE, "",
                      "is given a global size of %zux%zux%zu, which no device can count",
                      range->global[0], range->global[1], range->global[2]);
    for (size_t i = 0; i < range->dimensions; i++)
        if (range->offset[i] > SIZE_MAX - range->global[i])
            FATAL_MISTAKE(CL_INVALID_GLOBAL_OFFSET, "",
                          "is given offset %zu and global size %zu in dimension %zu, whose sum "
                          "does not fit a size_t",
                          range->offset[i], range->global[i], i);
    if (launch->given.offset && queue->version < 110)
        MISTAKE(CL_INVALID_GLOBAL_OFFSET,
                "pass NULL, and give the kernel the offset as an argument",
                "is given a global offset, which needs OpenCL 1.1");
}

static void check_group_limits(struct call *call, const struct launch_call *launch)
{
    const struct queue *queue = launch->queue;
    const struct range *range = &launch->range;
    const size_t items = product_of(range->local, range->dimensions);
    /* NVIDIA's driver gives a kernel's limit as lower than it is, so that only explains. */
    const size_t limit =
        items > queue->largest_group || !call->status
            ? queue->largest_group
            : QUERY(size_t, clGetKernelWorkGroupInfo, launch->given.kernel->object.handle,
                    queue->device, CL_KERNEL_WORK_GROUP_SIZE);
    size_t sides[3] = {0};
    if (limit && items > limit) {
        json_t *finding = PAST_LIMIT(
            CL_INVALID_WORK_GROUP_SIZE,
            items > queue->largest_group ? "" : "see CL_KERNEL_WORK_GROUP_SIZE",
            "asks for work-groups of %zu items, and %s allows %zu", items,
            items > queue->largest_group ? "the device" : "this kernel on this device", limit);
        if (memcmp(range->local, range->global, range->dimensions * sizeof *range->local) == 0)
            set_hint(finding, "the local size is the whole range; NULL lets the driver choose one");
        else if (items > range->local[0] && range->local[0] <= limit)
            set_hint(finding, "the limit is for the product of the %u local sizes, not for each",
                     (unsigned)range->dimensions);
    }
    if (items == SIZE_MAX)
        withhold(call, CL_INVALID_WORK_GROUP_SIZE, NULL);
    driver.clGetDeviceInfo(queue->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    for (size_t i = 0; i < range->dimensions; i++)
        if (sides[i] && range->local[i] > sides[i])
            PAST_LIMIT(CL_INVALID_WORK_ITEM_SIZE, "see CL_DEVICE_MAX_WORK_ITEM_SIZES",
                       "asks for a local size of %zu in dimension %zu, and the device allows %zu",
                       range->local[i], i, sides[i]);
}

/* A last, smaller group needs OpenCL C 2.0, or a vendor's option. A binary may have either. */
static bool must_divide(const struct call *call, const struct launch_call *launch)
{
    const struct program *program = program_of(launch->given.kernel);
    SCOPED struct text options = {0};
    if (call->status || !program || !program->has_source)
        return call->status;
    QUERY_BYTES(&options, clGetProgramBuildInfo, program->object.handle, launch->queue->device,
                CL_PROGRAM_BUILD_OPTIONS);
    const char *given = text_string(&options), *standard = strstr(given, "-cl-std=");
    return !strstr(given, "non-uniform") && (!standard || starts_with(standard, "-cl-std=CL1") ||
                                             strstr(given, "-cl-uniform-work-group-size"));
}

static void check_division(struct call *call, const struct launch_call *launch, size_t dimension)
{
    const size_t global = launch->range.global[dimension], local = launch->range.local[dimension];
    json_t *finding = local ? NULL
                            : MISTAKE(CL_INVALID_WORK_GROUP_SIZE,
                                      "pass NULL for the local size to let the driver choose",
                                      "is given a local size of 0 in dimension %zu", dimension);
    /* Some drivers take it for no size. NVIDIA's crashes. */
    if (!local && is_nvidias(launch->queue->device))
        withhold(call, CL_INVALID_WORK_GROUP_SIZE, finding);
    if (!local || global % local == 0 || !must_divide(call, launch))
        return;
    SCOPED struct text hint = text_new("round the global size up to %zu, and guard the kernel",
                                       global - global % local + local);
    MISTAKE(CL_INVALID_WORK_GROUP_SIZE, text_string(&hint),
            "is given local size %zu, which does not divide global size %zu, in dimension %zu",
            local, global, dimension);
}

static void check_required_size(struct call *call, const struct launch_call *launch)
{
    struct kernel *kernel = launch->given.kernel;
    size_t required[3];
    if (required_group_size(kernel, launch->queue->device, required) &&
        !has_required_size(&launch->range, required))
        MISTAKE(CL_INVALID_WORK_GROUP_SIZE, "pass that local size, or change reqd_work_group_size",
                "is not given the local size of %zux%zux%zu that kernel `%s` requires", required[0],
                required[1], required[2], text_string(&kernel->name));
}

/* Some of these rules are certain only once the driver has refused the launch. */
static void check_group(struct call *call, const struct launch_call *launch)
{
    const struct range *range = &launch->range;
    if (!product_of(range->global, range->dimensions))
        return;
    if (launch->given.local && product_of(range->local, range->dimensions))
        check_group_limits(call, launch);
    if (launch->given.local || call->status)
        check_required_size(call, launch);
    for (size_t i = 0; launch->given.local && i < range->dimensions; i++)
        check_division(call, launch, i);
}

RULE(CHECKS, clEnqueueNDRangeKernel, check_dimensions)
{
    const size_t *const arrays[] = {args->global_work_offset, args->global_work_size,
                                    args->local_work_size};
    if (!args->objects.command_queue || !args->objects.kernel)
        return;
    if (!args->work_dim || args->work_dim > 3)
        FATAL_MISTAKE(CL_INVALID_WORK_DIMENSION, "pass the length of the size arrays: 1, 2 or 3",
                      "is given %u dimensions", args->work_dim);
    for (size_t i = 0; i < COUNT_OF(arrays) && !call->verdict->is_withheld; i++)
        check_array(call, arrays[i], arrays[i] ? args->work_dim : 0, sizeof(size_t), "sizes");
    if (call->verdict->is_withheld)
        add_signature(call->verdict->finding, args->objects.kernel);
}

SHARED_RULE(CHECKS, IS_LAUNCH, check_launch)
{
    struct launch_call launch;
    if (!read_launch(call, &launch))
        return;
    struct kernel *kernel = launch.given.kernel;
    os_lock(&kernel->lock);
    for (cl_uint i = 0; i < kernel->count && !call->verdict->is_withheld; i++)
        check_set(call, kernel, i);
    for (cl_uint i = 0; i < kernel->count && !call->verdict->finding; i++)
        check_constant(call, launch.queue, kernel, i);
    if (!call->verdict->is_withheld)
        check_local_memory(call, launch.queue, kernel);
    os_unlock(&kernel->lock);
    add_signature(call->verdict->finding, kernel);
    if (call->verdict->is_withheld)
        return;
    check_global_size(call, &launch);
    check_group(call, &launch);
    if (call->verdict->finding)
        finding_set(call->verdict->finding, "kernel", "%s", text_string(&kernel->name));
}

SHARED_RULE(EXPLAINS, IS_LAUNCH, explain_launch)
{
    struct launch_call launch;
    if (!read_launch(call, &launch))
        return;
    struct kernel *kernel = launch.given.kernel;
    if (!product_of(launch.range.global, launch.range.dimensions) &&
        call->status != CL_INVALID_PROGRAM_EXECUTABLE)
        MISTAKE(CL_INVALID_GLOBAL_WORK_SIZE, EMPTY_HINT, "is given %s for the global size",
                launch.given.global ? "0" : "NULL");
    if (call->status == CL_INVALID_WORK_GROUP_SIZE || call->status == CL_INVALID_WORK_ITEM_SIZE)
        check_group(call, &launch);
    if (call->status == CL_OUT_OF_RESOURCES && launch.range.local[0])
        check_group_limits(call, &launch);
    if (call->status == CL_INVALID_PROGRAM_EXECUTABLE)
        MISTAKE(call->status, "list the queue's device in clBuildProgram, or list none",
                "launches kernel `%s`, whose program was not built for the queue's device",
                text_string(&kernel->name));
    finding_set(call->verdict->finding, "kernel", "%s", text_string(&kernel->name));
}
