#include "layer/launch/binding.h"

#include "base/json.h"
#include "layer/objects/context.h"
#include "layer/objects/devices.h"
#include "layer/plan/plan.h"
#include "layer/shadows/bitmaps.h"

static cl_ulong word_of(size_t size, unsigned flags)
{
    return size | (cl_ulong)flags << CLSAN_FLAGS_SHIFT;
}

static void *handle_in(const struct argument *argument)
{
    void *handle = NULL;
    if (argument->bytes.length == sizeof handle)
        memcpy((void *)&handle, argument->bytes.bytes, sizeof handle);
    return handle;
}

static unsigned pixels_of(cl_channel_type type)
{
    switch (type) {
    case CL_SIGNED_INT8:
    case CL_SIGNED_INT16:
    case CL_SIGNED_INT32:
        return CLSAN_PIXELS_SIGNED;
    case CL_UNSIGNED_INT8:
    case CL_UNSIGNED_INT16:
    case CL_UNSIGNED_INT32:
        return CLSAN_PIXELS_UNSIGNED;
    default:
        /* Extensions' types have rules of their own. */
        return type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2
                   ? CLSAN_PIXELS_FLOAT
                   : CLSAN_PIXELS_FLOAT | CLSAN_PIXELS_SIGNED | CLSAN_PIXELS_UNSIGNED;
    }
}

static cl_ulong image_bits(const struct memory_facts *facts)
{
    cl_ulong bits = pixels_of(facts->format.image_channel_data_type);
    for (unsigned i = 0; i < facts->axes; i++) {
        const unsigned width = CLSAN_AXIS_BITS(facts->axes);
        const cl_ulong most = (1UL << width) - 1, length = facts->lengths[i];
        bits |= (length && length < most ? length : most) << (CLSAN_PIXELS_BITS + i * width);
    }
    return bits;
}

static unsigned sampler_bits(cl_sampler sampler)
{
    const cl_addressing_mode mode =
        QUERY(cl_addressing_mode, clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE);
    const cl_filter_mode filter =
        QUERY(cl_filter_mode, clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE);
    const cl_bool normalized =
        QUERY(cl_bool, clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS);
    /* The five modes are numbered in the same order on both sides. */
    return (mode ? (mode - CL_ADDRESS_NONE) * CLSAN_SAMPLER_TO_EDGE : CLSAN_SAMPLER_TO_EDGE) |
           (filter == CL_FILTER_LINEAR ? CLSAN_SAMPLER_LINEAR : CLSAN_SAMPLER_NEAREST) |
           (normalized ? CLSAN_SAMPLER_NORMALIZED : 0);
}

/* An object that an extension made is known to the driver alone. */
static void bind_memory(struct bound *bound, const struct argument *argument, bool is_image)
{
    cl_mem handle = handle_in(argument);
    bound->memory = object_hold(argument->memory);
    if (handle)
        bound->facts = bound->memory ? bound->memory->facts : memory_facts_of(handle);
    bound->word =
        word_of(is_image ? image_bits(&bound->facts) : bound->facts.size,
                handle && !bound->facts.size && !is_image ? CLSAN_TRUSTED
                                                          : forbidden_by(bound->facts.flags));
    if (handle && !is_image) {
        cl_mem whole = bound->facts.is_part || !bound->memory
                           ? QUERY(cl_mem, clGetMemObjectInfo, handle, CL_MEM_ASSOCIATED_MEMOBJECT)
                           : NULL;
        bound->identity = (uintptr_t)(whole ? whole : handle);
        bound->place = bound->facts.offset;
    }
}

static void bind_pointer(struct bound *bound, const struct argument *argument)
{
    const uintptr_t address = (uintptr_t)argument->pointer;
    const struct allocation *allocation = bound->allocation = svm_find(address);
    if (allocation)
        bound->word = word_of(allocation->base + allocation->size - address,
                              forbidden_by(allocation->flags) |
                                  (address == allocation->base ? 0 : CLSAN_INTERIOR));
    else
        bound->word = word_of(0, address ? CLSAN_TRUSTED : 0);
    bound->identity = allocation ? allocation->base : 0;
    bound->place = allocation ? address - allocation->base : 0;
}

/* What the manifest declares an argument to be. A stand-in keeps a byte for each. */
enum role { ROLE_VALUE, ROLE_SAMPLER, ROLE_IMAGE, ROLE_LOCAL, ROLE_GLOBAL };

static enum role role_of(const json_t *declared)
{
    const char *kind = string_at(declared, "kind");
    if (strcmp(kind, "pointer") == 0)
        return strcmp(string_at(declared, "space"), "local") == 0 ? ROLE_LOCAL : ROLE_GLOBAL;
    if (strcmp(kind, "sampler") == 0)
        return ROLE_SAMPLER;
    return strcmp(kind, "image") == 0 ? ROLE_IMAGE : ROLE_VALUE;
}

static void bind_one(struct bound *bound, const struct argument *argument, enum role role)
{
    bound->has_word = true;
    bound->is_local = role == ROLE_LOCAL;
    bound->is_global = role == ROLE_GLOBAL;
    if (role == ROLE_SAMPLER)
        bound->word = sampler_bits(handle_in(argument));
    else if (argument->form == ARGUMENT_POINTER)
        bind_pointer(bound, argument);
    else if (bound->is_local)
        bound->word = argument->size;
    else
        bind_memory(bound, argument, role == ROLE_IMAGE);
}

/* Whether a pointer that is in no known object may still be valid. */
static bool reaches_anything(const struct launch *launch)
{
    const struct context *context = (struct context *)launch->kernel->object.parent->parent;
    return !context || context->has_foreign_memory ||
           svm_abilities(launch->twin->target.device) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

static const char *bind_report(struct launch *launch, cl_kernel to, cl_command_queue queue,
                               struct text *words)
{
    const bool searches = json_is_true(json_object_get(launch->twin->manifest, "searches"));
    const cl_uint count = launch->kernel->count;
    struct text ranges = {0};
    bool needs_ranges = searches;
    for (cl_uint i = 0; i < count; i++)
        needs_ranges |= launch->arguments[i].word >> CLSAN_FLAGS_SHIFT & CLSAN_INTERIOR;
    if (needs_ranges)
        svm_list(launch->twin->target.context, &ranges);
    plan_ranges(launch, &ranges);
    cl_ulong *offset = text_grow(words, sizeof *offset);
    if (!ranges.failed && offset && !words->failed)
        launch->report = report_take(launch->twin, queue, span_of(&ranges),
                                     searches && reaches_anything(launch));
    text_free(&ranges);
    if (!offset || !launch->report)
        return "there is no memory for its report";
    *offset = launch->report->offset;
    if (report_set_argument(launch->report, to, count) ||
        driver.clSetKernelArg(to, count + 1, words->length, words->bytes))
        return "the driver has no room for the two arguments that its checks add";
    return NULL;
}

static bool know_roles(const struct launch *launch, struct text *roles)
{
    const json_t *declared = twin_arguments(launch->twin, text_string(&launch->kernel->name));
    const cl_uint count = launch->kernel->count;
    if (json_array_size(declared) != count || !text_grow(roles, count))
        return false;
    for (cl_uint i = 0; i < count; i++)
        roles->bytes[i] = (char)role_of(json_array_get(declared, i));
    return true;
}

const char *survey_arguments(struct launch *launch, struct stand_in *stand_in)
{
    const struct kernel *kernel = launch->kernel;
    if (!stand_in->roles.bytes && !know_roles(launch, &stand_in->roles))
        return "the driver and the rewriter count its arguments differently";
    for (cl_uint i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        const enum role role = (enum role)stand_in->roles.bytes[i];
        if (argument->form == ARGUMENT_UNSET)
            return "one of its arguments was never set";
        if (role == ROLE_VALUE)
            continue;
        if (argument->memory && !argument->memory->object.is_alive)
            return "one of its arguments has been released";
        bind_one(&launch->arguments[i], argument, role);
    }
    return NULL;
}

/* Whether a variant has the arguments for shadows. See rewrite/emit/headers.h. */
static bool takes_plan(const struct launch *launch, const struct variant *variant)
{
    return variant->trails ||
           variant->unsets & (uint64_t)integer_at(launch->twin->manifest, "buffers");
}

const char *bind_arguments(struct launch *launch, const struct variant *variant, cl_kernel stand_in,
                           cl_command_queue queue)
{
    const struct kernel *kernel = launch->kernel;
    struct text words = {0};
    for (cl_uint i = 0; i < kernel->count; i++)
        if (replay_argument(&kernel->arguments[i], stand_in, i) != CL_SUCCESS)
            return "the driver did not take an argument for its checked copy";
    replay_settings(kernel, stand_in);
    if (takes_plan(launch, variant) &&
        (bind_trails(launch, stand_in, kernel->count + 2, queue) ||
         bind_bitmaps(launch, stand_in, kernel->count + 4, variant->unsets, queue)))
        return "the driver has no room for the arguments that its shadows add";
    for (cl_uint i = 0; i < kernel->count; i++)
        if (launch->arguments[i].has_word)
            text_add_bytes(&words, &launch->arguments[i].word, sizeof(cl_ulong));
    const char *refusal = bind_report(launch, stand_in, queue, &words);
    text_free(&words);
    return refusal;
}
