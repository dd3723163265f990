#include "layer/plan/requirements.h"

#include "finding/finding.h"
#include "layer/call/launching.h"
#include "layer/objects/emulation.h"
#include "layer/plan/parameters.h"

#include <stdio.h>

static void refuse(struct requirements *found, cl_int code, json_t *finding)
{
    found->code = code;
    found->refusal = finding;
}

static void need(struct requirements *found, enum limit limit, cl_ulong amount, const char *things,
                 cl_int code)
{
    const struct profile *profile = emulated_profile();
    if (found->code)
        return;
    if (profile && profile_lacks(profile, limit, amount)) {
        refuse(found, code,
               finding_new("device-limit", SEVERITY_ERROR, "asks for %llu %s, and %s allows %llu",
                           (unsigned long long)amount, things, limit_facts[limit].name,
                           (unsigned long long)profile->limits[limit]));
        finding_set(found->refusal, "hint", "ask the device for its limit, and stay within it");
    } else if (found->note) {
        found->note(limit, amount, things);
    }
}

static void refuse_feature(struct requirements *found, const char *what, cl_int code)
{
    if (!found->code)
        refuse(found, code,
               finding_new("device-limit", SEVERITY_ERROR, "needs %s, which %s lacks", what,
                           emulated_profile()->name));
}

static void need_feature(struct requirements *found, enum limit feature, const char *what,
                         cl_int code)
{
    if (emulated_profile() && profile_lacks(emulated_profile(), feature, 1))
        refuse_feature(found, what, code);
}

/* An older platform has no such function, and the loader would follow a null pointer. */
static void need_version(struct requirements *found, int version)
{
    char what[32];
    if (!emulated_profile() || emulated_profile()->platform_version >= version)
        return;
    snprintf(what, sizeof what, "OpenCL %d.%d", version / 100, version / 10 % 10);
    refuse_feature(found, what, CL_INVALID_OPERATION);
}

static void need_bytes(struct requirements *found, size_t size)
{
    need(found, LIMIT_ALLOCATION, size, "bytes in one buffer", CL_INVALID_BUFFER_SIZE);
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

static void need_queue_flags(struct requirements *found, cl_command_queue_properties flags)
{
    if (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        need_feature(found, LIMIT_OUT_OF_ORDER, "out-of-order queues", CL_INVALID_QUEUE_PROPERTIES);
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

static void for_launch(struct requirements *found, const struct call *call)
{
    const struct profile *profile = emulated_profile();
    const struct launching launch = launching_of(call);
    const size_t *global = launch.global, *local = launch.local;
    cl_ulong items = 1;
    if (!is_known_launch(&launch))
        return;
    for (cl_uint i = 0; i < launch.dimensions && profile && profile->version < 210; i++) {
        if (!global || !global[i]) {
            refuse(found, CL_INVALID_GLOBAL_WORK_SIZE,
                   finding_new("api-error", SEVERITY_ERROR,
                               "is given no work-items in its global size, which is an error "
                               "before OpenCL 2.1"));
            return;
        }
    }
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

static void for_buffer(struct requirements *found, const struct call *call)
{
    const struct clCreateBuffer_args *plain = call->args;
    const struct clCreateBufferWithProperties_args *listed = call->args;
    need_bytes(found, call->function->id == CALL_clCreateBuffer ? plain->size : listed->size);
}

static void for_sub_buffer(struct requirements *found, const struct call *call)
{
    const struct clCreateSubBuffer_args *args = call->args;
    const cl_buffer_region *region = args->buffer_create_info;
    const struct profile *profile = emulated_profile();
    const cl_ulong bytes = profile ? profile->limits[LIMIT_ALIGNMENT] / 8 : 0;
    if (args->buffer_create_type != CL_BUFFER_CREATE_TYPE_REGION || !region || !bytes ||
        region->origin % bytes == 0)
        return;
    refuse(found, CL_MISALIGNED_SUB_BUFFER_OFFSET,
           finding_new("device-limit", SEVERITY_ERROR,
                       "is given origin %zu, and %s needs a multiple of %llu", region->origin,
                       profile->name, (unsigned long long)bytes));
    finding_set(found->refusal, "hint",
                "CL_DEVICE_MEM_BASE_ADDR_ALIGN gives the alignment, in bits");
}

static void for_image(struct requirements *found, const struct call *call)
{
    const struct clCreateImage_args *plain = call->args;
    const struct clCreateImageWithProperties_args *listed = call->args;
    need_shape(found,
               call->function->id == CALL_clCreateImage ? plain->image_desc : listed->image_desc);
}

static void for_image_2d(struct requirements *found, const struct call *call)
{
    const struct clCreateImage2D_args *args = call->args;
    need_shape(found, &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D,
                                       .image_width = args->image_width,
                                       .image_height = args->image_height});
}

static void for_image_3d(struct requirements *found, const struct call *call)
{
    const struct clCreateImage3D_args *args = call->args;
    need_shape(found, &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE3D,
                                       .image_width = args->image_width,
                                       .image_height = args->image_height,
                                       .image_depth = args->image_depth});
}

static void for_queue(struct requirements *found, const struct call *call)
{
    need_queue_flags(found, ((const struct clCreateCommandQueue_args *)call->args)->properties);
}

static void for_queue_with_properties(struct requirements *found, const struct call *call)
{
    const struct clCreateCommandQueueWithProperties_args *args = call->args;
    for (const cl_queue_properties *at = args->properties; at && *at; at += 2)
        if (*at == CL_QUEUE_PROPERTIES)
            need_queue_flags(found, at[1]);
}

static void for_svm(struct requirements *found, const struct call *call)
{
    const struct clSVMAlloc_args *args = call->args;
    need_feature(found, LIMIT_SVM, "shared virtual memory", CL_INVALID_OPERATION);
    if (args->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        need_feature(found, LIMIT_SVM_FINE, "fine-grained SVM", CL_INVALID_OPERATION);
    if (args->flags & CL_MEM_SVM_ATOMICS)
        need_feature(found, LIMIT_SVM_ATOMICS, "SVM atomics", CL_INVALID_OPERATION);
    need_bytes(found, args->size);
}

static const struct {
    int version; /* of the platform, or 0 */
    void (*find)(struct requirements *, const struct call *);
} needs[FUNCTION_COUNT] = {
    [CALL_clCreateBuffer] = {0, for_buffer},
    [CALL_clCreateBufferWithProperties] = {300, for_buffer},
    [CALL_clCreateSubBuffer] = {0, for_sub_buffer},
    [CALL_clCreateImage] = {120, for_image},
    [CALL_clCreateImageWithProperties] = {300, for_image},
    [CALL_clCreateImage2D] = {0, for_image_2d},
    [CALL_clCreateImage3D] = {0, for_image_3d},
    [CALL_clCreatePipe] = {200, NULL},
    [CALL_clCreateCommandQueue] = {0, for_queue},
    [CALL_clCreateCommandQueueWithProperties] = {200, for_queue_with_properties},
    [CALL_clCreateSamplerWithProperties] = {200, NULL},
    [CALL_clCloneKernel] = {210, NULL},
    [CALL_clCreateProgramWithIL] = {210, NULL},
    [CALL_clSVMAlloc] = {0, for_svm},
    [CALL_clEnqueueNDRangeKernel] = {0, for_launch},
    [CALL_clEnqueueTask] = {0, for_launch},
};

void find_requirements(struct requirements *found, const struct call *call)
{
    const enum function_id id = call->function->id;
    need_version(found, needs[id].version);
    if (needs[id].find)
        needs[id].find(found, call);
}

void hook_requirements(void (*hook)(struct call *))
{
    EACH_FUNCTION (function)
        if (needs[function->id].version || needs[function->id].find)
            add_hook(PHASE_BEFORE, function->id, hook);
}
