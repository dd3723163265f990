/* Making programs and kernels. What a compiler says is in builds.c. */
#include "layer/api/shared.h"
#include "layer/objects/devices.h"

/* A file that is read into a block of its own size has no NUL. */
static void check_string(struct call *call, const char *string)
{
    check_host(call, string, 1, false, CL_INVALID_VALUE);
    const struct block block =
        host_blocks && !call->finding ? host_blocks->around(string, 1) : (struct block){0};
    const size_t room = block.start ? (size_t)(block.start + block.size - string) : 0;
    if (room && !memchr(string, '\0', room) && host_fault_of(string, room + 1).kind == HOST_SHORT)
        object_to(call, "host-memory", 0,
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
    for (size_t i = 0; i < count && !call->is_withheld; i++) {
        if (!pieces[i])
            FATAL_MISTAKE(CL_INVALID_VALUE, "check that its file was read",
                          "is given NULL as entry %zu of its %s", i, what);
        else if (lengths && lengths[i])
            check_host(call, pieces[i], lengths[i], false, CL_INVALID_VALUE);
        else if (call->function == ID_clCreateProgramWithBinary)
            MISTAKE(CL_INVALID_VALUE, "a binary needs its length",
                    "is given a length of 0 for binary %zu", i);
        else
            check_string(call, pieces[i]);
    }
}

static void check_rebuild(struct call *call)
{
    const struct object *program = call->objects[0];
    const unsigned kernels = program ? program->dependents : 0;
    if (kernels)
        MISTAKE(CL_INVALID_OPERATION,
                "release its kernels first, or make a new program from the source",
                "is given a program that still has %u kernel object%s", kernels, plural(kernels));
}

/* Intel's driver takes any name, and crashes when the program is released. */
static void check_built_in(struct call *call, const cl_device_id *devices, size_t count,
                           const char *wanted)
{
    struct text names = {0};
    for (size_t i = 0; i < count; i++)
        add_device_text(&names, devices[i], CL_DEVICE_BUILT_IN_KERNELS);
    for (size_t length; (length = strcspn(wanted += strspn(wanted, "; "), "; ")); wanted += length)
        if (!memmem(text_string(&names), names.length, wanted, length))
            WITHHOLD(call, "device-limit", CL_INVALID_VALUE, "see CL_DEVICE_BUILT_IN_KERNELS",
                     "asks for `%.*s`, which the device does not have", (int)length, wanted);
    if (!names.length)
        WITHHOLD(call, "device-limit", CL_INVALID_VALUE, "see CL_DEVICE_BUILT_IN_KERNELS",
                 "needs a device that has built-in kernels");
    text_free(&names);
}

void check_program_call(struct call *call)
{
    switch (call->function) {
    case ID_clCreateProgramWithBuiltInKernels:
        check_built_in(call, POINTER(2), NUMBER(1), POINTER(3));
        break;
    case ID_clCreateProgramWithSource:
        if (!NUMBER(1))
            MISTAKE(CL_INVALID_VALUE, "pass the number of texts, which is usually 1",
                    "is given a count of 0");
        check_pieces(call, NUMBER(1), POINTER(2), POINTER(3), "texts");
        break;
    case ID_clCreateProgramWithBinary:
        check_pieces(call, NUMBER(1), POINTER(4), POINTER(3), "binaries");
        break;
    case ID_clCreateProgramWithIL:
        if (!NUMBER(2))
            MISTAKE(CL_INVALID_VALUE, "pass the module's size in bytes", "is given a length of 0");
        check_host(call, POINTER(1), NUMBER(2), false, CL_INVALID_VALUE);
        break;
    case ID_clSetProgramSpecializationConstant:
        check_host(call, POINTER(3), NUMBER(2), false, CL_INVALID_VALUE);
        break;
    case ID_clCompileProgram:
        if (POINTER(6) && !NUMBER(4))
            MISTAKE(CL_INVALID_VALUE, "an empty list must be NULL", "is given names for 0 headers");
        check_pieces(call, NUMBER(4), POINTER(6), NULL, "names of headers");
        check_rebuild(call);
        break;
    case ID_clCreateKernelsInProgram:
        /* PoCL clears all of the room. */
        check_host(call, POINTER(2), POINTER(2) ? NUMBER(1) * sizeof(cl_kernel) : 0, true,
                   CL_INVALID_VALUE);
        break;
    case ID_clBuildProgram:
        check_rebuild(call);
        break;
    default:
        break;
    }
}

static void explain_unbuilt(struct call *call, const struct object *program)
{
    struct text devices = {0};
    bool has_failed = false;
    QUERY_BYTES(&devices, clGetProgramInfo, program->handle, CL_PROGRAM_DEVICES);
    EACH_IN (cl_device_id, device, devices)
        has_failed |= QUERY(cl_build_status, clGetProgramBuildInfo, program->handle, *device,
                            CL_PROGRAM_BUILD_STATUS) == CL_BUILD_ERROR;
    text_free(&devices);
    json_t *finding = MISTAKE(call->status,
                              has_failed ? "test the status of clBuildProgram"
                                         : "call clBuildProgram first, even for a binary",
                              "is given a program %s",
                              has_failed ? "whose build failed" : "that has not been built");
    finding_add_note(finding, &program->made, "the program was made at");
}

void explain_program_call(struct call *call)
{
    const struct program *program = *call->letters == 'R' ? call->objects[0] : NULL;
    const bool builds = call->function == ID_clBuildProgram ||
                        call->function == ID_clCompileProgram || call->function == ID_clLinkProgram;
    cl_uint count = 0;
    if (program && call->status == CL_INVALID_PROGRAM_EXECUTABLE)
        explain_unbuilt(call, &program->object);
    else if (call->function == ID_clCreateKernelsInProgram &&
             driver.clCreateKernelsInProgram(POINTER(0), 0, NULL, &count) == CL_SUCCESS &&
             count > NUMBER(1))
        MISTAKE(call->status, "ask how many there are first, with NULL",
                "has room for %zu of the program's %u kernels", NUMBER(1), count);
    else if (builds && POINTER(3) &&
             (call->status == CL_INVALID_BUILD_OPTIONS ||
              call->status == CL_INVALID_COMPILER_OPTIONS ||
              call->status == CL_INVALID_LINKER_OPTIONS))
        MISTAKE(call->status, "vendors' options work only on their own drivers",
                "is given options that the driver does not take: %s", (const char *)POINTER(3));
    else if (call->status == CL_INVALID_OPERATION && call->function == ID_clCompileProgram &&
             program && !program->has_source)
        MISTAKE(call->status, "a binary goes to clBuildProgram or clLinkProgram",
                "is given a program that has no source");
    else if (call->status == CL_INVALID_OPERATION && call->function == ID_clLinkProgram)
        MISTAKE(call->status,
                "give each to clCompileProgram, not clBuildProgram, for the same devices",
                "is given a program that is not compiled and ready");
    else if (call->status == CL_INVALID_OPERATION && call->function == ID_clCreateProgramWithIL)
        PAST_LIMIT(call->status, "see CL_DEVICE_IL_VERSION",
                   "needs a device that takes an intermediate language");
    else if (call->status == CL_INVALID_VALUE && call->function == ID_clCreateProgramWithIL)
        MISTAKE(
            call->status, "see CL_DEVICE_IL_VERSION; source text goes to clCreateProgramWithSource",
            "is given %zu bytes that are no module of a language that the driver takes", NUMBER(2));
    else if (call->status == CL_INVALID_OPERATION &&
             call->function == ID_clSetProgramReleaseCallback)
        PAST_LIMIT(call->status, "it is deprecated, and optional from OpenCL 3.0 on",
                   "needs a device that has destructors of program-scope variables");
    else if (call->status == CL_INVALID_PROGRAM &&
             call->function == ID_clSetProgramSpecializationConstant && program)
        MISTAKE(call->status, "only a SPIR-V module has such constants",
                "is given a program that clCreateProgramWithIL did not make");
    else if (call->status == CL_COMPILER_NOT_AVAILABLE || call->status == CL_LINKER_NOT_AVAILABLE)
        PAST_LIMIT(call->status, "give it a binary",
                   "needs a compiler or a linker, which the device lacks");
}
