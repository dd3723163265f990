/* A driver that takes every call and runs nothing: each command is complete at once. It checks no
 * rule, so what clsan says on it is clsan's own. It has two platforms, each with one device.
 *
 * Its entry points are the layer's generated ones, with this file's `dispatch` behind them. A test
 * steers it through the functions at the end: see null_host.py. */
#include "layer/call/dispatch.h"

#include <stdio.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

enum { MOST_ANSWERS = 48, LARGEST_ALLOCATION = 1 << 28, PLATFORMS = 2 };

/* What queries are answered with. No two queries have the same name. */
struct answers {
    struct answer {
        cl_uint name;
        size_t size;
        void *bytes;
    } list[MOST_ANSWERS];
    size_t count;
};

struct handle {
    const cl_icd_dispatch *table;
    atomic_int references;
    struct handle *parent; /* it has a reference */
    struct answers answers;
    char *bytes; /* of a memory object; for a sub-buffer, in its parent's */
    bool owns_bytes;
    void (*destructor)(cl_mem, void *);
    void *destructor_data;
};

static cl_icd_dispatch table;
static struct handle *platforms[PLATFORMS], *devices[PLATFORMS];
static struct answers chosen;
static cl_int (*interceptors[FUNCTION_COUNT])(void);

static void put(struct answers *answers, cl_uint name, const void *bytes, size_t size)
{
    void *copy = calloc(1, size + 1);
    if (!copy || answers->count == MOST_ANSWERS)
        abort();
    answers->list[answers->count++] =
        (struct answer){name, size, size ? memcpy(copy, bytes, size) : copy};
}

#define PUT(handle, name, type, ...) \
    put(&(handle)->answers, name, (const void *)(type[]){__VA_ARGS__}, sizeof(type[]){__VA_ARGS__})

static void put_text(struct handle *handle, cl_uint name, const char *text)
{
    put(&handle->answers, name, text, strlen(text) + 1);
}

/* The latest counts. */
static const struct answer *find(const struct answers *answers, cl_uint name)
{
    for (size_t i = answers->count; i-- > 0;)
        if (answers->list[i].name == name)
            return &answers->list[i];
    return NULL;
}

static const void *value_of(const struct handle *handle, cl_uint name)
{
    while (!find(&handle->answers, name))
        handle = handle->parent;
    return find(&handle->answers, name)->bytes;
}

static void forget(struct answers *answers)
{
    while (answers->count)
        free(answers->list[--answers->count].bytes);
}

static struct handle *make(void *parent)
{
    struct handle *handle = calloc(1, sizeof *handle);
    if (!handle)
        abort();
    handle->table = &table;
    handle->references = 1;
    handle->parent = parent;
    if (parent)
        handle->parent->references++;
    return handle;
}

static void release(struct handle *handle)
{
    for (struct handle *parent; handle && --handle->references == 0; handle = parent) {
        parent = handle->parent;
        if (handle->destructor)
            handle->destructor((cl_mem)handle, handle->destructor_data);
        if (handle->owns_bytes)
            free(handle->bytes);
        forget(&handle->answers);
        free(handle);
    }
}

static void describe_device(struct handle *device, struct handle *platform)
{
    static const cl_device_info sides[] = {
        CL_DEVICE_IMAGE2D_MAX_WIDTH,   CL_DEVICE_IMAGE2D_MAX_HEIGHT,
        CL_DEVICE_IMAGE3D_MAX_WIDTH,   CL_DEVICE_IMAGE3D_MAX_HEIGHT,
        CL_DEVICE_IMAGE3D_MAX_DEPTH,   CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};
    put_text(platform, CL_PLATFORM_NAME, "Null");
    put_text(platform, CL_PLATFORM_VERSION, "OpenCL 3.0 null");
    put_text(platform, CL_PLATFORM_EXTENSIONS, "cl_khr_icd");
    put_text(platform, CL_PLATFORM_ICD_SUFFIX_KHR, "NULL");
    put_text(device, CL_DEVICE_NAME, "null device");
    put_text(device, CL_DEVICE_VERSION, "OpenCL 3.0 null");
    put_text(device, CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2");
    put_text(device, CL_DEVICE_EXTENSIONS, "cl_khr_byte_addressable_store");
    put_text(device, CL_DEVICE_BUILT_IN_KERNELS, "blur");
    PUT(device, CL_DEVICE_PLATFORM, void *, platform);
    PUT(device, CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU);
    PUT(device, CL_DEVICE_ADDRESS_BITS, cl_uint, 64);
    PUT(device, CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint, 4);
    PUT(device, CL_DEVICE_PARTITION_PROPERTIES, cl_device_partition_property,
        CL_DEVICE_PARTITION_EQUALLY);
    PUT(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, 256);
    PUT(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, size_t, 256, 256, 64);
    PUT(device, CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, 1 << 15);
    PUT(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong, 1 << 16);
    PUT(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, LARGEST_ALLOCATION);
    PUT(device, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, 1 << 30);
    PUT(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, 1024);
    PUT(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, cl_command_queue_properties,
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    PUT(device, CL_DEVICE_SVM_CAPABILITIES, cl_device_svm_capabilities,
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    PUT(device, CL_DEVICE_PIPE_MAX_PACKET_SIZE, cl_uint, 1024);
    PUT(device, CL_DEVICE_IMAGE_SUPPORT, cl_bool, CL_TRUE);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        PUT(device, sides[i], size_t, 4096);
}

static struct handle *device_of(const void *platform)
{
    return devices[platform == platforms[1]];
}

/* The argument of that name, or zero. */
static const struct call_parameter *named(const struct call *call, const char *name)
{
    EACH_PARAMETER (parameter, call->function)
        if (strcmp(parameter->name, name) == 0)
            return parameter;
    return NULL;
}

#define POINTER_NAMED(name) call_pointer(call, named(call, name))
#define NUMBER_NAMED(name) call_number(call, named(call, name))

/* What an object does not answer, its parent may: a kernel has its program's devices. */
static void answer_as_told(struct call *call, const struct handle *handle)
{
    const cl_uint name = (cl_uint)NUMBER_NAMED("param_name");
    const struct answer *answer = find(&chosen, name);
    void *value = POINTER_NAMED("param_value");
    size_t *size = POINTER_NAMED("param_value_size_ret");
    for (; handle && !answer; handle = handle->parent)
        answer = find(&handle->answers, name);
    if (!answer || (value && NUMBER_NAMED("param_value_size") < answer->size)) {
        call->status = CL_INVALID_VALUE;
        return;
    }
    if (value && name != CL_PROGRAM_BINARIES)
        memcpy(value, answer->bytes, answer->size);
    if (size)
        *size = answer->size;
}

static void list(const void *items, cl_uint count, size_t size, cl_uint room, void *entries,
                 cl_uint *told)
{
    if (entries)
        memcpy(entries, items, (count < room ? count : room) * size);
    if (told)
        *told = count;
}

static void make_context(struct call *call, struct handle *context)
{
    const cl_device_id *listed = POINTER_NAMED("devices");
    const cl_context_properties *properties = POINTER_NAMED("properties");
    void *device = listed ? (void *)*listed : devices[0];
    size_t length = 0;
    while (properties && properties[length])
        length += 2;
    put(&context->answers, CL_CONTEXT_PROPERTIES, properties, length * sizeof *properties);
    PUT(context, CL_CONTEXT_DEVICES, void *, device);
    PUT(context, CL_PROGRAM_DEVICES, void *, device);
    PUT(context, CL_KERNEL_CONTEXT, void *, context);
}

static void make_queue(struct call *call, struct handle *queue)
{
    const bool has_list = call->function->id == CALL_clCreateCommandQueueWithProperties;
    cl_command_queue_properties flags = has_list ? 0 : NUMBER_NAMED("properties");
    for (const cl_queue_properties *at = has_list ? POINTER_NAMED("properties") : NULL; at && *at;
         at += 2)
        flags = *at == CL_QUEUE_PROPERTIES ? at[1] : flags;
    PUT(queue, CL_QUEUE_DEVICE, void *, POINTER_NAMED("device"));
    PUT(queue, CL_QUEUE_PROPERTIES, cl_command_queue_properties, flags);
    PUT(queue, CL_EVENT_COMMAND_QUEUE, void *, queue);
}

/* Every pixel has 16 bytes. */
static size_t describe_image(struct call *call, struct handle *image)
{
    const cl_image_desc *given = POINTER_NAMED("image_desc");
    const cl_image_desc shape =
        given ? *given
              : (cl_image_desc){NUMBER_NAMED("image_depth") ? CL_MEM_OBJECT_IMAGE3D
                                                            : CL_MEM_OBJECT_IMAGE2D,
                                NUMBER_NAMED("image_width"), NUMBER_NAMED("image_height"),
                                .image_depth = NUMBER_NAMED("image_depth")};
    put(&image->answers, CL_IMAGE_FORMAT, POINTER_NAMED("image_format"), sizeof(cl_image_format));
    PUT(image, CL_MEM_TYPE, cl_mem_object_type, shape.image_type);
    PUT(image, CL_IMAGE_ELEMENT_SIZE, size_t, 16);
    PUT(image, CL_IMAGE_WIDTH, size_t, shape.image_width);
    PUT(image, CL_IMAGE_HEIGHT, size_t, shape.image_height);
    PUT(image, CL_IMAGE_DEPTH, size_t, shape.image_depth);
    PUT(image, CL_IMAGE_ARRAY_SIZE, size_t, shape.image_array_size);
    return 16 * shape.image_width * (shape.image_height + 1) *
           (shape.image_depth + shape.image_array_size + 1);
}

static void make_memory(struct call *call, struct handle *memory)
{
    const cl_buffer_region *region = POINTER_NAMED("buffer_create_info");
    const cl_mem_flags flags = NUMBER_NAMED("flags");
    char *host = flags & CL_MEM_USE_HOST_PTR ? POINTER_NAMED("host_ptr") : NULL;
    PUT(memory, CL_MEM_TYPE, cl_mem_object_type,
        call->function->id == CALL_clCreatePipe ? CL_MEM_OBJECT_PIPE : CL_MEM_OBJECT_BUFFER);
    const size_t size = region                          ? region->size
                        : POINTER_NAMED("image_format") ? describe_image(call, memory)
                                                        : NUMBER_NAMED("size");
    PUT(memory, CL_MEM_FLAGS, cl_mem_flags, flags);
    PUT(memory, CL_MEM_SIZE, size_t, size);
    PUT(memory, CL_MEM_OFFSET, size_t, region ? region->origin : 0);
    PUT(memory, CL_MEM_HOST_PTR, void *, host);
    memory->owns_bytes = !region && !host && size <= LARGEST_ALLOCATION;
    memory->bytes = region               ? memory->parent->bytes + region->origin
                    : memory->owns_bytes ? calloc(1, size + 1)
                                         : host;
}

/* It has only its first text. Kernels are those that are declared as `void NAME(`. */
static void make_program(struct call *call, struct handle *program)
{
    const char *const *strings = POINTER_NAMED("strings");
    const size_t *lengths = POINTER_NAMED("lengths");
    const char *first = strings && NUMBER_NAMED("count") ? *strings : "";
    char *text = strndup(first, lengths && *lengths ? *lengths : SIZE_MAX);
    put_text(program, CL_PROGRAM_SOURCE, text);
    free(text);
    put_text(program, CL_PROGRAM_BUILD_OPTIONS, "");
    put_text(program, CL_PROGRAM_BUILD_LOG, "");
    PUT(program, CL_PROGRAM_BUILD_STATUS, cl_build_status, CL_BUILD_NONE);
    PUT(program, CL_PROGRAM_BINARY_SIZES, size_t, 64);
    PUT(program, CL_PROGRAM_BINARIES, void *, NULL);
    PUT(program, CL_KERNEL_PROGRAM, void *, program);
}

static void make_kernel(struct call *call, struct handle *kernel)
{
    const char *name = POINTER_NAMED("kernel_name");
    const char *source = value_of(kernel->parent, CL_PROGRAM_SOURCE);
    char head[256];
    snprintf(head, sizeof head, "void %s(", name);
    const char *at = strstr(source, head), *line = at;
    cl_uint count = at && at[strlen(head)] != ')';
    size_t required[3] = {0};
    while (line && line > source && line[-1] != '\n')
        line--;
    char *sizes = line ? strstr(line, "reqd_work_group_size(") : NULL;
    for (int i = 0; sizes && sizes < at && i < 3; i++)
        required[i] = strtoul(strpbrk(sizes, "(,") + 1, &sizes, 10);
    for (; at && *at && *at != ')'; at++)
        count += *at == ',';
    put_text(kernel, CL_KERNEL_FUNCTION_NAME, name);
    PUT(kernel, CL_KERNEL_NUM_ARGS, cl_uint, count);
    PUT(kernel, CL_KERNEL_WORK_GROUP_SIZE, size_t, 256);
    PUT(kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, size_t, required[0], required[1], required[2]);
}

static struct handle *make_event(struct handle *parent)
{
    struct handle *event = make(parent);
    PUT(event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int, CL_COMPLETE);
    PUT(event, CL_EVENT_COMMAND_TYPE, cl_command_type, CL_COMMAND_MARKER);
    PUT(event, CL_PROFILING_COMMAND_END, cl_ulong, 1);
    return event;
}

static void make_result(struct call *call, struct handle *first)
{
    static void (*const makers[HANDLE_TYPE_COUNT])(struct call *, struct handle *) = {
        [HANDLE_CONTEXT] = make_context,
        [HANDLE_QUEUE] = make_queue,
        [HANDLE_MEMORY] = make_memory,
        [HANDLE_PROGRAM] = make_program,
        [HANDLE_KERNEL] = make_kernel};
    const enum handle_type type = call->function->makes;
    call->result = type == HANDLE_EVENT ? make_event(first) : make(first);
    if (makers[type] && call->function->id != CALL_clCloneKernel)
        makers[type](call, call->result);
}

static void map(struct call *call)
{
    const struct handle *memory = call_pointer(call, call->function->parameters + 1);
    size_t *row_pitch = POINTER_NAMED("image_row_pitch"),
           *slice_pitch = POINTER_NAMED("image_slice_pitch");
    call->result = memory->bytes + NUMBER_NAMED("offset");
    if (row_pitch)
        *row_pitch = 16 * *(const size_t *)value_of(memory, CL_IMAGE_WIDTH);
    if (row_pitch && slice_pitch)
        *slice_pitch = *row_pitch * *(const size_t *)value_of(memory, CL_IMAGE_HEIGHT);
}

/* The one kernel that has a result: clsan's own, which asks for the compiler's macros. */
static void answer_probe(struct call *call)
{
    static _Thread_local bool has_run;
    const struct handle *kernel = POINTER_NAMED("kernel");
    if (has_run && !kernel)
        snprintf(POINTER_NAMED("ptr"), NUMBER_NAMED("size"), "%s",
                 "__OPENCL_VERSION__=(300)\n__OPENCL_C_VERSION__=(120)\n__IMAGE_SUPPORT__=(1)\n");
    has_run = kernel && strcmp(value_of(kernel, CL_KERNEL_FUNCTION_NAME), "clsan_probe") == 0;
}

static void carry_out(struct call *call, struct handle *first)
{
    static const cl_image_format formats[] = {
        {CL_RGBA, CL_FLOAT}, {CL_RGBA, CL_UNORM_INT8}, {CL_RGBA, CL_SIGNED_INT32}};
    switch (call->function->id) {
    case CALL_clGetDeviceIDs:
        list((const void *)&(void *){device_of(first)}, 1, sizeof(void *),
             NUMBER_NAMED("num_entries"), POINTER_NAMED("devices"), POINTER_NAMED("num_devices"));
        break;
    case CALL_clGetSupportedImageFormats:
        list(formats, COUNT_OF(formats), sizeof *formats, NUMBER_NAMED("num_entries"),
             POINTER_NAMED("image_formats"), POINTER_NAMED("num_image_formats"));
        break;
    case CALL_clCreateKernelsInProgram:
        /* It makes none, and says that there are two to one who asks. */
        list(NULL, POINTER_NAMED("kernels") ? 0 : 2, 0, 0, NULL, POINTER_NAMED("num_kernels_ret"));
        break;
    case CALL_clEnqueueNDRangeKernel:
    case CALL_clEnqueueReadBuffer:
        answer_probe(call);
        break;
    case CALL_clEnqueueMapBuffer:
    case CALL_clEnqueueMapImage:
        map(call);
        break;
    case CALL_clSVMAlloc:
    case CALL_clHostMemAllocINTEL:
    case CALL_clDeviceMemAllocINTEL:
    case CALL_clSharedMemAllocINTEL:
        call->result = NUMBER_NAMED("size") - 1 < LARGEST_ALLOCATION
                           ? aligned_alloc(128, NUMBER_NAMED("size") / 128 * 128 + 128)
                           : NULL;
        break;
    case CALL_clSVMFree:
        free(POINTER_NAMED("svm_pointer"));
        break;
    case CALL_clSetEventCallback: {
        const struct clSetEventCallback_args *args = call->args;
        args->pfn_notify(args->event, args->command_exec_callback_type, args->user_data);
        break;
    }
    case CALL_clSetMemObjectDestructorCallback: {
        const struct clSetMemObjectDestructorCallback_args *args = call->args;
        struct handle *memory = (struct handle *)args->memobj;
        memory->destructor = args->pfn_notify;
        memory->destructor_data = args->user_data;
        break;
    }
    default:
        break;
    }
}

struct outcome dispatch(enum level level, enum function_id id, void *args)
{
    (void)level;
    const struct function *function = &functions[id];
    struct call call = {.function = function, .args = args};
    struct handle *first = function->parameters->role == ROLE_HANDLE
                               ? call_pointer(&call, function->parameters)
                               : NULL;
    cl_int *errcode = call_pointer(&call, parameter_with(function, ROLE_ERRCODE));
    call.status = interceptors[function->id] ? interceptors[function->id]() : CL_SUCCESS;
    if (call.status == CL_SUCCESS) {
        if (call_event(&call))
            *call_event(&call) = (cl_event)make_event(first);
        if (function->makes)
            make_result(&call, first);
        else if (parameter_with(function, ROLE_QUERY))
            answer_as_told(&call, first);
        else if (function->releases)
            release(first);
        else if (first && function->retains)
            first->references++;
        else
            carry_out(&call, first);
    }
    if (errcode)
        *errcode = call.status;
    return (struct outcome){call.status, call.result};
}

static const struct function *function_named(const char *name)
{
    EACH_ROW (function)
        if (strcmp(function->name, name) == 0)
            return function;
    return NULL;
}

/* Gives its last argument, which comes on the stack, if the others are 0. */
static cl_int enqueue_unknown(size_t a, size_t b, size_t c, size_t d, size_t e, size_t f, size_t g,
                              size_t last)
{
    return (cl_int)(a + b + c + d + e + f + g ? 0 : last);
}

/* It has the extensions' functions that the layer has rows for, and one that it has not. */
static void *address_for(cl_platform_id platform, const char *name)
{
    (void)platform;
    if (function_named(name))
        return (void *)function_named(name)->extension_entry;
    return strcmp(name, "clEnqueueUnknownNULL") == 0 ? (void *)enqueue_unknown : NULL;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *entries, cl_uint *count)
{
    list((const void *)platforms, PLATFORMS, sizeof(void *), room, (void *)entries, count);
    return CL_SUCCESS;
}

/* Undoes the three functions below. */
EXPORTED void null_reset(void)
{
    table = entry_points[LEVEL_PROGRAM];
    table.clGetExtensionFunctionAddressForPlatform = address_for;
    memset((void *)interceptors, 0, sizeof interceptors);
    forget(&chosen);
}

/* The interceptor runs in each call of the function, which fails if that gives a status. */
EXPORTED void null_intercept(const char *name, cl_int (*interceptor)(void))
{
    interceptors[function_named(name)->id] = interceptor;
}

/* All objects answer the query with these bytes. */
EXPORTED void null_answer(cl_uint name, const void *bytes, size_t size)
{
    put(&chosen, name, bytes, size);
}

/* Takes the function out of the dispatch table. */
EXPORTED void null_remove(const char *name)
{
    memset((char *)&table + function_named(name)->table_offset, 0, sizeof(any_function *));
}

__attribute__((constructor)) static void start(void)
{
    null_reset();
    for (int i = 0; i < PLATFORMS; i++) {
        platforms[i] = make(NULL);
        devices[i] = make(NULL);
        describe_device(devices[i], platforms[i]);
    }
}

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)list_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)table.clGetPlatformInfo : NULL;
}
