/* Making images and samplers. */
#include "layer/api/shared.h"
#include "layer/objects/context.h"
#include "layer/objects/devices.h"

struct constant {
    const char *name;
    unsigned
        size; /* an order's channels, or a type's bytes; those of a packed type are a pixel's */
};

#define ORDER(name, channels) [(name) - CL_R] = {#name, channels}
#define TYPE(name, bytes) [(name) - CL_SNORM_INT8] = {#name, bytes}

static const struct constant orders[] = {
    ORDER(CL_R, 1),         ORDER(CL_A, 1),         ORDER(CL_RG, 2),   ORDER(CL_RA, 2),
    ORDER(CL_RGB, 0),       ORDER(CL_RGBA, 4),      ORDER(CL_BGRA, 4), ORDER(CL_ARGB, 4),
    ORDER(CL_INTENSITY, 1), ORDER(CL_LUMINANCE, 1), ORDER(CL_Rx, 0),   ORDER(CL_RGx, 0),
    ORDER(CL_RGBx, 0),      ORDER(CL_DEPTH, 1),     ORDER(CL_sRGB, 0), ORDER(CL_sRGBx, 0),
    ORDER(CL_sRGBA, 4),     ORDER(CL_sBGRA, 4),     ORDER(CL_ABGR, 4)};

static const struct constant types[] = {
    TYPE(CL_SNORM_INT8, 1),        TYPE(CL_SNORM_INT16, 2),     TYPE(CL_UNORM_INT8, 1),
    TYPE(CL_UNORM_INT16, 2),       TYPE(CL_UNORM_SHORT_565, 2), TYPE(CL_UNORM_SHORT_555, 2),
    TYPE(CL_UNORM_INT_101010, 4),  TYPE(CL_SIGNED_INT8, 1),     TYPE(CL_SIGNED_INT16, 2),
    TYPE(CL_SIGNED_INT32, 4),      TYPE(CL_UNSIGNED_INT8, 1),   TYPE(CL_UNSIGNED_INT16, 2),
    TYPE(CL_UNSIGNED_INT32, 4),    TYPE(CL_HALF_FLOAT, 2),      TYPE(CL_FLOAT, 4),
    TYPE(CL_UNORM_INT_101010_2, 4)};

/* The arguments of any of the four functions. */
struct order {
    cl_mem_flags flags;
    const cl_image_format *format;
    cl_image_desc shape;
    void *host;
    bool is_standard; /* no vendor's flag or property can bend the rules */
    struct constant channels, type;
};

static bool is_packed(cl_channel_type type)
{
    return type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
}

/* 0 if it is not known. */
static size_t pixel_size(const struct order *order)
{
    const cl_channel_type type = order->format->image_channel_data_type;
    return order->type.size *
           (size_t)(is_packed(type) || type == CL_UNORM_INT_101010_2 ? 1 : order->channels.size);
}

static bool take_order(struct call *call, struct order *order)
{
    const int shift = call->function == ID_clCreateImageWithProperties;
    const cl_mem_properties *properties = shift ? POINTER(1) : NULL;
    *order = (struct order){.flags = NUMBER(1 + shift),
                            .format = POINTER(2 + shift),
                            .host = POINTER(strlen(call->letters) - 2)};
    if (call->function == ID_clCreateImage2D)
        order->shape = (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, NUMBER(3), NUMBER(4),
                                       .image_row_pitch = NUMBER(5)};
    else if (call->function == ID_clCreateImage3D)
        order->shape = (cl_image_desc){CL_MEM_OBJECT_IMAGE3D,
                                       NUMBER(3),
                                       NUMBER(4),
                                       NUMBER(5),
                                       .image_row_pitch = NUMBER(6),
                                       .image_slice_pitch = NUMBER(7)};
    else if (POINTER(3 + shift) &&
             check_array(call, POINTER(3 + shift), sizeof order->shape, 1, "bytes of a descriptor"))
        order->shape = *(cl_image_desc *)POINTER(3 + shift);
    else
        FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR, "it is not optional",
                      "is given NULL for the image's descriptor");
    if (!order->format)
        FATAL_MISTAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "it is not optional",
                      "is given NULL for the image's format");
    if (!order->format || call->is_withheld)
        return false;
    const size_t channels = order->format->image_channel_order - CL_R,
                 type = order->format->image_channel_data_type - CL_SNORM_INT8;
    order->channels = channels < COUNT_OF(orders) ? orders[channels] : (struct constant){0};
    order->type = type < COUNT_OF(types) ? types[type] : (struct constant){0};
    order->is_standard = !(order->flags >> 13) && !(properties && *properties);
    return true;
}

static json_t *object_to_unknown(struct call *call, const cl_image_format *format)
{
    return MISTAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                   "the channel order comes first, and then the channel type",
                   "is given the format {%#x, %#x}, which the driver does not know",
                   format->image_channel_order, format->image_channel_data_type);
}

/* Drivers differ on the code for a format that they lack. */
static bool lacks_format(const struct call *call, const struct order *order)
{
    const cl_mem_flags access = order->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    struct text formats = {0};
    cl_uint count = 0;
    bool lacks = !driver.clGetSupportedImageFormats(POINTER(0), access ? access : CL_MEM_READ_WRITE,
                                                    order->shape.image_type, 0, NULL, &count);
    if (count && text_grow(&formats, count * sizeof(cl_image_format)))
        driver.clGetSupportedImageFormats(POINTER(0), access ? access : CL_MEM_READ_WRITE,
                                          order->shape.image_type, count,
                                          (cl_image_format *)formats.bytes, NULL);
    EACH_IN (cl_image_format, format, formats)
        lacks &= memcmp(format, order->format, sizeof *format) != 0;
    text_free(&formats);
    return lacks;
}

/* A driver may list CL_RGB with plain types. NVIDIA's does not, and fails only at the first use. */
static void check_format(struct call *call, const struct order *order)
{
    const cl_channel_order channels = order->format->image_channel_order;
    const cl_channel_type type = order->format->image_channel_data_type;
    const bool is_rgb = channels == CL_RGB || channels == CL_RGBx;
    if (is_rgb && !is_packed(type) && (call->status || lacks_format(call, order)))
        MISTAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "use CL_RGBA, and pad each pixel to four channels",
                "is given %s, which goes only with the packed channel types 565, 555 and 101010",
                order->channels.name);
    if (!is_rgb && is_packed(type) && order->channels.name)
        MISTAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "a packed type holds red, green and blue",
                "is given %s, which goes only with CL_RGB and CL_RGBx", order->type.name);
    /* Every constant of the specification's and the vendors' lies between these. */
    if (channels < CL_R || channels > UINT16_MAX || type < CL_R || type > UINT16_MAX)
        withheld(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, object_to_unknown(call, order->format));
}

static void check_side(struct call *call, const char *side, size_t length, cl_device_info query,
                       const char *query_name)
{
    const cl_ulong limit = largest_answer(call->objects[0], query);
    if (!length)
        MISTAKE(CL_INVALID_IMAGE_SIZE, "each length that the image's type has is at least 1",
                "is given %s of 0", side);
    else if (limit && length > limit)
        PAST_LIMIT(CL_INVALID_IMAGE_SIZE, "split the image into tiles, or use a buffer",
                   "is given %s of %zu, and %s allows %llu", side, length, query_name,
                   (unsigned long long)limit);
    if (length > UINT32_MAX)
        withheld(call, CL_INVALID_IMAGE_SIZE, NULL);
}

#define CHECK_SIDE(side, length, query) check_side(call, side, length, query, #query)

/* Gives the region of the whole, with the layers of an array as slices. */
static void check_sides(struct call *call, const cl_image_desc *shape, size_t region[3])
{
    const cl_mem_object_type type = shape->image_type;
    region[0] = shape->image_width;
    region[1] = region[2] = 1;
    if (type == CL_MEM_OBJECT_IMAGE3D) {
        CHECK_SIDE("a width", region[0], CL_DEVICE_IMAGE3D_MAX_WIDTH);
        CHECK_SIDE("a height", region[1] = shape->image_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT);
        CHECK_SIDE("a depth", region[2] = shape->image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH);
    } else if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        CHECK_SIDE("a width", region[0], CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
    } else {
        CHECK_SIDE("a width", region[0], CL_DEVICE_IMAGE2D_MAX_WIDTH);
    }
    if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        CHECK_SIDE("a height", region[1] = shape->image_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        CHECK_SIDE("an array size", region[2] = shape->image_array_size,
                   CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
}

/* The bytes from the first pixel of its data to the last, or 0 if that is not known. */
static size_t check_pitches(struct call *call, const struct order *order, const size_t region[3])
{
    const cl_image_desc *shape = &order->shape;
    const cl_int code = call->function == ID_clCreateImage2D || call->function == ID_clCreateImage3D
                            ? CL_INVALID_IMAGE_SIZE
                            : CL_INVALID_IMAGE_DESCRIPTOR;
    const size_t pixel = pixel_size(order),
                 slice_pitch = region[2] > 1 ? shape->image_slice_pitch : 0;
    struct box box = {0};
    if (!order->host && !shape->buffer && (shape->image_row_pitch || slice_pitch))
        MISTAKE(code, "the pitches describe the host's data; without any, pass 0",
                "is given a pitch, and no host pointer");
    else if (pixel && shape->image_row_pitch % pixel)
        MISTAKE(code, "pitches count bytes",
                "is given a row pitch of %zu, which is not a multiple of a pixel's %zu bytes",
                shape->image_row_pitch, pixel);
    if (pixel && region[0] && region[1] && region[2] && !call->is_withheld)
        take_layout(call, &box, (const size_t[3]){0}, region, pixel, shape->image_row_pitch,
                    slice_pitch, "its data", code);
    return box.width ? box_end(&box) : 0;
}

static void check_shared(struct call *call, const struct order *order, size_t size)
{
    HELD struct memory *whole = object_find(&memory_class, order->shape.buffer);
    if (!whole)
        return;
    refuse_strangers(call, call->objects[0], &whole->object);
    check_inherited_flags(call, order->flags, whole);
    if (whole->facts.type == CL_MEM_OBJECT_BUFFER && size > whole->facts.size)
        finding_add_note(FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR,
                                       "the width counts pixels, and the buffer's size bytes",
                                       "makes an image of %zu bytes from a buffer of %zu", size,
                                       whole->facts.size),
                         &whole->object.made, "the buffer was made at");
}

static bool has_mipmaps(const struct context *context)
{
    struct text names = {0};
    EACH_IN (cl_device_id, device, context->devices)
        add_device_text(&names, *device, CL_DEVICE_EXTENSIONS);
    const bool has = strstr(text_string(&names), "cl_khr_mipmap_image");
    text_free(&names);
    return has;
}

static bool is_image_type(size_t type)
{
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

static void check_image(struct call *call, const struct order *order)
{
    const cl_image_desc *shape = &order->shape;
    const bool has_data = !shape->buffer && check_flags(call, order->flags, order->host);
    size_t region[3];
    check_format(call, order);
    if (!is_image_type(shape->image_type)) {
        FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR,
                      "set image_type to CL_MEM_OBJECT_IMAGE2D or another of those",
                      "is given the image type %#x", shape->image_type);
        return;
    }
    if (shape->num_samples)
        FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR, "zero the descriptor before filling it in",
                      "is given %u samples, which must be 0", shape->num_samples);
    if (shape->num_mip_levels && !has_mipmaps(call->objects[0]))
        FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR, "zero the descriptor before filling it in",
                      "is given %u mipmap levels, which need cl_khr_mipmap_image",
                      shape->num_mip_levels);
    if (shape->buffer || shape->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        const bool was_sound = !call->finding;
        if (refuse_handle(call, 'M', shape->buffer, "descriptor's buffer") && was_sound)
            call->code = CL_INVALID_IMAGE_DESCRIPTOR;
    }
    /* A plane of another image takes its size from that. */
    HELD struct memory *whole = object_find(&memory_class, shape->buffer);
    if (!order->is_standard || call->is_withheld ||
        (shape->buffer && (!whole || whole->facts.axes)))
        return;
    check_sides(call, shape, region);
    const size_t size = check_pitches(call, order, region);
    check_shared(call, order, size);
    if (has_data)
        check_host(call, order->host, size ? size : 1,
                   order->flags & CL_MEM_USE_HOST_PTR && !(order->flags & CL_MEM_READ_ONLY),
                   CL_INVALID_HOST_PTR);
}

static void check_sampler(struct call *call, size_t normalized, size_t addressing, size_t filter)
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

static void check_sampler_call(struct call *call)
{
    size_t values[] = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    if (call->function == ID_clCreateSampler) {
        check_sampler(call, NUMBER(1), NUMBER(2), NUMBER(3));
        return;
    }
    for (const cl_sampler_properties *at = POINTER(1); at && is_mapped(at, 2 * sizeof *at) && *at;
         at += 2) {
        if (*at - CL_SAMPLER_NORMALIZED_COORDS < COUNT_OF(values))
            values[*at - CL_SAMPLER_NORMALIZED_COORDS] = at[1];
        else if (call->status)
            MISTAKE(CL_INVALID_VALUE, "the list has a name before each value, and ends with 0",
                    "is given the property %#llx, which the driver may not know",
                    (unsigned long long)*at);
    }
    check_sampler(call, values[0], values[1], values[2]);
    if (call->status == CL_INVALID_VALUE && !POINTER(1))
        PAST_LIMIT(call->status, "the specification allows that; pass a list with only its 0",
                   "is given NULL for its properties, which this driver refuses");
}

static bool makes_image(const struct call *call)
{
    return call->letters[-1] == 'M' && starts_with(call->name, "clCreateImage");
}

void check_image_call(struct call *call)
{
    struct order order;
    if (call->function == ID_clGetSupportedImageFormats && !is_image_type(NUMBER(2)))
        MISTAKE(CL_INVALID_VALUE, "pass CL_MEM_OBJECT_IMAGE2D or another of those",
                "is given the image type %#zx", NUMBER(2));
    if (!call->objects[0] || (!makes_image(call) && call->letters[-1] != 'S'))
        return;
    if (!largest_answer(call->objects[0], CL_DEVICE_IMAGE_SUPPORT))
        PAST_LIMIT(CL_INVALID_OPERATION,
                   "see CL_DEVICE_IMAGE_SUPPORT; a buffer can hold the pixels",
                   "needs a device that has images");
    else if (!makes_image(call))
        check_sampler_call(call);
    else if (take_order(call, &order))
        check_image(call, &order);
}

void explain_image_call(struct call *call)
{
    struct order order;
    if (call->letters[-1] == 'S')
        check_sampler_call(call);
    if (call->function == ID_clGetSupportedImageFormats && call->status == CL_INVALID_VALUE)
        MISTAKE(call->status, "pass CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY or CL_MEM_READ_WRITE",
                "is given the flags %#zx, which the driver does not take", NUMBER(1));
    if (!makes_image(call) || !take_order(call, &order) || !lacks_format(call, &order))
        return;
    check_format(call, &order);
    if (!order.channels.name || !order.type.name)
        object_to_unknown(call, order.format);
    else
        PAST_LIMIT(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                   "clGetSupportedImageFormats lists the device's; every device has CL_RGBA with "
                   "CL_UNORM_INT8 or CL_FLOAT",
                   "asks for %s with %s, which the device lacks for this type of image",
                   order.channels.name, order.type.name);
}
