/* Making images. */
#include "layer/api/rules.h"

struct constant {
    const char *name;
    unsigned size; /* an order's channels, a type's bytes, or a packed type's pixel's */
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
struct image_request {
    cl_context context;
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
static size_t pixel_size(const struct image_request *request)
{
    const cl_channel_type type = request->format->image_channel_data_type;
    return request->type.size *
           (size_t)(is_packed(type) || type == CL_UNORM_INT_101010_2 ? 1 : request->channels.size);
}

/* False if the call lacks the format or the descriptor. */
static bool read_request(struct call *call, struct image_request *request)
{
    const cl_mem_properties *properties = call_pointer_named(call, "properties");
    const cl_image_desc *shape = call_pointer_named(call, "image_desc");
    *request = (struct image_request){
        call_pointer_named(call, "context"), call_number_named(call, "flags"),
        call_pointer_named(call, "image_format"), .host = call_pointer_named(call, "host_ptr")};
    if (!parameter_named(call->function, "image_desc"))
        request->shape =
            (cl_image_desc){call->function->id == CALL_clCreateImage3D ? CL_MEM_OBJECT_IMAGE3D
                                                                       : CL_MEM_OBJECT_IMAGE2D,
                            call_number_named(call, "image_width"),
                            call_number_named(call, "image_height"),
                            call_number_named(call, "image_depth"),
                            .image_row_pitch = call_number_named(call, "image_row_pitch"),
                            .image_slice_pitch = call_number_named(call, "image_slice_pitch")};
    else if (!shape)
        FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR, "", "is given NULL for the image's descriptor");
    else if (check_array(call, shape, sizeof *shape, 1, "bytes of a descriptor"))
        request->shape = *shape;
    if (!request->format)
        FATAL_MISTAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "",
                      "is given NULL for the image's format");
    if (!request->format || call->verdict->is_withheld)
        return false;
    const size_t channels = request->format->image_channel_order - CL_R,
                 type = request->format->image_channel_data_type - CL_SNORM_INT8;
    request->channels = channels < COUNT_OF(orders) ? orders[channels] : (struct constant){0};
    request->type = type < COUNT_OF(types) ? types[type] : (struct constant){0};
    request->is_standard = !has_vendor_flags(request->flags) && !(properties && *properties);
    return true;
}

static json_t *describe_unknown_format(struct call *call, const cl_image_format *format)
{
    return MISTAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                   "the channel order comes first, and then the channel type",
                   "is given the format {%#x, %#x}, which the driver does not know",
                   format->image_channel_order, format->image_channel_data_type);
}

/* Drivers differ on the code for a format that they lack. */
static bool lacks_format(const struct image_request *request)
{
    const cl_mem_flags one_way = request->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    const cl_mem_flags access = one_way ? one_way : CL_MEM_READ_WRITE;
    const cl_mem_object_type type = request->shape.image_type;
    SCOPED struct text formats = {0};
    cl_uint count = 0;
    bool lacks =
        !driver.clGetSupportedImageFormats(request->context, access, type, 0, NULL, &count);
    if (count && text_grow(&formats, count * sizeof(cl_image_format)))
        driver.clGetSupportedImageFormats(request->context, access, type, count,
                                          (cl_image_format *)formats.bytes, NULL);
    EACH_IN (cl_image_format, format, formats)
        lacks &= memcmp(format, request->format, sizeof *format) != 0;
    return lacks;
}

/* A driver may list CL_RGB with plain types. NVIDIA's does not, and fails only at the first use. */
static void check_format(struct call *call, const struct image_request *request)
{
    const cl_channel_order channels = request->format->image_channel_order;
    const cl_channel_type type = request->format->image_channel_data_type;
    const bool is_rgb = channels == CL_RGB || channels == CL_RGBx;
    if (is_rgb && !is_packed(type) && (call->status || lacks_format(request)))
        MISTAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "use CL_RGBA, and pad each pixel to four channels",
                "is given %s, which goes only with the packed channel types 565, 555 and 101010",
                request->channels.name);
    if (!is_rgb && is_packed(type) && request->channels.name)
        MISTAKE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "a packed type holds red, green and blue",
                "is given %s, which goes only with CL_RGB and CL_RGBx", request->type.name);
    /* Every constant of the specification's and the vendors' lies between these. */
    if (channels < CL_R || channels > UINT16_MAX || type < CL_R || type > UINT16_MAX)
        withhold(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                 describe_unknown_format(call, request->format));
}

static void check_length(struct call *call, const char *side, size_t length, cl_device_info query,
                         const char *query_name)
{
    const cl_ulong limit = largest_answer(context_of_call(call), query);
    if (!length)
        MISTAKE(CL_INVALID_IMAGE_SIZE, "each length that the image's type has is at least 1",
                "is given %s of 0", side);
    else if (limit && length > limit)
        hint_at_size(PAST_LIMIT(CL_INVALID_IMAGE_SIZE, "", "is given %s of %zu, and %s allows %llu",
                                side, length, query_name, (unsigned long long)limit),
                     "that", length);
    if (length > UINT32_MAX)
        withhold(call, CL_INVALID_IMAGE_SIZE, NULL);
}

#define CHECK_LENGTH(side, length, query) check_length(call, side, length, query, #query)

/* Gives the region of the whole, with the layers of an array as slices. */
static void check_lengths(struct call *call, const cl_image_desc *shape, size_t region[3])
{
    const cl_mem_object_type type = shape->image_type;
    region[0] = shape->image_width;
    region[1] = region[2] = 1;
    if (type == CL_MEM_OBJECT_IMAGE3D) {
        CHECK_LENGTH("a width", region[0], CL_DEVICE_IMAGE3D_MAX_WIDTH);
        CHECK_LENGTH("a height", region[1] = shape->image_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT);
        CHECK_LENGTH("a depth", region[2] = shape->image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH);
    } else if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        CHECK_LENGTH("a width", region[0], CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
    } else {
        CHECK_LENGTH("a width", region[0], CL_DEVICE_IMAGE2D_MAX_WIDTH);
    }
    if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        CHECK_LENGTH("a height", region[1] = shape->image_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        CHECK_LENGTH("an array size", region[2] = shape->image_array_size,
                     CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
}

/* The bytes from the first pixel of its data to the last, or 0 if that is not known. */
static size_t check_pitches(struct call *call, const struct image_request *request,
                            const size_t region[3])
{
    const cl_image_desc *shape = &request->shape;
    const cl_int code =
        call->function->id == CALL_clCreateImage2D || call->function->id == CALL_clCreateImage3D
            ? CL_INVALID_IMAGE_SIZE
            : CL_INVALID_IMAGE_DESCRIPTOR;
    const size_t pixel = pixel_size(request),
                 slice_pitch = region[2] > 1 ? shape->image_slice_pitch : 0;
    struct box box = {0};
    if (!request->host && !shape->buffer && (shape->image_row_pitch || slice_pitch))
        MISTAKE(code, "the pitches describe the host's data; without any, pass 0",
                "is given a pitch, and no host pointer");
    else if (pixel && shape->image_row_pitch % pixel)
        MISTAKE(code, "pitches count bytes",
                "is given a row pitch of %zu, which is not a multiple of a pixel's %zu bytes",
                shape->image_row_pitch, pixel);
    const struct rectangle data = {
        {0}, {region[0], region[1], region[2]}, pixel, shape->image_row_pitch, slice_pitch};
    if (pixel && !rectangle_is_empty(&data) && !call->verdict->is_withheld)
        check_rectangle(call, box_of_rectangle(&box, &data), &data, "its data", code);
    return box.width ? box_end(&box) : 0;
}

static void check_shared(struct call *call, cl_mem_flags flags, const struct memory *whole,
                         size_t size)
{
    check_same_context(call, &context_of_call(call)->object, &whole->object);
    check_inherited_flags(call, flags, whole);
    if (whole->facts.type == CL_MEM_OBJECT_BUFFER && size > whole->facts.size)
        finding_add_note(FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR, "",
                                       "makes an image of %zu bytes from a buffer of %zu", size,
                                       whole->facts.size),
                         &whole->object.made, "the buffer was made at");
}

static bool has_mipmaps(const struct context *context)
{
    SCOPED struct text names = {0};
    EACH_IN (cl_device_id, device, context->devices)
        add_device_text(&names, *device, CL_DEVICE_EXTENSIONS);
    return strstr(text_string(&names), "cl_khr_mipmap_image");
}

static bool is_image_type(size_t type)
{
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

bool check_image_support(struct call *call)
{
    const struct context *context = context_of_call(call);
    if (!context || largest_answer(context, CL_DEVICE_IMAGE_SUPPORT))
        return context;
    PAST_LIMIT(CL_INVALID_OPERATION, "see CL_DEVICE_IMAGE_SUPPORT; a buffer can hold the pixels",
               "needs a device that has images");
    return false;
}

SHARED_RULE(CHECKS, starts_with(function->name, "clCreateImage"), check_new_image)
{
    struct image_request request;
    if (!check_image_support(call) || !read_request(call, &request))
        return;
    const cl_image_desc *shape = &request.shape;
    const bool has_data = !shape->buffer && check_flags(call, request.flags, request.host);
    size_t region[3];
    check_format(call, &request);
    if (!is_image_type(shape->image_type)) {
        FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR,
                      "set image_type to CL_MEM_OBJECT_IMAGE2D or another of those",
                      "is given the image type %#x", shape->image_type);
        return;
    }
    if (shape->num_samples)
        FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR, "zero the descriptor before filling it in",
                      "is given %u samples, which must be 0", shape->num_samples);
    if (shape->num_mip_levels && !has_mipmaps(context_of_call(call)))
        FATAL_MISTAKE(CL_INVALID_IMAGE_DESCRIPTOR, "zero the descriptor before filling it in",
                      "is given %u mipmap levels, which need cl_khr_mipmap_image",
                      shape->num_mip_levels);
    if (shape->buffer || shape->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        const bool was_sound = !call->verdict->finding;
        if (!check_handle(call, HANDLE_MEMORY, shape->buffer, "descriptor's buffer") && was_sound)
            call->verdict->code = CL_INVALID_IMAGE_DESCRIPTOR;
    }
    /* A plane of another image takes its size from that. */
    HELD struct memory *whole = object_find(&memory_class, shape->buffer);
    if (!request.is_standard || call->verdict->is_withheld ||
        (shape->buffer && (!whole || whole->facts.axes)))
        return;
    check_lengths(call, shape, region);
    const size_t size = check_pitches(call, &request, region);
    if (whole)
        check_shared(call, request.flags, whole, size);
    if (has_data)
        check_host(call, request.host, size ? size : 1,
                   request.flags & CL_MEM_USE_HOST_PTR && !(request.flags & CL_MEM_READ_ONLY));
}

RULE(CHECKS, clGetSupportedImageFormats, check_listed_type)
{
    if (!is_image_type(args->image_type))
        MISTAKE(CL_INVALID_VALUE, "pass CL_MEM_OBJECT_IMAGE2D or another of those",
                "is given the image type %#x", args->image_type);
}

RULE(EXPLAINS, clGetSupportedImageFormats, explain_listed_flags)
{
    if (call->status == CL_INVALID_VALUE)
        MISTAKE(call->status, "pass CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY or CL_MEM_READ_WRITE",
                "is given the flags %#llx, which the driver does not take",
                (unsigned long long)args->flags);
}

SHARED_RULE(EXPLAINS, starts_with(function->name, "clCreateImage"), explain_format)
{
    struct image_request request;
    if (!read_request(call, &request) || !lacks_format(&request))
        return;
    check_format(call, &request);
    if (!request.channels.name || !request.type.name)
        describe_unknown_format(call, request.format);
    else
        PAST_LIMIT(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                   "clGetSupportedImageFormats lists the device's; every device has CL_RGBA with "
                   "CL_UNORM_INT8 or CL_FLOAT",
                   "asks for %s with %s, which the device lacks for this type of image",
                   request.channels.name, request.type.name);
}
