#include "layer/plan/arguments.h"

#include "layer/objects/blocks.h"

static cl_ulong word_of(size_t size, unsigned flags)
{
    return size | (cl_ulong)flags << CLSAN_FLAGS_SHIFT;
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
        const cl_ulong most = (1ULL << width) - 1, length = facts->lengths[i];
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
static void survey_memory(struct launch_argument *found, const struct argument *argument,
                          bool is_image)
{
    cl_mem handle = handle_in(argument);
    found->memory = argument->memory;
    if (handle)
        found->facts = found->memory ? found->memory->facts : memory_facts_of(handle);
    found->word =
        word_of(is_image ? image_bits(&found->facts) : usable_size(&found->facts),
                handle && !found->facts.size && !is_image ? CLSAN_TRUSTED
                                                          : forbidden_by(found->facts.flags));
    if (is_image && shadowed_image_size(found->memory)) {
        found->identity = (uintptr_t)handle;
        found->word |=
            word_of(0, (unsigned)__builtin_ctzll(found->facts.pixel_size) << CLSAN_TEXEL_SHIFT);
    }
    if (handle && !is_image) {
        cl_mem whole = found->facts.is_part || !found->memory
                           ? QUERY(cl_mem, clGetMemObjectInfo, handle, CL_MEM_ASSOCIATED_MEMOBJECT)
                           : NULL;
        found->identity = (uintptr_t)(whole ? whole : handle);
        found->place = found->facts.offset;
    }
}

/* Other memory may have come to be where an allocation was, before the argument was set. */
static bool was_freed(const struct argument *argument)
{
    struct freed_allocation freed;
    return svm_find_freed((uintptr_t)argument->pointer, &freed) &&
           (freed.number > argument->frees_before || is_in_quarantine(argument->pointer));
}

/* A kernel may be given freed unified memory, if it reaches none of that. */
static void survey_pointer(struct launch_argument *found, const struct argument *argument)
{
    const uintptr_t address = (uintptr_t)argument->pointer;
    HELD struct allocation *allocation = allocation_on_device(address);
    if (!allocation) {
        found->word = word_of(0, address && !was_freed(argument) ? CLSAN_TRUSTED : 0);
        return;
    }
    found->is_svm = true;
    found->identity = allocation->base;
    found->place = address - allocation->base;
    const struct annotations *told = &found->facts.annotations;
    found->facts.annotations = annotations_at(allocation, found->place);
    found->word = word_of(told->pool ? told->size : allocation->size - found->place,
                          forbidden_by(allocation->flags) |
                              (found->place && !told->pool ? CLSAN_INTERIOR : 0));
}

struct launch_argument survey_argument(const struct argument *argument,
                                       const struct parameter *parameter)
{
    const bool is_pointer = parameter->kind == PARAMETER_POINTER;
    struct launch_argument found = {.has_word = parameter->kind != PARAMETER_VALUE,
                                    .is_local = is_pointer && parameter->space == SPACE_LOCAL,
                                    .is_image = parameter->kind == PARAMETER_IMAGE,
                                    .is_global = is_pointer && parameter->space != SPACE_LOCAL};
    if (!found.has_word)
        return found;
    if (parameter->kind == PARAMETER_SAMPLER)
        found.word = sampler_bits(handle_in(argument));
    else if (argument->form == ARGUMENT_POINTER)
        survey_pointer(&found, argument);
    else if (found.is_local)
        found.word = argument->size;
    else
        survey_memory(&found, argument, parameter->kind == PARAMETER_IMAGE);
    return found;
}
