/* Making programs and kernels. What a compiler says is in builds.c. */
#include "layer/api/rules.h"

/* A file that is read into a block of its own size has no NUL. */
static void check_string(struct call *call, const char *string)
{
    check_host(call, string, 1, false);
    const struct block block =
        host_blocks && !call->verdict->finding ? host_blocks->around(string, 1) : (struct block){0};
    const size_t room = block.start ? (size_t)(block.start + block.size - string) : 0;
    if (room && !memchr(string, '\0', room) && host_fault_of(string, room + 1).kind == HOST_SHORT)
        violation(call, "host-memory", 0,
                  "allocate one more byte and end the text with '\\0', or pass its length",
                  "is given a text with no NUL in the %zu bytes that were allocated for it", room);
}

/* Texts or binaries, and their lengths. A text with none ends in a NUL. */
static void check_pieces(struct call *call, size_t count, const char *const *pieces,
                         const size_t *lengths, const char *what)
{
    if (!check_array(call, (const void *)pieces, count, sizeof *pieces, what) ||
        !check_array(call, lengths, lengths ? count : 0, sizeof *lengths, "lengths"))
        return;
    for (size_t i = 0; pieces && i < count && !call->verdict->is_withheld; i++) {
        if (!pieces[i])
            FATAL_MISTAKE(CL_INVALID_VALUE, "", "is given NULL as entry %zu of its %s", i, what);
        else if (lengths && lengths[i])
            check_host(call, pieces[i], lengths[i], false);
        else if (call->function->id == CALL_clCreateProgramWithBinary)
            MISTAKE(CL_INVALID_VALUE, "", "is given a length of 0 for binary %zu", i);
        else
            check_string(call, pieces[i]);
    }
}

/* Intel's driver takes any name, and crashes when the program is released. */
RULE(CHECKS, clCreateProgramWithBuiltInKernels, check_built_in)
{
    const char *wanted = args->kernel_names;
    SCOPED struct text names = {0};
    for (size_t i = 0; i < args->num_devices; i++)
        add_device_text(&names, args->device_list[i], CL_DEVICE_BUILT_IN_KERNELS);
    for (size_t length; (length = strcspn(wanted += strspn(wanted, "; "), "; ")); wanted += length)
        if (!span_find(span_of(&names), (struct span){wanted, length}))
            WITHHOLD(call, "device-limit", CL_INVALID_VALUE, "see CL_DEVICE_BUILT_IN_KERNELS",
                     "asks for `%.*s`, which the device does not have", (int)length, wanted);
    if (!names.length)
        WITHHOLD(call, "device-limit", CL_INVALID_VALUE, "see CL_DEVICE_BUILT_IN_KERNELS",
                 "needs a device that has built-in kernels");
}

RULE(CHECKS, clCreateProgramWithSource, check_source)
{
    if (!args->count)
        MISTAKE(CL_INVALID_VALUE, "pass the number of texts, which is usually 1",
                "is given a count of 0");
    check_pieces(call, args->count, args->strings, args->lengths, "texts");
}

RULE(CHECKS, clCreateProgramWithBinary, check_binaries)
{
    check_pieces(call, args->num_devices, (const char *const *)args->binaries, args->lengths,
                 "binaries");
}

RULE(CHECKS, clCreateProgramWithIL, check_module)
{
    if (!args->length)
        MISTAKE(CL_INVALID_VALUE, "pass the module's size in bytes", "is given a length of 0");
    check_host(call, args->il, args->length, false);
}

RULE(CHECKS, clSetProgramSpecializationConstant, check_constant)
{
    check_host(call, args->spec_value, args->spec_size, false);
}

RULE(CHECKS, clCompileProgram, check_headers)
{
    if (args->header_include_names && !args->num_input_headers)
        MISTAKE(CL_INVALID_VALUE, "an empty list must be NULL", "is given names for 0 headers");
    check_pieces(call, args->num_input_headers, args->header_include_names, NULL,
                 "names of headers");
}

SHARED_RULE(CHECKS, IS_BUILD, check_rebuild)
{
    const struct object *program = call_first_object(call);
    const unsigned kernels = program ? program->dependents : 0;
    if (kernels)
        MISTAKE(CL_INVALID_OPERATION,
                "release its kernels first, or make a new program from the source",
                "is given a program that still has %u kernel object%s", kernels, plural(kernels));
}

/* PoCL clears all of the room. */
RULE(CHECKS, clCreateKernelsInProgram, check_kernel_room)
{
    if (args->kernels)
        check_host(call, args->kernels, args->num_kernels * sizeof(cl_kernel), true);
}

/* PyOpenCL looks for a kernel under the name of any attribute that a program object lacks. */
RULE(EXPLAINS, clCreateKernel, explain_name)
{
    SCOPED struct text names = {0};
    if (call->status != CL_INVALID_KERNEL_NAME)
        return;
    call->verdict->is_harmless |= *args->kernel_name == '_';
    QUERY_BYTES(&names, clGetProgramInfo, args->program, CL_PROGRAM_KERNEL_NAMES);
    finding_set(MISTAKE(call->status, "", "asks for kernel `%s`, which the program does not have",
                        args->kernel_name),
                "hint", "its kernels are: %s", *text_string(&names) ? names.bytes : "none");
}

RULE(EXPLAINS, clCreateKernelsInProgram, explain_kernel_room)
{
    cl_uint count = 0;
    if (driver.clCreateKernelsInProgram(args->program, 0, NULL, &count) == CL_SUCCESS &&
        count > args->num_kernels)
        MISTAKE(call->status, "ask how many there are first, with NULL",
                "has room for %u of the program's %u kernels", args->num_kernels, count);
}

RULE(EXPLAINS, clCompileProgram, explain_no_source)
{
    const struct program *program = args->objects.program;
    if (call->status == CL_INVALID_OPERATION && program && !program->has_source)
        MISTAKE(call->status, "a binary goes to clBuildProgram or clLinkProgram",
                "is given a program that has no source");
}

SHARED_RULE(EXPLAINS, IS(clLinkProgram), explain_uncompiled)
{
    if (call->status == CL_INVALID_OPERATION)
        MISTAKE(call->status,
                "give each to clCompileProgram, not clBuildProgram, for the same devices",
                "is given a program that is not compiled and ready");
}

RULE(EXPLAINS, clCreateProgramWithIL, explain_module)
{
    if (call->status == CL_INVALID_VALUE)
        MISTAKE(call->status,
                "see CL_DEVICE_IL_VERSION; source text goes to clCreateProgramWithSource",
                "is given %zu bytes that are no module of a language that the driver takes",
                args->length);
}

RULE(EXPLAINS, clSetProgramSpecializationConstant, explain_constant)
{
    if (call->status == CL_INVALID_PROGRAM && args->objects.program)
        MISTAKE(call->status, "only a SPIR-V module has such constants",
                "is given a program that clCreateProgramWithIL did not make");
}
