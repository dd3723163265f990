/* Image accesses that the specification leaves undefined. */
#include "layer/wording/hints.h"

static const char *channel_type_name(cl_channel_type type)
{
    static const char *const names[] = {
        "CL_SNORM_INT8",       "CL_SNORM_INT16",       "CL_UNORM_INT8",
        "CL_UNORM_INT16",      "CL_UNORM_SHORT_565",   "CL_UNORM_SHORT_555",
        "CL_UNORM_INT_101010", "CL_SIGNED_INT8",       "CL_SIGNED_INT16",
        "CL_SIGNED_INT32",     "CL_UNSIGNED_INT8",     "CL_UNSIGNED_INT16",
        "CL_UNSIGNED_INT32",   "CL_HALF_FLOAT",        "CL_FLOAT",
        "CL_UNORM_INT24",      "CL_UNORM_INT_101010_2"};
    return type - CL_SNORM_INT8 < COUNT_OF(names) ? names[type - CL_SNORM_INT8] : "another";
}

unsigned axis_of(const struct fault *fault)
{
    return (unsigned)fault->record->where % 3;
}

float coordinate_of(const struct fault *fault)
{
    const uint32_t bits = fault->record->where >> 32;
    float coordinate;
    memcpy(&coordinate, &bits, sizeof coordinate);
    return coordinate;
}

/* `extent` is the word for the image's length along the record's axis. */
static void hint_at_coordinate(json_t *finding, const struct fault *fault, const char *image,
                               const char *extent)
{
    const struct range *range = fault->range;
    const struct memory_facts *facts = &fault->argument.facts;
    const unsigned axis = axis_of(fault);
    const size_t length = fault->record->extent, size = range->global[axis];
    size_t ids[3];
    unfold_item(range, fault->record->item, ids);
    if (axis < 2 && facts->axes > 1 &&
        hint_at_swap(finding, range, image, facts->lengths[0], facts->lengths[1]))
        return;
    if (axis < range->dimensions && size > length && coordinate_of(fault) == (float)ids[axis])
        finding_set(
            finding, "hint",
            "the range has %zu work-items in dimension %u, which is %zu more than the %s of "
            "%s",
            size, axis, size - length, extent, image);
    else if (fault->site->detail & CLSAN_IMAGE_SAMPLED)
        finding_set(
            finding, "hint",
            "the sampler has CLK_ADDRESS_NONE, which leaves a read outside undefined; guard "
            "it, or use CLK_ADDRESS_CLAMP_TO_EDGE");
}

json_t *describe_coordinate(const struct fault *fault, struct subject *subject)
{
    const unsigned axis = axis_of(fault);
    const bool is_layer =
        fault->site->detail & CLSAN_IMAGE_LAYERED && axis + 1 == fault->site->lanes;
    const char *name = is_layer ? "layer" : (const char *[]){"x", "y", "z"}[axis];
    const char *extent =
        is_layer ? "array size" : (const char *[]){"width", "height", "depth"}[axis];
    const float coordinate = coordinate_of(fault);
    /* The program's locale must not choose the decimal mark. */
    json_auto_t *number = json_real(coordinate);
    SCOPED struct text shown = {0};
    if (!number)
        text_add(&shown, "NaN or infinity");
    else if (coordinate > -1e18F && coordinate < 1e18F &&
             coordinate == (float)(long long)coordinate)
        text_format(&shown, "%lld", (long long)coordinate);
    else
        text_add_json(&shown, number, JSON_ENCODE_ANY | JSON_REAL_PRECISION(7));
    json_t *finding =
        kernel_finding(fault, "%s image %s at %s = %s, outside its %s of %llu", verb_of(fault),
                       text_string(&subject->name), name, text_string(&shown), extent,
                       (unsigned long long)fault->record->extent);
    add_site_source(finding, fault->site, "%s is %s", name, text_string(&shown));
    hint_at_coordinate(finding, fault, text_string(&subject->name), extent);
    return finding;
}

json_t *describe_pixels(const struct fault *fault, struct subject *subject)
{
    const char *builtin = fault->site->operation;
    const char *suffix = fault->record->extent & CLSAN_PIXELS_SIGNED ? "i" : "ui";
    const char *type = channel_type_name(fault->argument.facts.format.image_channel_data_type);
    json_t *finding = kernel_finding(fault, "calls %s on image %s, whose channel type is %s",
                                     builtin, text_string(&subject->name), type);
    add_site_source(finding, fault->site, "undefined for %s", type);
    finding_set(finding, "hint",
                "use %s_image%s, or make the image with a channel type that suits %s",
                starts_with(builtin, "read") ? "read" : "write",
                fault->record->extent & CLSAN_PIXELS_FLOAT ? "f" : suffix, builtin);
    return finding;
}
