#include "layer/record/call_text.h"

#include "finding/codes.h"
#include "layer/call/sizes.h"
#include "layer/objects/blocks.h"
#include "layer/plan/parameters.h"
#include "layer/record/constants.h"

enum { MOST_ITEMS = 16, LONGEST_STRING = 2000, MOST_BYTES = 32 };

#define HAS_TYPE(name) (strcmp(parameter->type, name) == 0)

static void add_address(struct text *out, const void *address)
{
    text_format(out, address ? "%p" : "NULL", address);
}

static void add_handle(struct text *out, const void *handle)
{
    HELD struct kernel *kernel = object_find(&kernel_class, handle);
    add_address(out, handle);
    if (kernel)
        text_format(out, " (%s)", text_string(&kernel->name));
}

static void add_enumerant(struct text *out, cl_ulong value)
{
    const struct enumerant *known = enumerants;
    while (known->name && known->value != value)
        known++;
    if (known->name)
        text_add(out, known->name);
    else
        text_format(out, "%#llx", (unsigned long long)value);
}

/* False if that is no type of flags. */
static bool add_flags(struct text *out, const char *type, cl_ulong bits)
{
    const size_t start = out->length;
    bool is_known = false;
    for (const struct flag_name *flag = flag_names; flag->name; flag++) {
        if (strcmp(flag->type, type) != 0)
            continue;
        is_known = true;
        if (bits >> flag->bit & 1)
            text_format(out, "%s%s", out->length > start ? "|" : "", flag->name);
        bits &= ~((cl_ulong)1 << flag->bit);
    }
    if (is_known && (bits || out->length == start))
        text_format(out, "%s%#llx", out->length > start ? "|" : "", (unsigned long long)bits);
    return is_known;
}

static void add_number(struct text *out, const struct call_parameter *parameter, cl_ulong value)
{
    static const char *const states[] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED"};
    if (HAS_TYPE("cl_bool") && value <= CL_TRUE)
        text_add(out, value ? "CL_TRUE" : "CL_FALSE");
    else if (HAS_TYPE("cl_device_type") && value == CL_DEVICE_TYPE_ALL)
        text_add(out, "CL_DEVICE_TYPE_ALL");
    else if (word_in(parameter->name, "execution_status command_exec_callback_type") &&
             value < COUNT_OF(states))
        text_add(out, states[value]);
    else if (word_in(parameter->type, "cl_int cl_GLint"))
        text_format(out, "%d", (cl_int)value);
    else if (parameter->role != ROLE_QUERY &&
             word_in(parameter->type, "size_t cl_uint cl_bool cl_GLuint"))
        text_format(out, "%llu", (unsigned long long)value);
    else if (!add_flags(out, parameter->type, value))
        add_enumerant(out, value);
}

/* The functions that give false have added nothing, since the memory cannot be read. */
static bool add_string(struct text *out, const char *string)
{
    char byte;
    if (!copy_if_mapped(&byte, string, 1))
        return false;
    text_add(out, "\"");
    for (size_t length = 1; byte; length++) {
        text_format(out, byte == '\n' ? "\\n" : strchr("\"\\", byte) ? "\\%c" : "%c", byte);
        if (length == LONGEST_STRING || !copy_if_mapped(&byte, string + length, 1))
            break;
    }
    text_add(out, byte ? "\"..." : "\"");
    return true;
}

static bool add_handles(struct text *out, const void *list, size_t count)
{
    void *handles[MOST_ITEMS];
    const size_t shown = count < MOST_ITEMS ? count : MOST_ITEMS;
    if (!count || !copy_if_mapped((void *)handles, list, shown * sizeof *handles))
        return false;
    for (size_t i = 0; i < shown; i++) {
        text_add(out, i ? ", " : "{");
        add_handle(out, handles[i]);
    }
    text_add(out, shown < count ? ", ...}" : "}");
    return true;
}

/* A name and its value in turn, up to a 0. */
static bool add_properties(struct text *out, const cl_properties *list)
{
    cl_properties name, value;
    if (!copy_if_mapped(&name, list, sizeof name))
        return false;
    text_add(out, "{");
    for (size_t i = 1; name && i < MOST_ITEMS; i += 2) {
        if (!copy_if_mapped(&value, list + i, sizeof value))
            break;
        add_enumerant(out, name);
        text_add(out, ", ");
        if (name == CL_QUEUE_PROPERTIES)
            add_flags(out, "cl_command_queue_properties", value);
        else if (name == CL_SAMPLER_ADDRESSING_MODE || name == CL_SAMPLER_FILTER_MODE)
            add_enumerant(out, value);
        else
            text_format(out, value > UINT32_MAX ? "%#llx" : "%llu", (unsigned long long)value);
        text_add(out, ", ");
        if (!copy_if_mapped(&name, list + i + 1, sizeof name))
            break;
    }
    text_add(out, name ? "...}" : "0}");
    return true;
}

static bool add_format(struct text *out, const void *given)
{
    cl_image_format format;
    if (!copy_if_mapped(&format, given, sizeof format))
        return false;
    text_add(out, "{");
    add_enumerant(out, format.image_channel_order);
    text_add(out, ", ");
    add_enumerant(out, format.image_channel_data_type);
    text_add(out, "}");
    return true;
}

static bool add_descriptor(struct text *out, const void *given)
{
    cl_image_desc shape;
    if (!copy_if_mapped(&shape, given, sizeof shape))
        return false;
    text_add(out, "{");
    add_enumerant(out, shape.image_type);
    text_format(out,
                ", width=%zu, height=%zu, depth=%zu, array_size=%zu, row_pitch=%zu, "
                "slice_pitch=%zu, buffer=",
                shape.image_width, shape.image_height, shape.image_depth, shape.image_array_size,
                shape.image_row_pitch, shape.image_slice_pitch);
    add_address(out, shape.buffer);
    text_add(out, "}");
    return true;
}

static bool add_region(struct text *out, const void *given)
{
    cl_buffer_region region;
    if (!copy_if_mapped(&region, given, sizeof region))
        return false;
    text_format(out, "{origin=%zu, size=%zu}", region.origin, region.size);
    return true;
}

static bool has_word(const char *type, const char *words)
{
    SCOPED struct text copy = text_new("%s", type);
    for (char *rest = copy.bytes, *word; (word = split_off(&rest, " "));)
        if (*word && word_in(word, words))
            return true;
    return false;
}

/* As the kernel will take it, if it is a handle or has a scalar type; and else byte by byte. */
static bool add_kernel_argument(struct text *out, const struct clSetKernelArg_args *args)
{
    union {
        unsigned char bytes[MOST_BYTES];
        cl_float single;
        cl_double wide;
        cl_ulong bits;
        void *handle;
    } value = {{0}};
    const size_t size = args->arg_size, shown = size < MOST_BYTES ? size : MOST_BYTES;
    if (!size || !copy_if_mapped(&value, args->arg_value, shown))
        return false;
    const struct parameter *parameter =
        args->objects.kernel ? parameter_of(args->objects.kernel, args->arg_index) : NULL;
    const char *type = parameter && parameter->size == size ? parameter->type : "";
    const cl_ulong sign = (cl_ulong)1 << (size * CHAR_BIT - 1) % 64;
    if (parameter && parameter->kind != PARAMETER_VALUE && size == sizeof value.handle) {
        text_add(out, "&");
        add_address(out, value.handle);
    } else if (word_in("float", type)) {
        text_format(out, "&%.9g", value.single);
    } else if (word_in("double", type)) {
        text_format(out, "&%.17g", value.wide);
    } else if (has_word(type, "unsigned uchar ushort uint ulong")) {
        text_format(out, "&%llu", (unsigned long long)value.bits);
    } else if (has_word(type, "char short int long")) {
        text_format(out, "&%lld", (long long)((value.bits ^ sign) - sign));
    } else {
        for (size_t i = 0; i < shown; i++)
            text_format(out, "%s%02x", i ? " " : "&<", value.bytes[i]);
        text_add(out, shown < size ? " ...>" : ">");
    }
    return true;
}

static bool add_pointee(struct text *out, const struct call *call,
                        const struct call_parameter *parameter)
{
    const void *pointer = call_pointer(call, parameter);
    size_t sizes[3];
    const size_t count = call_sizes(call, parameter, sizes);
    for (size_t i = 0; i < count; i++)
        text_format(out, "%s%zu%s", i ? ", " : "{", sizes[i], i + 1 == count ? "}" : "");
    if (count || !pointer)
        return count;
    if (parameter->role == ROLE_LIST || parameter->role == ROLE_WAIT_LIST)
        return add_handles(out, pointer, call_number(call, parameter - 1));
    if (HAS_TYPE("const char *"))
        return add_string(out, pointer);
    if (HAS_TYPE("const cl_image_format *"))
        return add_format(out, pointer);
    if (HAS_TYPE("const cl_image_desc *"))
        return add_descriptor(out, pointer);
    if (starts_with(parameter->type, "const ") && strstr(parameter->type, "_properties"))
        return add_properties(out, pointer);
    if (strcmp(parameter->name, "buffer_create_info") == 0)
        return add_region(out, pointer);
    return call->function->id == CALL_clSetKernelArg && add_kernel_argument(out, call->args);
}

static void add_argument_name(struct text *out, const struct call *call, size_t index)
{
    struct kernel *kernel = call_first_object(call);
    const struct parameter *parameter = kernel ? parameter_of(kernel, index) : NULL;
    if (parameter)
        text_format(out, " (%s)", parameter->name);
}

void add_call(struct text *out, const struct call *call)
{
    const struct function *function = call->function;
    text_format(out, "%s(", function->name);
    EACH_PARAMETER (parameter, function) {
        const enum role role = parameter->role;
        if (function->is_early && strcmp(parameter->name, "properties") == 0)
            continue;
        text_format(out, "%s%s=", parameter == function->parameters ? "" : ", ", parameter->name);
        if (role == ROLE_HANDLE)
            add_handle(out, call_pointer(call, parameter));
        else if (role == ROLE_VALUE || role == ROLE_BLOCKING || role == ROLE_QUERY)
            add_number(out, parameter, call_number(call, parameter));
        else if (!add_pointee(out, call, parameter))
            add_address(out, call_pointer(call, parameter));
        if (strcmp(parameter->name, "arg_index") == 0)
            add_argument_name(out, call, call_number(call, parameter));
    }
    text_add(out, ")");
}

static void add_output(struct text *out, const struct call *call,
                       const struct call_parameter *parameter)
{
    cl_event event;
    cl_uint count;
    size_t size;
    if (parameter->role < FIRST_POINTER_ROLE)
        return;
    const void *place = call_pointer(call, parameter);
    if (parameter->role == ROLE_EVENT && copy_if_mapped((void *)&event, place, sizeof(cl_event)))
        text_format(out, ", *%s=%p", parameter->name, (void *)event);
    else if (HAS_TYPE("cl_uint *") && copy_if_mapped(&count, place, sizeof count))
        text_format(out, ", *%s=%u", parameter->name, count);
    else if (HAS_TYPE("size_t *") && copy_if_mapped(&size, place, sizeof size))
        text_format(out, ", *%s=%zu", parameter->name, size);
}

void add_result(struct text *out, const struct call *call)
{
    const struct function *function = call->function;
    const bool has_status =
        function->returns == RETURNS_STATUS || parameter_with(function, ROLE_ERRCODE);
    if (function->returns == RETURNS_HANDLE || function->returns == RETURNS_POINTER) {
        text_add(out, " = ");
        add_address(out, call->result);
    }
    if (has_status)
        text_format(out, "%s%s", function->returns == RETURNS_STATUS ? " = " : ", ",
                    call->status ? code_numbered(call->status)->name : "CL_SUCCESS");
    if (has_status && call->status)
        text_format(out, " (%d)", call->status);
    EACH_PARAMETER (parameter, function)
        if (call->status == CL_SUCCESS)
            add_output(out, call, parameter);
}
