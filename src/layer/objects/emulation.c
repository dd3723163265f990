#include "layer/objects/emulation.h"

const struct profile *emulated_profile(void)
{
    const struct profile *profile = &session->settings.profile;
    return *profile->name ? profile : NULL;
}

void add_hidden_macros(cl_device_id device, struct text *names)
{
    /* Clang may define these without the driver's listing them. */
    static const char usual[] =
        " cl_khr_fp64 cl_khr_fp16 cl_khr_subgroups cl_khr_3d_image_writes cl_khr_depth_images "
        "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics __opencl_c_fp64";
    SCOPED struct text extensions = {0}, features = {0};
    if (!emulated_profile())
        return;
    NATIVE_QUERY_BYTES(&extensions, clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    extensions.length = strlen(text_string(&extensions));
    text_add(&extensions, usual);
    NATIVE_QUERY_BYTES(&features, clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES);
    EACH_IN (const cl_name_version, feature, features)
        text_format(&extensions, " %s", feature->name);
    for (char *rest = extensions.bytes, *word; (word = split_off(&rest, " "));)
        if (*word && !profile_has(emulated_profile(), word) && !word_in(word, text_string(names)))
            text_format(names, " %s", word);
    if (profile_lacks(emulated_profile(), LIMIT_IMAGES, 1))
        text_add(names, " __IMAGE_SUPPORT__");
}

static void add_lowering(struct text *source, const char *macro, int version)
{
    text_format(source, "#if %s > %d\n#undef %s\n#define %s %d\n#endif\n", macro, version, macro,
                macro, version);
}

/* Drivers' headers have been read by now, and keep what they declared. */
void add_prologue(cl_context context, struct text *source)
{
    static const int versions[] = {110, 120, 200, 300, 310};
    const struct profile *profile = emulated_profile();
    SCOPED struct text devices = {0}, names = {0};
    if (!profile)
        return;
    QUERY_BYTES(&devices, clGetContextInfo, context, CL_CONTEXT_DEVICES);
    EACH_IN (cl_device_id, device, devices)
        add_hidden_macros(*device, &names);
    text_add(source, PROLOGUE_START "the device of --as-device */\n"
                                    "#ifdef __clsan_lacks\n#error the device lacks a feature that "
                                    "this needs; see clsan's report\n#endif\n"
                                    "#ifdef __clang__\n#pragma clang diagnostic ignored "
                                    "\"-Wbuiltin-macro-redefined\"\n#endif\n");
    for (char *rest = names.bytes, *word; (word = split_off(&rest, " "));)
        if (*word)
            text_format(source, "#undef %s\n", word);
    add_lowering(source, "__OPENCL_VERSION__", profile->version);
    add_lowering(source, "__OPENCL_C_VERSION__",
                 profile->version < 300 ? profile->c_version : profile->version);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i] > profile->version)
            text_format(source, "#undef CL_VERSION_%d_%d\n", versions[i] / 100,
                        versions[i] / 10 % 10);
    text_add(source, &PROLOGUE_END[1]);
}

/* Without doubles, a constant such as 0.5 is a float. */
void add_emulation_options(const char *given, struct text *options)
{
    const struct profile *profile = emulated_profile();
    text_add(options, given ? given : "");
    if (!profile)
        return;
    text_add(options, OPTIONS_MARK);
    if (profile->version < 300 && !strstr(text_string(options), "-cl-std="))
        text_add(options, " -cl-std=CL1.2");
    if (!profile_has(profile, "cl_khr_fp64") && !profile_has(profile, "cl_amd_fp64"))
        text_add(options, " -cl-single-precision-constant");
}
