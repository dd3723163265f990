#include "layer/plan/requirements.h"

#include "layer/call/launching.h"
#include "layer/objects/emulation.h"
#include "layer/plan/parameters.h"

/* Only the first refusal counts. `hint` may be NULL. */
PRINTF_LIKE(4)
static void refuse(struct requirements *found, cl_int code, const char *hint, const char *format,
                   ...)
{
    SCOPED struct text message = {0};
    if (found->code)
        return;
    TEXT_ADD_ARGUMENTS(&message, format);
    found->code = code;
    found->refusal = finding_new(code == CL_INVALID_GLOBAL_WORK_SIZE ? "api-error" : "device-limit",
                                 SEVERITY_ERROR, "%s", text_string(&message));
    if (hint)
        finding_set(found->refusal, "hint", "%s", hint);
}

static void need(struct requirements *found, enum limit limit, cl_ulong amount, const char *things,
                 cl_int code)
{
    const struct profile *profile = emulated_profile();
    if (profile && profile_lacks(profile, limit, amount))
        refuse(found, code, NULL, "asks for %llu %s, and %s allows %llu",
               (unsigned long long)amount, things, limit_facts[limit].name,
               (unsigned long long)profile->limits[limit]);
    else if (found->note && !found->code)
        found->note(limit, amount, things);
}

static void need_feature(struct requirements *found, enum limit feature, const char *what,
                         cl_int code)
{
    if (emulated_profile() && profile_lacks(emulated_profile(), feature, 1))
        refuse(found, code, NULL, "needs %s, which %s lacks", what, emulated_profile()->name);
}

/* An older platform has no such function, and the loader would follow a null pointer. */
static void need_version(struct requirements *found, int version)
{
    if (emulated_profile() && emulated_profile()->platform_version < version)
        refuse(found, CL_INVALID_OPERATION, NULL, "needs OpenCL %d.%d, which %s lacks",
               version / 100, version / 10 % 10, emulated_profile()->name);
}

static void need_shape(struct requirements *found, const cl_image_desc *shape)
{
    need_feature(found, LIMIT_IMAGES, "images", CL_INVALID_OPERATION);
    if (!shape)
        return;
    const cl_mem_object_type type = shape->image_type;
    const bool is_3d = type == CL_MEM_OBJECT_IMAGE3D;
    need(found,
         is_3d                                  ? LIMIT_WIDTH_3D
         : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? LIMIT_BUFFER_PIXELS
                                                : LIMIT_WIDTH_2D,
         shape->image_width, "pixels of width", CL_INVALID_IMAGE_SIZE);
    if (is_3d || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        need(found, is_3d ? LIMIT_HEIGHT_3D : LIMIT_HEIGHT_2D, shape->image_height,
             "pixels of height", CL_INVALID_IMAGE_SIZE);
    if (is_3d)
        need(found, LIMIT_DEPTH_3D, shape->image_depth, "pixels of depth", CL_INVALID_IMAGE_SIZE);
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        need(found, LIMIT_LAYERS, shape->image_array_size, "layers", CL_INVALID_IMAGE_SIZE);
}

static void need_arguments(struct requirements *found, struct kernel *kernel)
{
    cl_ulong bytes = 0, constants = 0;
    const struct parameter *parameters = parameters_of(kernel);
    os_lock(&kernel->lock);
    for (cl_uint i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        const bool is_constant = parameters && parameters[i].space == SPACE_CONSTANT;
        bytes += argument->form == ARGUMENT_BYTES ? argument->size : sizeof(void *);
        constants += is_constant;
        if (is_constant && argument->memory)
            need(found, LIMIT_CONSTANT, argument->memory->facts.size,
                 "bytes in a constant argument", CL_OUT_OF_RESOURCES);
    }
    os_unlock(&kernel->lock);
    need(found, LIMIT_PARAMETERS, bytes, "bytes of arguments", CL_OUT_OF_RESOURCES);
    need(found, LIMIT_CONSTANT_ARGUMENTS, constants, "constant arguments", CL_OUT_OF_RESOURCES);
}

static void need_launch(struct requirements *found, const struct call *call)
{
    const struct profile *profile = emulated_profile();
    const struct launching launch = launching_of(call);
    const size_t *global = launch.global, *local = launch.local;
    cl_ulong items = 1;
    if (!is_known_launch(&launch))
        return;
    for (cl_uint i = 0; i < launch.dimensions && profile && profile->version < 210; i++)
        if (!global || !global[i])
            refuse(
                found, CL_INVALID_GLOBAL_WORK_SIZE, NULL,
                "is given no work-items in its global size, which is an error before OpenCL 2.1");
    for (cl_uint i = 0; local && i < launch.dimensions; i++)
        items = __builtin_mul_overflow(items, local[i], &items) ? ~(cl_ulong)0 : items;
    need(found, LIMIT_GROUP, items, "work-items in a group", CL_INVALID_WORK_GROUP_SIZE);
    for (cl_uint i = 0; local && global && i < launch.dimensions; i++) {
        need(found, LIMIT_SIDE_0 + i, local[i], "work-items along a group's side",
             CL_INVALID_WORK_ITEM_SIZE);
        if (local[i] && global[i] % local[i])
            need_feature(found, LIMIT_NON_UNIFORM, "work-groups of unequal size",
                         CL_INVALID_WORK_GROUP_SIZE);
    }
    /* NVIDIA's driver counts a few bytes more than it needs. */
    const cl_ulong counted = QUERY(cl_ulong, clGetKernelWorkGroupInfo, launch.handle, launch.device,
                                   CL_KERNEL_LOCAL_MEM_SIZE);
    need(found, LIMIT_LOCAL, counted / 32 * 32, "bytes of local memory", CL_OUT_OF_RESOURCES);
    need_arguments(found, launch.kernel);
}

static void need_origin(struct requirements *found, const struct clCreateSubBuffer_args *args)
{
    const cl_buffer_region *region = args->buffer_create_info;
    const struct profile *profile = emulated_profile();
    const cl_ulong bytes = profile ? profile->limits[LIMIT_ALIGNMENT] / 8 : 0;
    if (args->buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION && region && bytes &&
        region->origin % bytes)
        refuse(found, CL_MISALIGNED_SUB_BUFFER_OFFSET,
               "CL_DEVICE_MEM_BASE_ADDR_ALIGN gives the alignment, in bits",
               "is given origin %zu, and %s needs a multiple of %llu", region->origin,
               profile->name, (unsigned long long)bytes);
}

static void need_queue_properties(struct requirements *found, const cl_queue_properties *list)
{
    for (; list && *list; list += 2)
        if (*list == CL_QUEUE_PROPERTIES && list[1] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
            need_feature(found, LIMIT_OUT_OF_ORDER, "out-of-order queues",
                         CL_INVALID_QUEUE_PROPERTIES);
}

static void need_svm(struct requirements *found, cl_svm_mem_flags flags)
{
    need_feature(found, LIMIT_SVM, "shared virtual memory", CL_INVALID_OPERATION);
    if (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        need_feature(found, LIMIT_SVM_FINE, "fine-grained SVM", CL_INVALID_OPERATION);
    if (flags & CL_MEM_SVM_ATOMICS)
        need_feature(found, LIMIT_SVM_ATOMICS, "SVM atomics", CL_INVALID_OPERATION);
}

void find_requirements(struct requirements *found, const struct call *call)
{
    const enum function_id id = call->function->id;
    if (call->function->makes)
        need_version(found, (int)call->function->version);
    if (id == CALL_clSVMAlloc)
        need_svm(found, call_number_named(call, "flags"));
    if (id == CALL_clCreateBuffer || id == CALL_clCreateBufferWithProperties ||
        id == CALL_clSVMAlloc)
        need(found, LIMIT_ALLOCATION, call_number_named(call, "size"), "bytes in one buffer",
             CL_INVALID_BUFFER_SIZE);
    else if (id == CALL_clCreateSubBuffer)
        need_origin(found, call->args);
    else if (id == CALL_clCreateImage || id == CALL_clCreateImageWithProperties)
        need_shape(found, call_pointer_named(call, "image_desc"));
    else if (id == CALL_clCreateImage2D || id == CALL_clCreateImage3D)
        need_shape(found, &(cl_image_desc){.image_type = id == CALL_clCreateImage2D
                                                             ? CL_MEM_OBJECT_IMAGE2D
                                                             : CL_MEM_OBJECT_IMAGE3D,
                                           .image_width = call_number_named(call, "image_width"),
                                           .image_height = call_number_named(call, "image_height"),
                                           .image_depth = call_number_named(call, "image_depth")});
    else if (id == CALL_clCreateCommandQueue)
        need_queue_properties(
            found,
            (cl_queue_properties[]){CL_QUEUE_PROPERTIES, call_number_named(call, "properties"), 0});
    else if (id == CALL_clCreateCommandQueueWithProperties)
        need_queue_properties(found, call_pointer_named(call, "properties"));
    else if (call->function->enqueues)
        need_launch(found, call);
}

void hook_requirements(void (*hook)(struct call *))
{
    HOOK_EACH(PHASE_BEFORE, function->makes || function->id == CALL_clSVMAlloc, hook);
    hook_launches(PHASE_BEFORE, hook);
}
