/* Making, building, compiling and linking programs. The driver gets each call as it was made; the
 * layer only keeps the recipe. A callback may launch before the call returns, so that comes first.
 */
#include "layer/emulate/dialect.h"
#include "layer/objects/program.h"
#include "layer/objects/source_file.h"
#include "layer/portability/review.h"
#include "layer/record/attempts.h"
#include "layer/twins/units.h"
#include "protocol/rewriting.h"

#include <stdlib.h>

typedef void notify_function(cl_program, void *);

static cl_program create_with_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    cl_program handle = create_in_dialect(context, count, strings, lengths, status);
    HELD struct program *program = handle ? program_new(context) : NULL;
    if (!program)
        return handle;
    /* Compilers read a NUL inside the text in different ways. One at its end is a common slip. */
    for (cl_uint i = 0; i < count && program->source.length <= SOURCE_LIMIT; i++)
        text_add_bytes(&program->source, strings[i],
                       strnlen(strings[i], lengths && lengths[i] && lengths[i] <= SOURCE_LIMIT
                                               ? lengths[i]
                                               : SOURCE_LIMIT + 1));
    program->has_source = true;
    find_source_file(span_of(&program->source), &program->file);
    object_publish(program, handle);
    return handle;
}

/* The devices that a call is for: those that it lists, or else the context's. */
static struct text devices_meant(cl_context context, cl_uint count, const cl_device_id *listed)
{
    struct text devices = {0};
    if (listed)
        text_add_bytes(&devices, (const void *)listed, count * sizeof(cl_device_id));
    else
        QUERY_BYTES(&devices, clGetContextInfo, context, CL_CONTEXT_DEVICES);
    return devices;
}

#define EACH_DEVICE(at, devices)                             \
    for (cl_device_id *at = (cl_device_id *)(devices).bytes; \
         at && (char *)at < (devices).bytes + (devices).length; at++)

/* A call to build or to compile a program's source. */
struct building {
    struct program *program;     /* held; NULL if the call builds no source */
    const char *given, *options; /* the program's, and those for the driver */
    struct text devices, own_options;
    struct attempt *attempt;
};

/* A program with kernels cannot be built again, and keeps the twins that they use. `headers` is
 * NULL for clBuildProgram. */
static struct building prepare(cl_program handle, cl_uint count, const cl_device_id *listed,
                               const char *options, const struct text *headers)
{
    HELD struct program *program = object_find(&program_class, handle);
    struct building building = {.given = options ? options : "", .options = options};
    if (!program || !program->has_source || program->object.dependents)
        return building;
    bool is_refused = false;
    building.program = object_hold(program);
    building.devices = devices_meant(program->context, count, listed);
    add_dialect_options(options, &building.own_options);
    EACH_DEVICE (device, building.devices) {
        struct text recipe = {0};
        recipe_from_source(program, *device, text_string(&building.own_options),
                           headers ? span_of(headers) : (struct span){"", 0}, &recipe);
        program_set_recipe(program, *device, span_of(&recipe));
        text_free(&recipe);
        is_refused = is_refused || refuses_build(program, *device, building.given);
        if (!building.attempt)
            building.attempt = attempt_build(program, *device, headers);
    }
    if (is_refused)
        text_add(&building.own_options, FAILING_OPTION);
    if (worn_profile())
        building.options = text_string(&building.own_options);
    return building;
}

/* After a call that was refused, drivers differ on whether an earlier build still stands. */
static cl_int conclude(struct building *building, cl_int status)
{
    HELD struct program *program = building->program;
    struct text recipe = {0};
    attempt_end(building->attempt);
    if (status == CL_SUCCESS && building->devices.length)
        doubt_build(program, *(cl_device_id *)building->devices.bytes, building->given);
    if (program && status != CL_SUCCESS && status != CL_BUILD_PROGRAM_FAILURE &&
        status != CL_COMPILE_PROGRAM_FAILURE && !program->object.dependents) {
        refusing_recipe(&recipe, "the last call to build its program failed");
        for (const struct build *at = program->builds; at; at = at->next)
            program_set_recipe(program, at->device, span_of(&recipe));
    }
    text_free(&recipe);
    text_free(&building->devices);
    text_free(&building->own_options);
    return status;
}

static cl_int build(cl_program handle, cl_uint count, const cl_device_id *devices,
                    const char *options, notify_function *notify, void *data)
{
    struct building building = prepare(handle, count, devices, options, NULL);
    return conclude(&building,
                    driver.clBuildProgram(handle, count, devices, building.options, notify, data));
}

static cl_int compile(cl_program handle, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **names, notify_function *notify, void *data)
{
    struct text list = {0};
    for (cl_uint i = 0; headers && names && i < header_count; i++) {
        HELD struct program *header = object_find(&program_class, headers[i]);
        if (header && names[i]) {
            fields_add_string(&list, names[i]);
            fields_add(&list, span_of(&header->source));
        }
    }
    struct building building = prepare(handle, count, devices, options, &list);
    text_free(&list);
    return conclude(&building, driver.clCompileProgram(handle, count, devices, building.options,
                                                       header_count, headers, names, notify, data));
}

static void join_recipes(cl_device_id device, const char *options, cl_uint count,
                         const cl_program *inputs, struct text *joined)
{
    struct text units = {0}, link = {0};
    for (cl_uint i = 0; inputs && i < count && !joined->length; i++) {
        HELD struct program *input = object_find(&program_class, inputs[i]);
        struct text recipe = {0};
        if (input)
            program_recipe(input, device, &recipe);
        else
            refusing_recipe(&recipe, "clsan did not see a part of its program made");
        const struct span refusal = field_at(span_of(&recipe), RECIPE_REFUSAL);
        const struct span more = field_at(span_of(&recipe), RECIPE_UNITS);
        if (refusal.length)
            refusing_recipe(joined, refusal.bytes);
        text_add_bytes(&units, more.bytes, more.length);
        text_free(&recipe);
    }
    if (!joined->length) {
        text_format(&link, "L%s", options ? options : "");
        fields_add_string(joined, "");
        fields_add(joined, span_of(&link));
        fields_add(joined, span_of(&units));
    }
    text_free(&units);
    text_free(&link);
}

/* The handle is first seen by the callback or by the caller, whichever comes first. */
struct linking {
    struct object object; /* its parent is the program */
    atomic_flag is_published;
    notify_function *notify;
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

static cl_program link(cl_context context, cl_uint count, const cl_device_id *listed,
                       const char *options, cl_uint input_count, const cl_program *inputs,
                       notify_function *notify, void *data, cl_int *status)
{
    HELD struct program *program = program_new(context);
    HELD struct linking *linking =
        program && program->object.parent ? object_new(&linking_class, program) : NULL;
    if (!linking)
        return driver.clLinkProgram(context, count, listed, options, input_count, inputs, notify,
                                    data, status);
    struct text devices = devices_meant(context, count, listed);
    EACH_DEVICE (device, devices) {
        struct text recipe = {0};
        join_recipes(*device, options, input_count, inputs, &recipe);
        program_set_recipe(program, *device, span_of(&recipe));
        text_free(&recipe);
    }
    text_free(&devices);
    linking->notify = notify;
    linking->data = data;
    cl_program handle =
        driver.clLinkProgram(context, count, listed, options, input_count, inputs,
                             notify ? linked : NULL, notify ? object_hold(linking) : data, status);
    publish_once(linking, handle);
    return handle;
}

COUNT_REFERENCES(program, cl_program, Program)

void hook_programs(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_with_source;
    table->clBuildProgram = build;
    table->clCompileProgram = compile;
    table->clLinkProgram = link;
    table->clRetainProgram = retain_program;
    table->clReleaseProgram = release_program;
}
