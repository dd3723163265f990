#include "capture/types.h"

#include <CL/cl.h>

json_int_t scalar_bytes(const char *type)
{
    return word_in(type, "i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64")
               ? strtol(type + 1, NULL, 10) / 8
               : 0;
}

static const struct channel {
    const char *scalar;
    cl_channel_type type;
    bool is_packed;
} channels[] = {{"i8", CL_SNORM_INT8, false},       {"i16", CL_SNORM_INT16, false},
                {"u8", CL_UNORM_INT8, false},       {"u16", CL_UNORM_INT16, false},
                {"u16", CL_UNORM_SHORT_565, true},  {"u16", CL_UNORM_SHORT_555, true},
                {"u32", CL_UNORM_INT_101010, true}, {"u32", CL_UNORM_INT_101010_2, true},
                {"i8", CL_SIGNED_INT8, false},      {"i16", CL_SIGNED_INT16, false},
                {"i32", CL_SIGNED_INT32, false},    {"u8", CL_UNSIGNED_INT8, false},
                {"u16", CL_UNSIGNED_INT16, false},  {"u32", CL_UNSIGNED_INT32, false},
                {"f16", CL_HALF_FLOAT, false},      {"f32", CL_FLOAT, false}};

static const struct channel *channel_of(const json_t *image)
{
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        if (channels[i].type == integer_at(image, "channel"))
            return &channels[i];
    return NULL;
}

static json_int_t channel_count(json_int_t order)
{
    static const json_int_t counts[][2] = {
        {CL_R, 1},    {CL_A, 1},     {CL_INTENSITY, 1}, {CL_LUMINANCE, 1}, {CL_DEPTH, 1},
        {CL_RG, 2},   {CL_RA, 2},    {CL_RGBA, 4},      {CL_BGRA, 4},      {CL_ARGB, 4},
        {CL_ABGR, 4}, {CL_sRGBA, 4}, {CL_sBGRA, 4}};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i][0] == order)
            return counts[i][1];
    return 0;
}

json_int_t image_pixel_bytes(const json_t *image)
{
    const struct channel *channel = channel_of(image);
    if (!channel)
        return 0;
    return scalar_bytes(channel->scalar) *
           (channel->is_packed ? 1 : channel_count(integer_at(image, "order")));
}

static json_t *layout_of_run(const char *scalar, json_int_t size)
{
    const json_int_t each = scalar_bytes(scalar);
    return json_pack("{sI s[{ss ss si sI}]}", "size", size, "fields", "name", "", "type", scalar,
                     "offset", 0, "count", each ? size / each : 0);
}

json_t *memory_layout(const json_t *capture, size_t memory)
{
    const json_t *image = json_object_get(item_at(capture, "memory", memory), "image"),
                 *user = NULL;
    EACH_AT (argument, capture, "arguments")
        if (!user && strcmp(string_at(argument, "kind"), "memory") == 0 &&
            (size_t)integer_at(argument, "memory") == memory)
            user = argument;
    const json_t *element = json_object_get(user, "element");
    json_t *layout;
    const char *type = string_at(user, "type");
    if (image_pixel_bytes(image)) {
        layout = layout_of_run(channel_of(image)->scalar, image_pixel_bytes(image));
        type = "pixel";
    } else if (element && integer_at(user, "offset") % integer_at(element, "size") == 0) {
        layout = json_deep_copy(element);
    } else {
        layout = layout_of_run("u8", 1);
        type = "byte";
    }
    json_object_set_new(layout, "type", json_string(type));
    json_object_set_new(layout, "name",
                        *string_at(user, "name") ? json_string(string_at(user, "name"))
                                                 : json_sprintf("memory-%zu", memory));
    return layout;
}
