/* clSetKernelArg, against the kernel's signature. */
#include "layer/api/rules.h"
#include "layer/plan/parameters.h"

/* An aligned word lies in one page, so it can be read even where less of it was passed. */
__attribute__((no_sanitize_address)) static void *word_at(const void *value)
{
    return (uintptr_t)value % sizeof(void *) ? NULL : *(void *const volatile *)value;
}

/* The host has a cl_ type for each scalar and vector type of a kernel's. */
static void hint_at_type(json_t *finding, const struct parameter *parameter, size_t given)
{
    SCOPED struct text words = text_new("%s", parameter->type);
    const char *sign = "";
    for (char *rest = words.bytes, *word; (word = split_off(&rest, " "));) {
        SCOPED struct text scalar = text_new("%.*s", (int)strcspn(word, "123468"), word);
        const char *lanes = word + scalar.length;
        sign = strcmp(word, "unsigned") == 0 ? "u" : sign;
        if (scalar.length && (!*lanes || word_in(lanes, "2 3 4 8 16")) &&
            word_in(scalar.bytes,
                    "char uchar short ushort int uint long ulong half float double")) {
            set_hint(finding, "on the host, the type for `%s` is cl_%s%s", parameter->name, sign,
                     word);
            return;
        }
    }
    if (given < parameter->size && parameter->size % sizeof(cl_float4) == 0 &&
        given % sizeof(cl_float4))
        set_hint(finding,
                 "the kernel's type fills a multiple of 16 bytes and the host's does not, as when "
                 "only the kernel's has a vector; one of 3 has the size and alignment of one of 4");
}

static void check_value(struct call *call, const struct parameter *parameter, const void *value,
                        size_t size)
{
    const size_t wanted = parameter->size;
    if (!wanted)
        return;
    HELD struct memory *memory = value && size && size <= sizeof(cl_mem) && wanted < sizeof(cl_mem)
                                     ? object_find(&memory_class, word_at(value))
                                     : NULL;
    if (memory)
        violation(call, "kernel-argument", 0,
                  "to give the kernel a buffer, declare the parameter as a `global` pointer",
                  "gives a memory object for `%s`, which takes a value", parameter->name);
    else if (!value)
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                 "pass the address of the value; NULL is for local memory",
                 "gives NULL for `%s`, which takes a value", parameter->name);
    else if (size != wanted)
        hint_at_type(violation(call, "kernel-argument", CL_INVALID_ARG_SIZE, "",
                               "gives %zu bytes for `%s`, which has %zu", size, parameter->name,
                               wanted),
                     parameter, size);
}

/* The type's name is known only where no typedef hides it. */
static void check_image(struct call *call, const struct parameter *parameter,
                        const struct memory *image)
{
    static const char *const names[] = {"image2d_t", "image3d_t",       "image2d_array_t",
                                        "image1d_t", "image1d_array_t", "image1d_buffer_t"};
    const char *type = parameter->type;
    const size_t given = image->facts.type - CL_MEM_OBJECT_IMAGE2D;
    json_t *finding = NULL;
    for (size_t i = 0; given < COUNT_OF(names) && i < COUNT_OF(names); i++)
        if (i != given && strstr(type, names[i]))
            finding = violation(call, "kernel-argument", CL_INVALID_MEM_OBJECT, "",
                                "gives an %s for `%s`, which takes an %s", names[given],
                                parameter->name, names[i]);
    const bool reads = strstr(type, "read_only"), writes = strstr(type, "write_only");
    if ((reads && image->facts.flags & CL_MEM_WRITE_ONLY) ||
        (writes && image->facts.flags & CL_MEM_READ_ONLY))
        finding = violation(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                            "the flags say what kernels may do; CL_MEM_READ_WRITE allows both",
                            "gives an image made with %s for `%s`, which is %s",
                            reads ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY", parameter->name,
                            reads ? "read_only" : "write_only");
    finding_add_note(finding, &image->object.made, "the image was made at");
}

static void check_object(struct call *call, const struct parameter *parameter, const void *value,
                         size_t size)
{
    const enum handle_type type =
        parameter->kind == PARAMETER_SAMPLER ? HANDLE_SAMPLER : HANDLE_MEMORY;
    const bool wants_image = parameter->kind == PARAMETER_IMAGE;
    void *handle = NULL;
    if (size != sizeof handle) {
        violation(call, "kernel-argument", CL_INVALID_ARG_SIZE,
                  "pass the size and the address of the handle, not those of the data",
                  "gives %zu bytes for `%s`, which takes a handle of %zu", size, parameter->name,
                  sizeof handle);
        return;
    }
    HELD struct object *direct = object_find(class_of_handle(type), value);
    if (value && is_mapped(value, sizeof handle))
        memcpy((void *)&handle, value, sizeof handle);
    HELD struct object *object = object_find(class_of_handle(type), handle);
    const bool is_image = object && type == HANDLE_MEMORY && ((struct memory *)object)->facts.axes;
    if (direct) {
        WITHHOLD(call, "invalid-handle", handle_types[type].invalid, "put `&` before it",
                 "is given the handle itself for `%s`, and needs the handle's address",
                 parameter->name);
    } else if (object && type == HANDLE_MEMORY && is_image != wants_image) {
        WITHHOLD(call, "kernel-argument", CL_INVALID_MEM_OBJECT, "",
                 "gives %s for `%s`, which takes %s", is_image ? "an image" : "a buffer",
                 parameter->name, is_image ? "a buffer" : "an image");
    } else if (!object && (handle || wants_image || type == HANDLE_SAMPLER)) {
        SCOPED struct text role =
            text_new("%s for `%s`", class_of_handle(type)->name, parameter->name);
        check_handle(call, type, handle, text_string(&role));
    } else {
        check_same_context(call, call_first_object(call), object);
        if (is_image)
            check_image(call, parameter, (struct memory *)object);
    }
}

static void check_fit(struct call *call, const struct clSetKernelArg_args *args)
{
    const struct parameter *parameter = parameter_of(args->objects.kernel, args->arg_index);
    const struct context *context = context_of_call(call);
    const void *value = args->arg_value;
    if (!parameter)
        return;
    if (parameter->kind == PARAMETER_VALUE)
        check_value(call, parameter, value, args->arg_size);
    else if (parameter->space != SPACE_LOCAL)
        check_object(call, parameter, value, args->arg_size);
    else if (value || (!args->arg_size && (!context || context->version < 310)))
        violation(call, "kernel-argument", value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE,
                  "pass the number of bytes that it needs, and NULL",
                  "gives %s for `%s`, which is in local memory", value ? "a value" : "a size of 0",
                  parameter->name);
}

static bool takes_no_pointer(struct kernel *kernel, size_t index)
{
    const struct parameter *parameter = parameter_of(kernel, index);
    return parameter && (parameter->kind != PARAMETER_POINTER || parameter->space == SPACE_LOCAL);
}

/* The size may suit the parameter, and not what it is read from. */
static void check_holder(struct call *call, const struct clSetKernelArg_args *args)
{
    const struct host_fault fault = host_fault_of(args->arg_value, args->arg_size);
    if (fault.kind == HOST_SHORT || fault.kind == HOST_PAST_FRAME)
        violation(call, "kernel-argument", 0, "",
                  "reads %zu bytes for argument %u, where only %zu are left in %s", args->arg_size,
                  args->arg_index, fault.size - fault.offset,
                  fault.kind == HOST_SHORT ? "the variable or the block" : "the function's frame");
    else
        check_variable(call, "kernel-argument", args->arg_value, args->arg_size);
}

/* A finding may rest on a wrong guess at the driver's macros, so the parameters are confirmed. */
static void check_bytes(struct call *call, const struct clSetKernelArg_args *args)
{
    const void *value = args->arg_value;
    if (value && !is_mapped(value, 1)) {
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                 "pass the address of a variable that holds the value",
                 "gives %p for argument %u, which is not an address", value, args->arg_index);
        return;
    }
    check_fit(call, args);
    if (call->verdict->finding && !confirm_parameters(args->objects.kernel)) {
        json_decref(call->verdict->finding);
        *call->verdict = (struct verdict){0};
        check_fit(call, args);
    }
    if (value && args->arg_size > sizeof(cl_long) && !is_mapped(value, args->arg_size))
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_SIZE, "",
                 "gives %zu bytes for argument %u, which run into unmapped memory", args->arg_size,
                 args->arg_index);
    if (value && !call->verdict->finding)
        check_holder(call, args);
}

/* Whether the kernel is known, and has such an argument. */
static bool check_index(struct call *call, const struct kernel *kernel, cl_uint index)
{
    if (kernel && index >= kernel->count)
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_INDEX,
                 index && index == kernel->count
                     ? "that is one past the last; arguments count from 0"
                     : "",
                 "sets argument %u of kernel `%s`, which has %u", index, text_string(&kernel->name),
                 kernel->count);
    return kernel && index < kernel->count;
}

void add_signature(json_t *finding, struct kernel *kernel)
{
    SCOPED struct text list = {0};
    if (!finding || !kernel)
        return;
    finding_set(finding, "kernel", "%s", text_string(&kernel->name));
    const struct parameter *parameter;
    for (size_t i = 0; (parameter = parameter_of(kernel, i)); i++)
        text_format(&list, "%s%s%s", i ? ", " : "", parameter->type, parameter->name);
    if (parameters_of(kernel))
        finding_add_note(finding, &kernel->object.parent->made,
                         "the kernel is %s(%s), from the program made at",
                         text_string(&kernel->name), text_string(&list));
}

RULE(CHECKS, clSetKernelArg, check_argument)
{
    if (check_index(call, args->objects.kernel, args->arg_index))
        check_bytes(call, args);
    add_signature(call->verdict->finding, args->objects.kernel);
}

RULE(CHECKS, clSetKernelArgSVMPointer, check_pointer_argument)
{
    struct kernel *kernel = args->objects.kernel;
    const cl_uint index = args->arg_index;
    const bool exists = check_index(call, kernel, index);
    HELD struct object *object = object_find(&memory_class, args->arg_value);
    if (exists && object)
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                 "a memory object goes to clSetKernelArg",
                 "gives a memory object for argument %u, in place of an SVM pointer", index);
    else if (exists && takes_no_pointer(kernel, index) &&
             (confirm_parameters(kernel) || takes_no_pointer(kernel, index)))
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_VALUE, "",
                 "gives an SVM pointer for `%s`, which is not a global or constant pointer",
                 parameter_of(kernel, index)->name);
    add_signature(call->verdict->finding, kernel);
}
