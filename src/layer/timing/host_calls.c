/* Times the calls that do their work on the host: building, allocating and freeing. */
#include "base/json.h"
#include "layer/timing/timing.h"

#include <xxhash.h>

typedef void notify_function(cl_program, void *);

/* `print` is 0 but for a build from source. */
static void note_call(enum activity_class class, const char *name, json_int_t start,
                      json_int_t length, size_t bytes, uint64_t print)
{
    struct stack stack = {0};
    json_t *facts;
    if (class != CLASS_RELEASE)
        stack_capture(&stack);
    const uint64_t place = XXH3_64bits((const void *)stack.frames, sizeof stack.frames);
    const json_int_t activity =
        activity_for(KEY_OF((uintptr_t)name, place, print), class, name, &facts);
    if (facts && print && !json_is_true(json_object_get(facts, "is_mixed")))
        json_object_set_new(facts, "program", json_textf("%llx", (unsigned long long)print));
    if (facts)
        session_send(facts);
    timing_done(activity, start, length, bytes);
}

uint64_t program_print(cl_program program)
{
    uint64_t print = 0;
    memo_get(KEY_OF((uintptr_t)program, CLASS_BUILD), &print, sizeof print);
    return print;
}

/* Gives 0 for a program with no source, whose print is like no other. */
static uint64_t take_print(cl_program handle, const char *options, cl_uint count,
                           const cl_device_id *devices)
{
    HELD struct program *program = object_find(&program_class, handle);
    struct text all = {0};
    if (program && program->has_source) {
        fields_add(&all, span_of(&program->source));
        fields_add_string(&all, options ? options : "");
        text_add_bytes(&all, (const void *)devices, devices ? count * sizeof(cl_device_id) : 0);
        if (!devices)
            QUERY_BYTES(&all, clGetContextInfo, program->context, CL_CONTEXT_DEVICES);
    }
    const uint64_t shared = all.length ? XXH3_64bits(all.bytes, all.length) : 0;
    const uint64_t print = shared ? shared : (uint64_t)timing_now();
    memo_put(KEY_OF((uintptr_t)handle, CLASS_BUILD), &print, sizeof print);
    text_free(&all);
    return shared;
}

/* The layer's own work on a program comes before the driver's, and is left out. */
static __typeof__(driver.clBuildProgram) driver_build;
static _Thread_local json_int_t build_start, build_end;

static cl_int build_below(cl_program program, cl_uint count, const cl_device_id *devices,
                          const char *options, notify_function *notify, void *data)
{
    const json_int_t start = timing_now();
    const cl_int status = driver_build(program, count, devices, options, notify, data);
    build_start = start;
    build_end = timing_now();
    return status;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, notify_function *notify, void *data)
{
    const cl_int status = untimed.clBuildProgram(program, count, devices, options, notify, data);
    if (status == CL_SUCCESS)
        note_call(CLASS_BUILD, "clBuildProgram", build_start, build_end - build_start, 0,
                  take_print(program, options, count, devices));
    return status;
}

#define TIMED(type, name, class, succeeded, bytes, print, parameters, ...) \
    static type time_##name parameters                                     \
    {                                                                      \
        const json_int_t start = timing_now();                             \
        type result = untimed.name(__VA_ARGS__);                           \
        const json_int_t length = timing_now() - start;                    \
        if (succeeded)                                                     \
            note_call(CLASS_##class, #name, start, length, bytes, print);  \
        return result;                                                     \
    }

#define SIZE_OF(memory) QUERY(size_t, clGetMemObjectInfo, memory, CL_MEM_SIZE)

TIMED(cl_int, clCompileProgram, BUILD, result == CL_SUCCESS, 0,
      header_count ? 0 : take_print(program, options, count, devices),
      (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
       cl_uint header_count, const cl_program *headers, const char **names, notify_function *notify,
       void *data),
      program, count, devices, options, header_count, headers, names, notify, data)
TIMED(cl_program, clLinkProgram, BUILD, result, 0, take_print(result, NULL, 0, NULL),
      (cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
       cl_uint input_count, const cl_program *inputs, notify_function *notify, void *data,
       cl_int *status),
      context, count, devices, options, input_count, inputs, notify, data, status)
TIMED(cl_mem, clCreateBuffer, ALLOCATION, result, size, 0,
      (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status), context,
      flags, size, host, status)
TIMED(cl_mem, clCreateBufferWithProperties, ALLOCATION, result, size, 0,
      (cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
       void *host, cl_int *status),
      context, properties, flags, size, host, status)
TIMED(cl_mem, clCreateImage, ALLOCATION, result, SIZE_OF(result), 0,
      (cl_context context, cl_mem_flags flags, const cl_image_format *format,
       const cl_image_desc *shape, void *host, cl_int *status),
      context, flags, format, shape, host, status)
TIMED(cl_mem, clCreateImage2D, ALLOCATION, result, SIZE_OF(result), 0,
      (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
       size_t height, size_t row, void *host, cl_int *status),
      context, flags, format, width, height, row, host, status)
TIMED(void *, clSVMAlloc, ALLOCATION, result, size, 0,
      (cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint align), context, flags,
      size, align)

/* Only the last release frees anything. */
static cl_int release_memory(cl_mem handle)
{
    struct memory *memory = object_find(&memory_class, handle);
    const bool is_last = memory && memory->object.references == 1 && !memory->facts.is_part;
    const size_t bytes = memory ? memory->facts.size : 0;
    object_drop(memory);
    const json_int_t start = timing_now();
    const cl_int status = untimed.clReleaseMemObject(handle);
    if (is_last)
        note_call(CLASS_RELEASE, "clReleaseMemObject", start, timing_now() - start, bytes, 0);
    return status;
}

static void free_svm(cl_context context, void *address)
{
    const json_int_t start = timing_now();
    untimed.clSVMFree(context, address);
    note_call(CLASS_RELEASE, "clSVMFree", start, timing_now() - start, 0, 0);
}

/* An event that is not yet read would keep the context from being destroyed. */
static cl_int release_context(cl_context handle)
{
    HELD struct object *context = object_find(NULL, handle);
    if (context && context->references == 1)
        send_times();
    return untimed.clReleaseContext(handle);
}

void hook_timed_host_calls(cl_icd_dispatch *table)
{
    driver_build = driver.clBuildProgram;
    driver.clBuildProgram = build_below;
    table->clBuildProgram = build;
    table->clCompileProgram = time_clCompileProgram;
    table->clLinkProgram = time_clLinkProgram;
    table->clCreateBuffer = time_clCreateBuffer;
    table->clCreateBufferWithProperties = time_clCreateBufferWithProperties;
    table->clCreateImage = time_clCreateImage;
    table->clCreateImage2D = time_clCreateImage2D;
    table->clSVMAlloc = time_clSVMAlloc;
    table->clReleaseMemObject = release_memory;
    table->clSVMFree = free_svm;
    table->clReleaseContext = release_context;
}
