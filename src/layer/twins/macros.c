#include "layer/twins/macros.h"

#include "base/options.h"
#include "base/store.h"
#include "layer/objects/emulation.h"
#include "protocol/rewriting.h"

/* C99 promises 4095 bytes in a string and every OpenCL compiler takes 65535. */
enum { ANSWER_BYTES = 60000 };

/* Those that choose the dialect, and those that programs often test. Any other costs a twin that
 * refuses to build, and then a second probe. */
static const char usual_names[] =
    "__OPENCL_VERSION__ __OPENCL_C_VERSION__ CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2 "
    "CL_VERSION_2_0 CL_VERSION_3_0 CL_VERSION_3_1 __ENDIAN_LITTLE__ "
    "__IMAGE_SUPPORT__ __EMBEDDED_PROFILE__ "
    "__FAST_RELAXED_MATH__ __FINITE_MATH_ONLY__ FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF "
    "cl_khr_fp64 cl_amd_fp64 cl_khr_fp16 cl_khr_subgroups cles_khr_int64 __opencl_c_fp64 "
    "__opencl_c_int64 __opencl_c_images __opencl_c_generic_address_space __opencl_c_subgroups "
    "__opencl_c_program_scope_global_variables __opencl_c_read_write_images "
    "__opencl_c_3d_image_writes __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst "
    "__opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices __opencl_c_pipes "
    "__opencl_c_device_enqueue __opencl_c_work_group_collective_functions "
    "__clang__ __clang_major__ __GNUC__ __STDC__ __STDC_VERSION__ __cplusplus __x86_64__ "
    "__NV_CL_C_VERSION __NVPTX__ __AMD__ __AMDGCN__ __APPLE__ __CPU__ __GPU__ __SPIR__ "
    "NULL NAN INFINITY M_PI M_PI_F FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_EPSILON CHAR_BIT "
    "INT_MAX INT_MIN UINT_MAX LONG_MAX ULONG_MAX";

void add_twin_options(struct text *out, const char *options)
{
    SCOPED struct text words = {0};
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);)
        if (!option_is_preprocessor(word.bytes) &&
            !word_in(word.bytes, "-Werror -create-library -enable-link-options"))
            text_format(out, " %s", word.bytes);
}

/* The parentheses keep a value with commas one argument. */
static void add_questions(struct text *source, const char *names)
{
    for (int length; *(names += strspn(names, " ")); names += length) {
        length = (int)strcspn(names, " ");
        if (isdigit((unsigned char)*names) || strpbrk(names, "\"\\"))
            continue;
        text_format(source, "\"%.*s\"\n#ifdef %.*s\n\"=\" CLSAN_VALUE((%.*s))\n#endif\n\"\\n\"\n",
                    length, names, length, names, length, names);
    }
}

static void write_probe(struct device_context on, struct span more, struct text *source)
{
    SCOPED struct text extensions = {0};
    add_device_text(&extensions, on.device, CL_DEVICE_EXTENSIONS);
    /* A twin has no prologue, so these must be known as undefined, and not merely assumed so. */
    add_hidden_macros(on.device, &extensions);
    add_prologue(on.context, source);
    text_add(source, "#define CLSAN_TEXT(value) #value\n"
                     "#define CLSAN_VALUE(value) CLSAN_TEXT(value)\n"
                     "__constant char clsan_answer[] =\n");
    add_questions(source, usual_names);
    add_questions(source, text_string(&extensions));
    for (struct span name; fields_take(&more, &name);)
        add_questions(source, name.bytes);
    /* NVIDIA's compiler makes a plain pointer generic, and has no macro that says so. */
    text_format(source,
                "\"" GENERIC_POINTERS "=(0)\";\n"
                "__kernel void clsan_probe(__global char *out) {\n"
                "int i = 0;\n"
                "for (; i < sizeof(clsan_answer) && i < %d; i++) out[i] = clsan_answer[i];\n"
                "#ifdef __clang__\n"
                "int *plain; __private int *own;\n"
                "out[i - 3] += !__builtin_types_compatible_p(__typeof__(plain), __typeof__(own));\n"
                "#endif\n"
                "}\n",
                ANSWER_BYTES);
}

static bool has_failed_assertion(struct device_context on, cl_program program)
{
    SCOPED struct text log = {0};
    QUERY_BYTES(&log, clGetProgramBuildInfo, program, on.device, CL_PROGRAM_BUILD_LOG);
    return strstr(text_string(&log), "'" PROBE_ASSERTION "'");
}

/* On a queue of its own, which no event of the program's can hold up. The answer of one whose
 * assertion fails is empty. */
static bool run_probe(struct device_context on, const char *source, const char *options,
                      char *answer)
{
    const size_t one = 1;
    cl_program program = driver.clCreateProgramWithSource(on.context, 1, &source, NULL, NULL);
    const bool is_built =
        program && !driver.clBuildProgram(program, 1, &on.device, options, NULL, NULL);
    const bool is_denied = program && !is_built && has_failed_assertion(on, program);
    cl_kernel kernel = is_built ? driver.clCreateKernel(program, "clsan_probe", NULL) : NULL;
    cl_command_queue queue =
        kernel ? driver.clCreateCommandQueue(on.context, on.device, 0, NULL) : NULL;
    cl_mem buffer =
        queue ? driver.clCreateBuffer(on.context, CL_MEM_COPY_HOST_PTR, ANSWER_BYTES, answer, NULL)
              : NULL;
    const bool ran =
        buffer && !driver.clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer) &&
        !driver.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) &&
        !driver.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, ANSWER_BYTES, answer, 0, NULL, NULL);
    RELEASE(buffer);
    RELEASE(queue);
    RELEASE(kernel);
    RELEASE(program);
    return is_denied || (ran && *answer && !answer[ANSWER_BYTES - 1]);
}

static void add_without_parentheses(char *answer, struct text *macros)
{
    for (char *value; (value = split_off(&answer, "\n"));) {
        text_add(macros, split_off(&value, "="));
        if (value && strlen(value) >= 2)
            text_format(macros, "=%.*s", (int)strlen(value) - 2, value + 1);
        text_add(macros, "\n");
    }
}

bool ask_driver(struct device_context on, const char *options, struct span probe,
                struct text *answer)
{
    SCOPED struct text own_options = {0}, key = {0}, room = {0};
    add_twin_options(&own_options, options);
    text_add(&own_options, " -w");
    add_device_identity(&key, on.device);
    fields_add(&key, span_of(&own_options));
    fields_add(&key, probe);
    if (store_get(session->cache, "probes", span_of(&key), answer))
        return answer->length;
    if (!text_grow(&room, ANSWER_BYTES) ||
        !run_probe(on, probe.bytes, text_string(&own_options), room.bytes))
        return false;
    text_add(answer, room.bytes);
    if (!answer->failed)
        store_put(session->cache, "probes", span_of(&key), span_of(answer));
    return answer->length && !answer->failed;
}

bool probe_macros(struct device_context on, const char *options, struct span more,
                  struct text *macros, struct text *refusal)
{
    SCOPED struct text source = {0}, answer = {0};
    write_probe(on, more, &source);
    const bool is_answered = ask_driver(on, options, span_of(&source), &answer);
    if (is_answered)
        add_without_parentheses(answer.bytes, macros);
    if (!is_answered || macros->failed)
        text_add(refusal, "the driver did not run the kernel that asks for its predefined macros");
    return is_answered && !macros->failed;
}
