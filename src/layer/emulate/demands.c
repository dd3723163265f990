#include "layer/emulate/demands.h"

#include "layer/api/signature.h"

#include <stdio.h>

atomic_bool has_asked_abilities, has_asked_vendor;
static atomic_bool was_asked[LIMITS];
static _Thread_local json_t *refusal;

cl_int refuse_as_device(cl_int code, json_t *finding)
{
    json_decref(take_refusal());
    if (session->settings.checks & GROUP_API)
        refusal = finding;
    else
        json_decref(finding);
    return code;
}

json_t *take_refusal(void)
{
    json_t *taken = refusal;
    refusal = NULL;
    return taken;
}

void send_at_call(json_t *finding, const char *verb)
{
    struct stack stack;
    stack_capture(&stack);
    finding_set_stack(finding, &stack);
    if (verb)
        finding_set(finding, "verb", "%s", verb);
    session_send(finding);
}

static bool is_portability_checked(void)
{
    return session->settings.checks & GROUP_PORTABILITY;
}

/* The first refusal of a call stands. */
static void demand(cl_int *status, enum limit limit, cl_ulong amount, const char *things,
                   cl_int code)
{
    const struct profile *profile = worn_profile();
    const unsigned long long usual = portable_limit(limit), asked = amount;
    json_t *finding;
    if (*status != CL_SUCCESS)
        return;
    if (profile && profile_lacks(profile, limit, amount)) {
        finding = finding_new("device-limit", SEVERITY_ERROR,
                              "asks for %llu %s, and %s allows %llu", asked, things,
                              limit_facts[limit].name, (unsigned long long)profile->limits[limit]);
        finding_set(finding, "hint", "ask the device for its limit, and stay within it");
        *status = refuse_as_device(code, finding);
    } else if (is_portability_checked() && usual && asked > usual && !was_asked[limit]) {
        finding = finding_new("non-portable", SEVERITY_WARNING,
                              "the program uses %llu %s, and a device may allow only %llu", asked,
                              things, usual);
        finding_set(finding, "hint", "ask for %s first, and stay within it",
                    limit == LIMIT_GROUP ? "CL_KERNEL_WORK_GROUP_SIZE" : limit_facts[limit].name);
        finding_set(finding, "key", "%s", limit_facts[limit].name);
        send_at_call(finding, NULL);
    }
}

static void demand_feature(cl_int *status, bool is_lacking, const char *what, cl_int code)
{
    if (*status == CL_SUCCESS && is_lacking)
        *status = refuse_as_device(code, finding_new("device-limit", SEVERITY_ERROR,
                                                     "needs %s, which %s lacks", what,
                                                     worn_profile()->name));
}

static bool lacks(enum limit feature)
{
    return worn_profile() && profile_lacks(worn_profile(), feature, 1);
}

/* An older platform has no such function, and the loader would follow a null pointer. */
static cl_int demand_version(int version)
{
    char what[32];
    snprintf(what, sizeof what, "OpenCL %d.%d", version / 100, version / 10 % 10);
    cl_int status = CL_SUCCESS;
    demand_feature(&status, worn_profile() && worn_profile()->platform_version < version, what,
                   CL_INVALID_OPERATION);
    return status;
}

static bool is_refused(cl_int code, cl_int *status)
{
    if (code != CL_SUCCESS && status)
        *status = code;
    return code != CL_SUCCESS;
}

static cl_int demand_buffer(cl_int status, size_t size)
{
    demand(&status, LIMIT_ALLOCATION, size, "bytes in one buffer", CL_INVALID_BUFFER_SIZE);
    return status;
}

static cl_int demand_image(cl_int status, const cl_image_desc *shape)
{
    demand_feature(&status, lacks(LIMIT_IMAGES), "images", CL_INVALID_OPERATION);
    if (!shape)
        return status;
    const cl_mem_object_type type = shape->image_type;
    const bool is_3d = type == CL_MEM_OBJECT_IMAGE3D;
    demand(&status,
           is_3d                                  ? LIMIT_WIDTH_3D
           : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? LIMIT_BUFFER_PIXELS
                                                  : LIMIT_WIDTH_2D,
           shape->image_width, "pixels of width", CL_INVALID_IMAGE_SIZE);
    if (is_3d || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        demand(&status, is_3d ? LIMIT_HEIGHT_3D : LIMIT_HEIGHT_2D, shape->image_height,
               "pixels of height", CL_INVALID_IMAGE_SIZE);
    if (is_3d)
        demand(&status, LIMIT_DEPTH_3D, shape->image_depth, "pixels of depth",
               CL_INVALID_IMAGE_SIZE);
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        demand(&status, LIMIT_LAYERS, shape->image_array_size, "layers", CL_INVALID_IMAGE_SIZE);
    return status;
}

static cl_int demand_queue(cl_int status, cl_command_queue_properties properties)
{
    demand_feature(&status,
                   properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE && lacks(LIMIT_OUT_OF_ORDER),
                   "out-of-order queues", CL_INVALID_QUEUE_PROPERTIES);
    return status;
}

static cl_int demand_part(const cl_buffer_region *region)
{
    const struct profile *profile = worn_profile();
    const cl_ulong bytes = profile ? profile->limits[LIMIT_ALIGNMENT] / 8 : 0;
    if (!region || !bytes || region->origin % bytes == 0)
        return CL_SUCCESS;
    json_t *finding = finding_new("device-limit", SEVERITY_ERROR,
                                  "is given origin %zu, and %s needs a multiple of %llu",
                                  region->origin, profile->name, (unsigned long long)bytes);
    finding_set(finding, "hint", "CL_DEVICE_MEM_BASE_ADDR_ALIGN gives the alignment, in bits");
    return refuse_as_device(CL_MISALIGNED_SUB_BUFFER_OFFSET, finding);
}

static cl_command_queue_properties queue_flags(const cl_queue_properties *list)
{
    for (; list && *list; list += 2)
        if (*list == CL_QUEUE_PROPERTIES)
            return list[1];
    return 0;
}

/* Defines a function that makes an object unless `refusal` is a code. Its last parameter is the
 * status, which is added. */
#define LISTED(...) __VA_ARGS__
#define GUARD(type, name, parameters, arguments, refusal)                                         \
    static type guard_##name(LISTED parameters, cl_int *status)                                   \
    {                                                                                             \
        return is_refused(refusal, status) ? NULL : tracked_calls.name(LISTED arguments, status); \
    }

/* clang-format off */
GUARD(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host),
      (context, flags, size, host), demand_buffer(CL_SUCCESS, size))
GUARD(cl_mem, clCreateBufferWithProperties,
      (cl_context context, const cl_mem_properties *list, cl_mem_flags flags, size_t size,
       void *host),
      (context, list, flags, size, host), demand_buffer(demand_version(300), size))
GUARD(cl_mem, clCreateSubBuffer,
      (cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void *region),
      (whole, flags, type, region),
      demand_part(type == CL_BUFFER_CREATE_TYPE_REGION ? region : NULL))
GUARD(cl_mem, clCreateImage,
      (cl_context context, cl_mem_flags flags, const cl_image_format *format,
       const cl_image_desc *shape, void *host),
      (context, flags, format, shape, host), demand_image(demand_version(120), shape))
GUARD(cl_mem, clCreateImageWithProperties,
      (cl_context context, const cl_mem_properties *list, cl_mem_flags flags,
       const cl_image_format *format, const cl_image_desc *shape, void *host),
      (context, list, flags, format, shape, host), demand_image(demand_version(300), shape))
GUARD(cl_mem, clCreateImage2D,
      (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
       size_t height, size_t pitch, void *host),
      (context, flags, format, width, height, pitch, host),
      demand_image(CL_SUCCESS, &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D,
                                                .image_width = width, .image_height = height}))
GUARD(cl_mem, clCreateImage3D,
      (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
       size_t height, size_t depth, size_t row, size_t slice, void *host),
      (context, flags, format, width, height, depth, row, slice, host),
      demand_image(CL_SUCCESS, &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE3D,
                                                .image_width = width, .image_height = height,
                                                .image_depth = depth}))
GUARD(cl_mem, clCreatePipe,
      (cl_context context, cl_mem_flags flags, cl_uint size, cl_uint packets,
       const cl_pipe_properties *list),
      (context, flags, size, packets, list), demand_version(200))
GUARD(cl_command_queue, clCreateCommandQueue,
      (cl_context context, cl_device_id device, cl_command_queue_properties flags),
      (context, device, flags), demand_queue(CL_SUCCESS, flags))
GUARD(cl_command_queue, clCreateCommandQueueWithProperties,
      (cl_context context, cl_device_id device, const cl_queue_properties *list),
      (context, device, list), demand_queue(demand_version(200), queue_flags(list)))
GUARD(cl_sampler, clCreateSamplerWithProperties,
      (cl_context context, const cl_sampler_properties *list), (context, list), demand_version(200))
GUARD(cl_kernel, clCloneKernel, (cl_kernel kernel), (kernel), demand_version(210))
GUARD(cl_program, clCreateProgramWithIL, (cl_context context, const void *il, size_t length),
      (context, il, length), demand_version(210))
/* clang-format on */

/* It has no status for the rules to explain. */
static void *allocate(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    cl_int status = CL_SUCCESS;
    demand_feature(&status, lacks(LIMIT_SVM), "shared virtual memory", CL_INVALID_OPERATION);
    demand_feature(&status, flags & CL_MEM_SVM_FINE_GRAIN_BUFFER && lacks(LIMIT_SVM_FINE),
                   "fine-grained SVM", CL_INVALID_OPERATION);
    demand_feature(&status, flags & CL_MEM_SVM_ATOMICS && lacks(LIMIT_SVM_ATOMICS), "SVM atomics",
                   CL_INVALID_OPERATION);
    if (demand_buffer(status, size) == CL_SUCCESS)
        return tracked_calls.clSVMAlloc(context, flags, size, alignment);
    json_t *finding = take_refusal();
    if (finding) {
        finding_set(finding, "message", "clSVMAlloc %s", string_at(finding, "message"));
        send_at_call(finding, NULL);
    }
    return NULL;
}

static void demand_arguments(cl_int *status, struct kernel *kernel)
{
    cl_ulong bytes = 0, constants = 0;
    const json_t *parameters = parameters_of(kernel);
    pthread_mutex_lock(&kernel->lock);
    for (cl_uint i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        const bool is_constant =
            strcmp(string_at(json_array_get(parameters, i), "space"), "constant") == 0;
        bytes += argument->form == ARGUMENT_BYTES ? argument->size : sizeof(void *);
        constants += is_constant;
        if (is_constant && argument->memory)
            demand(status, LIMIT_CONSTANT, argument->memory->facts.size,
                   "bytes in a constant argument", CL_OUT_OF_RESOURCES);
    }
    pthread_mutex_unlock(&kernel->lock);
    demand(status, LIMIT_PARAMETERS, bytes, "bytes of arguments", CL_OUT_OF_RESOURCES);
    demand(status, LIMIT_CONSTANT_ARGUMENTS, constants, "constant arguments", CL_OUT_OF_RESOURCES);
}

/* The real driver would choose by its own limits. */
static void choose_group(struct launching *call, size_t chosen[3])
{
    cl_kernel kernel = call->kernel->object.handle;
    size_t room =
        QUERY(size_t, clGetKernelWorkGroupInfo, kernel, call->device, CL_KERNEL_WORK_GROUP_SIZE);
    size_t sides[3] = {1, 1, 1};
    chosen[0] = 0;
    driver.clGetKernelWorkGroupInfo(kernel, call->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                    3 * sizeof *chosen, chosen, NULL);
    driver.clGetDeviceInfo(call->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    if (chosen[0] || !room)
        return;
    for (cl_uint i = 0; i < call->dimensions && i < COUNT_OF(sides); i++) {
        chosen[i] = room < sides[i] ? room : sides[i];
        while (call->global[i] % chosen[i])
            chosen[i]--;
        room /= chosen[i];
    }
    call->local = chosen;
}

cl_int demand_launch(struct launching *call, size_t chosen[3])
{
    const struct profile *profile = worn_profile();
    cl_int status = CL_SUCCESS;
    cl_ulong items = 1;
    if (!profile && !is_portability_checked())
        return status;
    /* Before 2.1, an empty range is an error. */
    for (cl_uint i = 0; i < call->dimensions && profile && profile->version < 210; i++)
        if (!call->global || !call->global[i])
            return refuse_as_device(CL_INVALID_GLOBAL_WORK_SIZE,
                                    finding_new("api-error", SEVERITY_ERROR,
                                                "is given no work-items in its global size, which "
                                                "is an error before OpenCL 2.1"));
    for (cl_uint i = 0; call->local && i < call->dimensions; i++)
        items = __builtin_mul_overflow(items, call->local[i], &items) ? ~(cl_ulong)0 : items;
    demand(&status, LIMIT_GROUP, items, "work-items in a group", CL_INVALID_WORK_GROUP_SIZE);
    for (cl_uint i = 0; call->local && call->global && i < call->dimensions; i++) {
        demand(&status, LIMIT_SIDE_0 + i, call->local[i], "work-items along a group's side",
               CL_INVALID_WORK_ITEM_SIZE);
        demand_feature(
            &status, call->local[i] && call->global[i] % call->local[i] && lacks(LIMIT_NON_UNIFORM),
            "work-groups of unequal size", CL_INVALID_WORK_GROUP_SIZE);
    }
    /* NVIDIA's driver counts a few bytes more than it needs. */
    demand(&status, LIMIT_LOCAL,
           QUERY(cl_ulong, clGetKernelWorkGroupInfo, call->kernel->object.handle, call->device,
                 CL_KERNEL_LOCAL_MEM_SIZE) /
               32 * 32,
           "bytes of local memory", CL_OUT_OF_RESOURCES);
    demand_arguments(&status, call->kernel);
    if (profile && !call->local && call->global)
        choose_group(call, chosen);
    return status;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *needed)
{
    for (int i = 0; i < LIMITS; i++)
        if (limit_facts[i].query == name)
            was_asked[i] = true;
    if (name == CL_DEVICE_EXTENSIONS || name == CL_DEVICE_EXTENSIONS_WITH_VERSION ||
        name == CL_DEVICE_OPENCL_C_FEATURES || name == CL_DEVICE_DOUBLE_FP_CONFIG ||
        name == CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE ||
        name == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE || name == CL_DEVICE_HALF_FP_CONFIG)
        has_asked_abilities = true;
    if (name == CL_DEVICE_VENDOR || name == CL_DEVICE_VENDOR_ID)
        has_asked_vendor = true;
    return tracked_calls.clGetDeviceInfo(device, name, room, value, needed);
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                             size_t room, void *value, size_t *needed)
{
    if (name == CL_KERNEL_WORK_GROUP_SIZE)
        was_asked[LIMIT_GROUP] = true;
    return tracked_calls.clGetKernelWorkGroupInfo(kernel, device, name, room, value, needed);
}

void hook_demands(cl_icd_dispatch *table)
{
    if (!worn_profile() && !is_portability_checked())
        return;
    table->clCreateBuffer = guard_clCreateBuffer;
    table->clCreateBufferWithProperties = guard_clCreateBufferWithProperties;
    table->clCreateSubBuffer = guard_clCreateSubBuffer;
    table->clCreateImage = guard_clCreateImage;
    table->clCreateImageWithProperties = guard_clCreateImageWithProperties;
    table->clCreateImage2D = guard_clCreateImage2D;
    table->clCreateImage3D = guard_clCreateImage3D;
    table->clCreatePipe = guard_clCreatePipe;
    table->clCreateCommandQueue = guard_clCreateCommandQueue;
    table->clCreateCommandQueueWithProperties = guard_clCreateCommandQueueWithProperties;
    table->clCreateSamplerWithProperties = guard_clCreateSamplerWithProperties;
    table->clCloneKernel = guard_clCloneKernel;
    table->clCreateProgramWithIL = guard_clCreateProgramWithIL;
    table->clSVMAlloc = allocate;
    table->clGetDeviceInfo = get_device_info;
    table->clGetKernelWorkGroupInfo = get_group_info;
}
