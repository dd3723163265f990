/* clSetKernelArg, against the kernel's signature. */
#include "layer/api/call.h"
#include "layer/api/signature.h"
#include "layer/objects/context.h"
#include "layer/objects/handles.h"

struct setting {
    const json_t *parameter;
    const char *name;
    size_t size;
    const void *value;
};

/* An aligned word lies in one page, so it can be read even where less of it was passed. */
__attribute__((no_sanitize_address)) static void *word_at(const void *value)
{
    return (uintptr_t)value % sizeof(void *) ? NULL : *(void *const volatile *)value;
}

static void check_value(struct call *call, const struct setting *set)
{
    const size_t wanted = (size_t)integer_at(set->parameter, "size");
    if (!wanted)
        return;
    HELD struct memory *memory =
        set->value && set->size && set->size <= sizeof(cl_mem) && wanted < sizeof(cl_mem)
            ? object_find(&memory_class, word_at(set->value))
            : NULL;
    if (memory)
        object_to(call, "kernel-argument", 0,
                  "to give the kernel a buffer, declare the parameter as a `global` pointer",
                  "gives a memory object for `%s`, which takes a value", set->name);
    else if (!set->value)
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                 "pass the address of the value; NULL is for local memory",
                 "gives NULL for `%s`, which takes a value", set->name);
    else if (set->size != wanted)
        object_to(call, "kernel-argument", CL_INVALID_ARG_SIZE,
                  wanted <= sizeof(cl_long)
                      ? "give the host's variable the cl_ type of the parameter"
                      : "use the cl_ types on the host; a vector is aligned to its size, and one "
                        "of 3 has the size of one of 4",
                  "gives %zu bytes for `%s`, which has %zu", set->size, set->name, wanted);
}

/* The type's name is known only where no typedef hides it. */
static void check_image(struct call *call, const struct setting *set, const struct memory *image)
{
    static const char *const names[] = {"image2d_t", "image3d_t",       "image2d_array_t",
                                        "image1d_t", "image1d_array_t", "image1d_buffer_t"};
    const char *type = string_at(set->parameter, "type");
    const size_t given = image->facts.type - CL_MEM_OBJECT_IMAGE2D;
    json_t *finding = NULL;
    for (size_t i = 0; given < COUNT_OF(names) && i < COUNT_OF(names); i++)
        if (i != given && strstr(type, names[i]))
            finding = object_to(call, "kernel-argument", CL_INVALID_MEM_OBJECT,
                                "make the image with the parameter's type",
                                "gives an %s for `%s`, which takes an %s", names[given], set->name,
                                names[i]);
    const bool reads = strstr(type, "read_only"), writes = strstr(type, "write_only");
    if ((reads && image->facts.flags & CL_MEM_WRITE_ONLY) ||
        (writes && image->facts.flags & CL_MEM_READ_ONLY))
        finding = object_to(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                            "the flags say what kernels may do; CL_MEM_READ_WRITE allows both",
                            "gives an image made with %s for `%s`, which is %s",
                            reads ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY", set->name,
                            reads ? "read_only" : "write_only");
    finding_add_note(finding, &image->object.made, "the image was made at");
}

static void check_object(struct call *call, const struct setting *set, char letter)
{
    const bool wants_image = strcmp(string_at(set->parameter, "kind"), "image") == 0;
    void *handle = NULL;
    if (set->size != sizeof handle) {
        object_to(call, "kernel-argument", CL_INVALID_ARG_SIZE,
                  "pass the size and the address of the handle, not those of the data",
                  "gives %zu bytes for `%s`, which takes a handle of %zu", set->size, set->name,
                  sizeof handle);
        return;
    }
    HELD struct object *direct = object_find(class_of_letter(letter), set->value);
    if (set->value && is_mapped(set->value, sizeof handle))
        memcpy((void *)&handle, set->value, sizeof handle);
    HELD struct object *object = object_find(class_of_letter(letter), handle);
    const bool is_image = object && letter == 'M' && ((struct memory *)object)->facts.axes;
    struct text role = {0};
    if (direct) {
        WITHHOLD(call, "invalid-handle", letter == 'M' ? CL_INVALID_MEM_OBJECT : CL_INVALID_SAMPLER,
                 "put `&` before it",
                 "is given the handle itself for `%s`, and needs the handle's address", set->name);
    } else if (object && letter == 'M' && is_image != wants_image) {
        WITHHOLD(call, "kernel-argument", CL_INVALID_MEM_OBJECT,
                 "an image and a buffer cannot stand for each other",
                 "gives %s for `%s`, which takes %s", is_image ? "an image" : "a buffer", set->name,
                 is_image ? "a buffer" : "an image");
    } else if (!object && (handle || wants_image || letter == 'S')) {
        text_format(&role, "%s for `%s`", class_of_letter(letter)->name, set->name);
        refuse_handle(call, letter, handle, text_string(&role));
    } else {
        refuse_strangers(call, call->objects[0], object);
        if (is_image)
            check_image(call, set, (struct memory *)object);
    }
    text_free(&role);
}

static unsigned version_of(const struct kernel *kernel)
{
    const struct context *context = (const struct context *)context_of(&kernel->object);
    return context ? context->version : 0;
}

static void check_setting(struct call *call, struct kernel *kernel)
{
    const json_t *parameter = json_array_get(parameters_of_json(kernel), call->arguments[1].number);
    const struct setting set = {parameter, string_at(parameter, "name"), call->arguments[2].number,
                                call->arguments[3].pointer};
    const char *kind = string_at(parameter, "kind");
    if (!parameter)
        return;
    if (strcmp(kind, "value") == 0)
        check_value(call, &set);
    else if (strcmp(string_at(parameter, "space"), "local") != 0)
        check_object(call, &set, strcmp(kind, "sampler") == 0 ? 'S' : 'M');
    else if (set.value || (!set.size && version_of(kernel) < 310))
        object_to(call, "kernel-argument", set.value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE,
                  "pass the number of bytes that it needs, and NULL",
                  "gives %s for `%s`, which is in local memory",
                  set.value ? "a value" : "a size of 0", set.name);
}

static bool takes_no_pointer(struct kernel *kernel, size_t index)
{
    const json_t *parameter = json_array_get(parameters_of_json(kernel), index);
    return parameter && (strcmp(string_at(parameter, "kind"), "pointer") != 0 ||
                         strcmp(string_at(parameter, "space"), "local") == 0);
}

static void check_pointer(struct call *call, struct kernel *kernel)
{
    HELD struct object *object = object_find(&memory_class, POINTER(2));
    if (object)
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                 "a memory object goes to clSetKernelArg",
                 "gives a memory object for argument %zu, in place of an SVM pointer", NUMBER(1));
    else if (takes_no_pointer(kernel, NUMBER(1)) &&
             (confirm_parameters_json(kernel) || takes_no_pointer(kernel, NUMBER(1))))
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                 "use clSetKernelArg, or check the index",
                 "gives an SVM pointer for `%s`, which is not a global or constant pointer",
                 string_at(json_array_get(parameters_of_json(kernel), NUMBER(1)), "name"));
}

void check_argument(struct call *call)
{
    struct kernel *kernel = call->objects[0];
    if (!kernel ||
        (call->function != ID_clSetKernelArg && call->function != ID_clSetKernelArgSVMPointer))
        return;
    if (call->arguments[1].number >= kernel->count) {
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_INDEX,
                 "arguments count from 0; check that this is the kernel, and the version of its "
                 "source, that is meant",
                 "sets argument %zu of kernel `%s`, which has %u", call->arguments[1].number,
                 text_string(&kernel->name), kernel->count);
    } else if (call->function == ID_clSetKernelArgSVMPointer) {
        check_pointer(call, kernel);
    } else if (POINTER(3) && !is_mapped(POINTER(3), 1)) {
        WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_VALUE,
                 "pass the address of a variable that holds the value",
                 "gives %p for argument %zu, which is not an address", POINTER(3), NUMBER(1));
    } else {
        check_setting(call, kernel);
        if (call->finding && !confirm_parameters_json(kernel)) {
            json_decref(call->finding);
            call->finding = NULL;
            call->is_withheld = false;
            call->code = 0;
            check_setting(call, kernel);
        }
        if (POINTER(3) && NUMBER(2) > sizeof(cl_long) && !is_mapped(POINTER(3), NUMBER(2)))
            WITHHOLD(call, "kernel-argument", CL_INVALID_ARG_SIZE, "pass the size of the value",
                     "gives %zu bytes for argument %zu, which run into unmapped memory", NUMBER(2),
                     NUMBER(1));
    }
    if (call->finding)
        add_signature(call->finding, kernel);
}
