/* Making samplers. Some of these rules are certain only once the driver has refused the call. */
#include "layer/api/rules.h"

static void check_modes(struct call *call, size_t normalized, size_t addressing, size_t filter)
{
    if (normalized > CL_TRUE)
        MISTAKE(CL_INVALID_VALUE, "pass CL_TRUE or CL_FALSE; the CLK_ constants are for kernels",
                "is given %#zx for normalized coordinates", normalized);
    else if (addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT)
        MISTAKE(CL_INVALID_VALUE, "pass a CL_ADDRESS_ constant; the CLK_ ones are for kernels",
                "is given the addressing mode %#zx", addressing);
    else if (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR)
        MISTAKE(CL_INVALID_VALUE, "pass a CL_FILTER_ constant; the CLK_ ones are for kernels",
                "is given the filter mode %#zx", filter);
    else if (call->status == CL_INVALID_VALUE && !normalized && addressing >= CL_ADDRESS_REPEAT)
        MISTAKE(CL_INVALID_VALUE, "normalize the coordinates, or clamp them",
                "is given a repeating mode, which needs normalized coordinates");
}

RULE(CHECKS | EXPLAINS, clCreateSampler, check_sampler)
{
    check_image_support(call);
    check_modes(call, args->normalized_coords, args->addressing_mode, args->filter_mode);
}

RULE(CHECKS | EXPLAINS, clCreateSamplerWithProperties, check_sampler_with)
{
    size_t modes[] = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    check_image_support(call);
    for (const cl_sampler_properties *at = args->sampler_properties;
         at && is_mapped(at, 2 * sizeof *at) && *at; at += 2) {
        if (*at - CL_SAMPLER_NORMALIZED_COORDS < COUNT_OF(modes))
            modes[*at - CL_SAMPLER_NORMALIZED_COORDS] = at[1];
        else if (call->status)
            MISTAKE(CL_INVALID_VALUE, "the list has a name before each value, and ends with 0",
                    "is given the property %#llx, which the driver may not know",
                    (unsigned long long)*at);
    }
    check_modes(call, modes[0], modes[1], modes[2]);
    if (call->status == CL_INVALID_VALUE && !args->sampler_properties)
        PAST_LIMIT(call->status, "the specification allows that; pass a list with only its 0",
                   "is given NULL for its properties, which this driver refuses");
}
