/* Follows the making, building, compiling and linking of programs from source, and keeps what each
 * was built from. A callback may launch before the call returns, so that is kept first. */
#include "base/files.h"
#include "layer/call/building.h"
#include "layer/objects/emulation.h"
#include "layer/twins/units.h"
#include "os/clock.h"
#include "os/module.h"
#include "os/preloaded/opened.h"
#include "protocol/rewriting.h"

/* Programs read in text mode, trim the end, or add a line that defeats a cache. None of that moves
 * a line of code. */
static bool holds(struct span file, struct span source)
{
    size_t i = 0, j = 0;
    while (file.length && isspace((unsigned char)file.bytes[file.length - 1]))
        file.length--;
    for (; i < file.length && j < source.length; i++, j++) {
        i += file.bytes[i] == '\r';
        j += source.bytes[j] == '\r';
        if (file.bytes[i] != source.bytes[j])
            return false;
    }
    return i && i >= file.length &&
           (j >= source.length || !memchr(source.bytes + j, '{', source.length - j));
}

static bool is_file_of(const char *path, struct span source)
{
    enum { LONGEST_ADDITION = 1024 };
    struct os_status status;
    SCOPED struct text file = {0};
    return os_path_status(path, &status) && status.size &&
           status.size + LONGEST_ADDITION >= source.length &&
           read_file(path, source.length + source.length / 4 + 16, &file) &&
           holds(without_byte_order_mark(span_of(&file)), without_byte_order_mark(source));
}

/* Appends the path, as the program wrote it, of a file that it has read and that holds `source`. */
static void find_source_file(struct span source, struct text *path)
{
    const int saved = errno;
    const struct opened *opened = os_find_symbol(OPENED_SYMBOL);
    const unsigned newest = opened ? opened->count : 0;
    /* Looking at a file opens it, which takes the place of the oldest. */
    for (unsigned age = 1; age <= newest && age <= OPENED_KEPT / 2 && !path->length; age++) {
        char name[OPENED_LONGEST + 1] = {0};
        memcpy(name, opened->paths[(newest - age) % OPENED_KEPT], OPENED_LONGEST);
        if (is_file_of(name, source))
            text_add(path, name);
    }
    errno = saved;
}

static void program_made(struct call *call, const struct clCreateProgramWithSource_args *args)
{
    HELD struct program *program = program_new(args->context);
    if (!program)
        return;
    /* Compilers read a NUL inside the text in different ways. One at its end is a common slip. */
    for (cl_uint i = 0; i < args->count && program->source.length <= SOURCE_LIMIT; i++) {
        const size_t given = args->lengths ? args->lengths[i] : 0;
        const size_t room = given && given <= SOURCE_LIMIT ? given : SOURCE_LIMIT + 1;
        text_add_bytes(&program->source, args->strings[i], length_within(args->strings[i], room));
    }
    program->has_source = true;
    find_source_file(span_of(&program->source), &program->file);
    object_publish(program, call->result);
}

/* After a call that was refused, drivers differ on whether an earlier build still stands. */
static void build(struct call *call)
{
    SCOPED_BUILDING building = building_of(call);
    struct program *program = building.program;
    SCOPED struct text options = {0}, headers = {0};
    add_emulation_options(building.options, &options);
    add_given_headers(call, &headers);
    EACH_IN (cl_device_id, device, building.devices)
        program_set_inputs(
            program, *device,
            inputs_from_source(program, *device, text_string(&options), span_of(&headers)));
    call_continue(call);
    if (program_is_buildable(program) && call->status != CL_SUCCESS &&
        call->status != CL_BUILD_PROGRAM_FAILURE && call->status != CL_COMPILE_PROGRAM_FAILURE)
        for (const struct build *at = program->builds; at; at = at->next)
            program_set_inputs(program, at->device,
                               refused_inputs("the last call to build its program failed"));
}

static struct build_inputs joined_inputs(const struct clLinkProgram_args *args, cl_device_id device)
{
    struct build_inputs joined = {.is_linked = true};
    text_add(&joined.link_options, args->options ? args->options : "");
    for (cl_uint i = 0; args->input_programs && i < args->num_input_programs; i++) {
        HELD struct program *program = object_find(&program_class, args->input_programs[i]);
        SCOPED_INPUTS part = program
                                 ? program_inputs(program, device)
                                 : refused_inputs("clsan did not see a part of its program made");
        if (part.refusal.length) {
            build_inputs_free(&joined);
            return refused_inputs(part.refusal.bytes);
        }
        text_add_bytes(&joined.units, part.units.bytes, part.units.length);
    }
    return joined;
}

/* The handle is first seen by the callback or by the caller, whichever comes first. */
struct linking {
    struct object object; /* its parent is the program */
    atomic_flag is_published;
    void (*notify)(cl_program, void *);
    void *data;
};

static const struct object_class linking_class = {.size = sizeof(struct linking)};

static void publish_once(struct linking *linking, cl_program handle)
{
    if (handle && !atomic_flag_test_and_set(&linking->is_published))
        object_publish(linking->object.parent, handle);
}

static void linked(cl_program handle, void *data)
{
    HELD struct linking *linking = data;
    publish_once(linking, handle);
    linking->notify(handle, linking->data);
}

static void link_programs(struct call *call, const struct clLinkProgram_args *given)
{
    struct clLinkProgram_args args = *given;
    HELD struct program *program = program_new(args.context);
    HELD struct linking *linking =
        program && program->object.parent ? object_new(&linking_class, program) : NULL;
    if (!linking) {
        call_continue(call);
        return;
    }
    program->hash = (uint64_t)os_nanoseconds();
    SCOPED struct text devices = devices_meant(args.context, args.num_devices, args.device_list);
    EACH_IN (cl_device_id, device, devices)
        program_set_inputs(program, *device, joined_inputs(given, *device));
    if (args.pfn_notify) {
        linking->notify = args.pfn_notify;
        linking->data = args.user_data;
        args.pfn_notify = linked;
        args.user_data = object_hold(linking);
    }
    call_continue_with(call, &args);
    publish_once(linking, call->result);
}

void observe_programs(void)
{
    ON_SUCCESS(clCreateProgramWithSource, program_made);
    hook_builds(PHASE_AROUND, build);
    AROUND(clLinkProgram, link_programs);
}
