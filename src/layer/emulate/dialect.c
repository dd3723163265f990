#include "layer/emulate/dialect.h"

#include "capture/directives.h"

#define PROLOGUE_START "/* as "
#define PROLOGUE_END "\n#line 1\n"
#define OPTIONS_MARK " -D__clsan_dialect"

void add_hidden_macros(cl_device_id device, struct text *names)
{
    /* Clang may define these without the driver's listing them. */
    static const char usual[] =
        " cl_khr_fp64 cl_khr_fp16 cl_khr_subgroups cl_khr_3d_image_writes cl_khr_depth_images "
        "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics __opencl_c_fp64";
    struct text extensions = {0}, features = {0};
    size_t size = 0;
    if (!worn_profile())
        return;
    native_driver.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    native_driver.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, text_grow(&extensions, size),
                                  NULL);
    extensions.length = strlen(text_string(&extensions));
    text_add(&extensions, usual);
    size = 0;
    native_driver.clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, 0, NULL, &size);
    native_driver.clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, size,
                                  text_grow(&features, size), NULL);
    for (size_t i = 0; i < features.length / sizeof(cl_name_version); i++)
        text_format(&extensions, " %s", ((const cl_name_version *)features.bytes)[i].name);
    for (char *rest = extensions.bytes, *word; (word = strsep(&rest, " "));)
        if (*word && !profile_has(worn_profile(), word) && !word_in(word, text_string(names)))
            text_format(names, " %s", word);
    if (profile_lacks(worn_profile(), LIMIT_IMAGES, 1))
        text_add(names, " __IMAGE_SUPPORT__");
    text_free(&extensions);
    text_free(&features);
}

static void add_lowering(struct text *source, const char *macro, int version)
{
    text_format(source, "#if %1$s > %2$d\n#undef %1$s\n#define %1$s %2$d\n#endif\n", macro,
                version);
}

/* Drivers' headers have been read by now, and keep what they declared. */
void add_prologue(cl_context context, struct text *source)
{
    static const int versions[] = {110, 120, 200, 300};
    const struct profile *profile = worn_profile();
    struct text devices = {0}, names = {0};
    if (!profile)
        return;
    QUERY_BYTES(&devices, clGetContextInfo, context, CL_CONTEXT_DEVICES);
    for (size_t i = 0; i < devices.length / sizeof(cl_device_id); i++)
        add_hidden_macros(((cl_device_id *)devices.bytes)[i], &names);
    text_add(source, PROLOGUE_START "the device of --as-device */\n"
                                    "#ifdef __clsan_lacks\n#error the device lacks a feature that "
                                    "this needs; see clsan's report\n#endif\n"
                                    "#ifdef __clang__\n#pragma clang diagnostic ignored "
                                    "\"-Wbuiltin-macro-redefined\"\n#endif\n");
    for (char *rest = names.bytes, *word; (word = strsep(&rest, " "));)
        if (*word)
            text_format(source, "#undef %s\n", word);
    add_lowering(source, "__OPENCL_VERSION__", profile->version);
    add_lowering(source, "__OPENCL_C_VERSION__", profile->version < 300 ? profile->c_version : 300);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i] > profile->version)
            text_format(source, "#undef CL_VERSION_%d_%d\n", versions[i] / 100,
                        versions[i] / 10 % 10);
    text_add(source, &PROLOGUE_END[1]);
    text_free(&devices);
    text_free(&names);
}

/* Without doubles, a constant such as 0.5 is a float. */
void add_dialect_options(const char *given, struct text *options)
{
    const struct profile *profile = worn_profile();
    text_add(options, given ? given : "");
    if (!profile)
        return;
    text_add(options, OPTIONS_MARK);
    if (profile->version < 300 && !strstr(text_string(options), "-cl-std="))
        text_add(options, " -cl-std=CL1.2");
    if (!profile_has(profile, "cl_khr_fp64") && !profile_has(profile, "cl_amd_fp64"))
        text_add(options, " -cl-single-precision-constant");
}

cl_program create_in_dialect(cl_context context, cl_uint count, const char **strings,
                             const size_t *lengths, cl_int *status)
{
    cl_program plain = driver.clCreateProgramWithSource(context, count, strings, lengths, status);
    if (!plain || !worn_profile())
        return plain;
    struct text given = {0}, source = {0};
    QUERY_BYTES(&given, clGetProgramInfo, plain, CL_PROGRAM_SOURCE);
    driver.clReleaseProgram(plain);
    add_prologue(context, &source);
    text_add(&source, unmarked(span_of(&given)).bytes);
    const char *whole = source.failed ? NULL : source.bytes;
    cl_program program = driver.clCreateProgramWithSource(context, 1, &whole, NULL, status);
    text_free(&given);
    text_free(&source);
    return program;
}

static cl_int answer_string(const char *string, size_t room, void *value, size_t *needed)
{
    if (value && room <= strlen(string))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, string, strlen(string) + 1);
    if (needed)
        *needed = strlen(string) + 1;
    return CL_SUCCESS;
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void *value,
                               size_t *needed)
{
    struct text source = {0};
    if (name == CL_PROGRAM_SOURCE)
        QUERY_BYTES(&source, clGetProgramInfo, program, name);
    const char *end = strstr(text_string(&source), PROLOGUE_END);
    const cl_int status = end && starts_with(source.bytes, PROLOGUE_START)
                              ? answer_string(end + strlen(PROLOGUE_END), room, value, needed)
                              : tracked_calls.clGetProgramInfo(program, name, room, value, needed);
    text_free(&source);
    return status;
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *needed)
{
    struct text options = {0};
    if (name == CL_PROGRAM_BUILD_OPTIONS)
        QUERY_BYTES(&options, clGetProgramBuildInfo, program, device, name);
    char *mark = strstr(text_string(&options), &OPTIONS_MARK[1]);
    if (mark)
        mark[mark > options.bytes ? -1 : 0] = '\0';
    const cl_int status =
        mark ? answer_string(text_string(&options), room, value, needed)
             : tracked_calls.clGetProgramBuildInfo(program, device, name, room, value, needed);
    text_free(&options);
    return status;
}

void hook_dialect(cl_icd_dispatch *table)
{
    if (worn_profile()) {
        table->clGetProgramInfo = get_program_info;
        table->clGetProgramBuildInfo = get_build_info;
    }
}
