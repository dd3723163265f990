/* clEnqueueNDRangeKernel and clEnqueueTask. */
#include "layer/api/shared.h"
#include "layer/api/signature.h"
#include "layer/objects/handles.h"

bool has_required_size(const struct range *range, const size_t required[3]);

static bool is_launch(const struct call *call)
{
    return (call->function == ID_clEnqueueNDRangeKernel || call->function == ID_clEnqueueTask) &&
           call->objects[0] && call->objects[1];
}

struct range range_of_call(const struct call *call)
{
    struct range range = {.dimensions = 1, .global = {1, 1, 1}, .local = {1}};
    if (call->function == ID_clEnqueueTask)
        return range;
    range.dimensions = NUMBER(2) < 3 ? NUMBER(2) : 3;
    for (size_t i = 0; i < range.dimensions; i++) {
        range.offset[i] = POINTER(3) ? ((size_t *)POINTER(3))[i] : 0;
        range.global[i] = POINTER(4) ? ((size_t *)POINTER(4))[i] : 0;
        range.local[i] = POINTER(5) ? ((size_t *)POINTER(5))[i] : 0;
    }
    return range;
}

/* Most arguments need no look at the signature. */
static bool is_plainly_sound(const struct kernel *kernel, struct memory *memory)
{
    return memory->object.is_alive && context_of(&kernel->object) == context_of(&memory->object) &&
           !whole_of(memory, &(size_t){0})->host;
}

static void check_set(struct call *call, struct kernel *kernel, cl_uint index)
{
    const struct argument *argument = &kernel->arguments[index];
    struct memory *memory = argument->memory;
    const bool is_unset = argument->form == ARGUMENT_UNSET && !sets_arguments_unseen;
    if (!is_unset && !argument->pointer && (!memory || is_plainly_sound(kernel, memory)))
        return;
    const json_t *parameter = json_array_get(parameters_of_json(kernel), index);
    const char *name = string_at(parameter, "name"), *title = text_string(&kernel->name);
    if (is_unset) {
        json_t *finding = WITHHOLD(call, "kernel-argument", CL_INVALID_KERNEL_ARGS,
                                   "each clCreateKernel makes a new object with no arguments; "
                                   "check that setting this one succeeded",
                                   "launches kernel `%s`, whose argument %u%s%s%s was never set",
                                   title, index, *name ? " (`" : "", name, *name ? "`)" : "");
        finding_add_note(finding, &kernel->object.made, "this kernel object was made at");
    } else if (!memory) {
        check_svm_argument(call, argument, name);
    } else if (!parameter || strcmp(string_at(parameter, "kind"), "value") == 0) {
        return;
    } else if (!memory->object.is_alive) {
        add_history(WITHHOLD(call, "invalid-handle", CL_INVALID_MEM_OBJECT,
                             "being an argument does not keep an object alive; release it after "
                             "the launch is enqueued",
                             "launches kernel `%s`, whose argument `%s` has been released", title,
                             name),
                    memory->object.handle);
    } else {
        refuse_strangers(call, &kernel->object, &memory->object);
        check_backing(call, memory);
    }
}

/* The driver counts a kernel's own local variables, and what its arguments ask for. Its sum may
 * wrap. */
static void check_local_memory(struct call *call, struct kernel *kernel)
{
    const struct queue *queue = call->objects[0];
    const cl_ulong limit = queue->local_memory;
    cl_ulong used = QUERY(cl_ulong, clGetKernelWorkGroupInfo, kernel->object.handle, queue->device,
                          CL_KERNEL_LOCAL_MEM_SIZE);
    for (cl_uint i = 0; i < kernel->count; i++)
        if (kernel->arguments[i].form == ARGUMENT_SIZE_ONLY && kernel->arguments[i].size > used &&
            kernel->arguments[i].size > limit)
            used = kernel->arguments[i].size;
    /* NVIDIA's driver counts a few bytes more than it needs. PoCL has a little to spare, and past
     * that it aborts. */
    if (limit && used > limit + 16)
        PAST_LIMIT(CL_OUT_OF_RESOURCES,
                   "use smaller tiles, or keep some of the data in global memory",
                   "launches kernel `%s` with %llu bytes of local memory, and the device has %llu",
                   text_string(&kernel->name), (unsigned long long)used, (unsigned long long)limit);
    if (limit && used > limit + limit / 64)
        withheld(call, CL_OUT_OF_RESOURCES, NULL);
}

static size_t product_of(const size_t *sizes, size_t count)
{
    size_t product = 1;
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow(product, sizes[i], &product))
            product = SIZE_MAX;
    return product;
}

static void check_global_size(struct call *call, const struct range *range)
{
    const struct queue *queue = call->objects[0];
    const size_t items = product_of(range->global, range->dimensions);
    if (!items && queue->version < 210)
        MISTAKE(
            CL_INVALID_GLOBAL_WORK_SIZE,
            "pass the number of work-items in each dimension; skip the launch if there are none",
            "is given %s for the global size, which needs OpenCL 2.1", POINTER(4) ? "0" : "NULL");
    if (items > PTRDIFF_MAX)
        FATAL_MISTAKE(CL_INVALID_GLOBAL_WORK_SIZE,
                      "a size may be negative or never set, or the array may not be of size_t",
                      "is given a global size of %zux%zux%zu, which no device can count",
                      range->global[0], range->global[1], range->global[2]);
    for (size_t i = 0; i < range->dimensions; i++)
        if (range->offset[i] > SIZE_MAX - range->global[i])
            FATAL_MISTAKE(CL_INVALID_GLOBAL_OFFSET, "an offset cannot be negative",
                          "is given offset %zu and global size %zu in dimension %zu, whose sum "
                          "does not fit a size_t",
                          range->offset[i], range->global[i], i);
    if (POINTER(3) && queue->version < 110)
        MISTAKE(CL_INVALID_GLOBAL_OFFSET,
                "pass NULL, and give the kernel the offset as an argument",
                "is given a global offset, which needs OpenCL 1.1");
}

static void check_group_limits(struct call *call, const struct range *range)
{
    const struct queue *queue = call->objects[0];
    const size_t items = product_of(range->local, range->dimensions);
    /* NVIDIA's driver gives a kernel's limit as lower than it is, so that only explains. */
    const size_t limit = items > queue->largest_group || !call->status
                             ? queue->largest_group
                             : QUERY(size_t, clGetKernelWorkGroupInfo, POINTER(1), queue->device,
                                     CL_KERNEL_WORK_GROUP_SIZE);
    size_t sides[3] = {0};
    if (limit && items > limit)
        PAST_LIMIT(CL_INVALID_WORK_GROUP_SIZE,
                   "ask clGetKernelWorkGroupInfo for CL_KERNEL_WORK_GROUP_SIZE, and stay within it",
                   "asks for work-groups of %zu items, and %s allows %zu", items,
                   items > queue->largest_group ? "the device" : "this kernel on this device",
                   limit);
    if (items == SIZE_MAX)
        withheld(call, CL_INVALID_WORK_GROUP_SIZE, NULL);
    driver.clGetDeviceInfo(queue->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    for (size_t i = 0; i < range->dimensions; i++)
        if (sides[i] && range->local[i] > sides[i])
            PAST_LIMIT(CL_INVALID_WORK_ITEM_SIZE, "see CL_DEVICE_MAX_WORK_ITEM_SIZES",
                       "asks for a local size of %zu in dimension %zu, and the device allows %zu",
                       range->local[i], i, sides[i]);
}

/* A last, smaller group needs OpenCL C 2.0, or a vendor's option. A binary may have either. */
static bool must_divide(const struct call *call)
{
    const struct queue *queue = call->objects[0];
    const struct program *program = (struct program *)((struct object *)call->objects[1])->parent;
    struct text options = {0};
    if (call->status || !program || !program->has_source)
        return call->status;
    QUERY_BYTES(&options, clGetProgramBuildInfo, program->object.handle, queue->device,
                CL_PROGRAM_BUILD_OPTIONS);
    const char *given = text_string(&options), *standard = strstr(given, "-cl-std=");
    const bool must =
        !strstr(given, "non-uniform") && (!standard || starts_with(standard, "-cl-std=CL1") ||
                                          strstr(given, "-cl-uniform-work-group-size"));
    text_free(&options);
    return must;
}

static void check_division(struct call *call, size_t global, size_t local, size_t dimension)
{
    if (!local) {
        MISTAKE(CL_INVALID_WORK_GROUP_SIZE, "pass NULL for the local size to let the driver choose",
                "is given a local size of 0 in dimension %zu", dimension);
    } else if (global % local && must_divide(call)) {
        json_t *finding = MISTAKE(
            CL_INVALID_WORK_GROUP_SIZE, "",
            "is given local size %zu, which does not divide global size %zu, in dimension %zu",
            local, global, dimension);
        finding_set(finding, "hint", "round the global size up to %zu, and guard the kernel",
                    global - global % local + local);
    }
}

static void check_required_size(struct call *call, const struct range *range)
{
    const struct kernel *kernel = call->objects[1];
    size_t required[3] = {0};
    driver.clGetKernelWorkGroupInfo(
        kernel->object.handle, ((struct queue *)call->objects[0])->device,
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    if (required[0] && !has_required_size(range, required))
        MISTAKE(CL_INVALID_WORK_GROUP_SIZE, "pass that local size, or change reqd_work_group_size",
                "is not given the local size of %zux%zux%zu that kernel `%s` requires", required[0],
                required[1], required[2], text_string(&kernel->name));
}

/* Some of these rules are certain only once the driver has refused the launch. */
static void check_group(struct call *call, const struct range *range)
{
    const bool is_given = call->function == ID_clEnqueueTask || POINTER(5);
    if (!product_of(range->global, range->dimensions))
        return;
    if (is_given && product_of(range->local, range->dimensions))
        check_group_limits(call, range);
    if (is_given || call->status)
        check_required_size(call, range);
    for (size_t i = 0; is_given && i < range->dimensions; i++)
        check_division(call, range->global[i], range->local[i], i);
}

static void check_shape(struct call *call)
{
    if (!NUMBER(2) || NUMBER(2) > 3)
        FATAL_MISTAKE(CL_INVALID_WORK_DIMENSION, "pass the length of the size arrays: 1, 2 or 3",
                      "is given %zu dimensions", NUMBER(2));
    for (int i = 3; i <= 5 && !call->is_withheld; i++)
        check_array(call, POINTER(i), POINTER(i) ? NUMBER(2) : 0, sizeof(size_t), "sizes");
}

void check_launch(struct call *call)
{
    if (!is_launch(call))
        return;
    struct kernel *kernel = call->objects[1];
    if (call->function == ID_clEnqueueNDRangeKernel)
        check_shape(call);
    os_lock(&kernel->lock);
    for (cl_uint i = 0; i < kernel->count && !call->is_withheld; i++)
        check_set(call, kernel, i);
    if (!call->is_withheld)
        check_local_memory(call, kernel);
    os_unlock(&kernel->lock);
    if (call->finding)
        add_signature(call->finding, kernel);
    if (call->is_withheld)
        return;
    const struct range range = range_of_call(call);
    if (call->function == ID_clEnqueueNDRangeKernel)
        check_global_size(call, &range);
    check_group(call, &range);
    if (call->finding)
        finding_set(call->finding, "kernel", "%s", text_string(&kernel->name));
}

static void explain_constants(struct call *call, struct kernel *kernel)
{
    cl_device_id device = ((struct queue *)call->objects[0])->device;
    const cl_ulong limit =
        QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    os_lock(&kernel->lock);
    for (cl_uint i = 0; i < kernel->count; i++) {
        const json_t *parameter = json_array_get(parameters_of_json(kernel), i);
        const struct memory *memory = kernel->arguments[i].memory;
        if (memory && limit && memory->facts.size > limit &&
            strcmp(string_at(parameter, "space"), "constant") == 0)
            PAST_LIMIT(
                call->status, "declare the parameter as `global const`",
                "gives %zu bytes for `%s`, and CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE allows %llu",
                memory->facts.size, string_at(parameter, "name"), (unsigned long long)limit);
    }
    os_unlock(&kernel->lock);
}

void explain_launch(struct call *call)
{
    if (!is_launch(call))
        return;
    struct kernel *kernel = call->objects[1];
    const struct range range = range_of_call(call);
    if (!product_of(range.global, range.dimensions) &&
        call->status != CL_INVALID_PROGRAM_EXECUTABLE)
        MISTAKE(
            CL_INVALID_GLOBAL_WORK_SIZE,
            "pass the number of work-items in each dimension; skip the launch if there are none",
            "is given %s for the global size", POINTER(4) ? "0" : "NULL");
    if (call->status == CL_INVALID_WORK_GROUP_SIZE || call->status == CL_INVALID_WORK_ITEM_SIZE)
        check_group(call, &range);
    if (call->status == CL_OUT_OF_RESOURCES && range.local[0])
        check_group_limits(call, &range);
    if (call->status == CL_OUT_OF_RESOURCES)
        explain_constants(call, kernel);
    if (call->status == CL_INVALID_PROGRAM_EXECUTABLE)
        MISTAKE(call->status, "list the queue's device in clBuildProgram, or list none",
                "launches kernel `%s`, whose program was not built for the queue's device",
                text_string(&kernel->name));
    finding_set(call->finding, "kernel", "%s", text_string(&kernel->name));
}
