#include "diagnostics/remarks.h"

#include "base/options.h"

const char basic_abilities[] =
    "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics __opencl_c_int64 __opencl_c_images";

/* Those of the specification. One with no value here is no integer, or has the driver's own. */
static const char standard_macros[] =
    "CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-127-1) SCHAR_MAX=127 SCHAR_MIN=(-127-1) UCHAR_MAX=255 "
    "SHRT_MAX=32767 SHRT_MIN=(-32767-1) USHRT_MAX=65535 INT_MAX=2147483647 "
    "INT_MIN=(-2147483647-1) UINT_MAX=0xffffffff LONG_MAX=0x7fffffffffffffffL "
    "LONG_MIN=(-0x7fffffffffffffffL-1) ULONG_MAX=0xffffffffffffffffUL FLT_DIG=6 FLT_MANT_DIG=24 "
    "FLT_MAX_10_EXP=+38 FLT_MAX_EXP=+128 FLT_MIN_10_EXP=-37 FLT_MIN_EXP=-125 FLT_RADIX=2 FLT_MAX "
    "FLT_MIN FLT_EPSILON MAXFLOAT HUGE_VALF INFINITY NAN FP_ILOGB0 FP_ILOGBNAN M_E_F M_LOG2E_F "
    "M_LOG10E_F M_LN2_F M_LN10_F M_PI_F M_PI_2_F M_PI_4_F M_1_PI_F M_2_PI_F M_2_SQRTPI_F M_SQRT2_F "
    "M_SQRT1_2_F ";
static const char double_macros[] =
    "DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=+308 DBL_MAX_EXP=+1024 DBL_MIN_10_EXP=-307 "
    "DBL_MIN_EXP=-1021 DBL_MAX DBL_MIN DBL_EPSILON HUGE_VAL M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI "
    "M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 ";
static const char half_macros[] =
    "HALF_DIG=3 HALF_MANT_DIG=11 HALF_MAX_10_EXP=+4 HALF_MAX_EXP=+16 HALF_MIN_10_EXP=-4 "
    "HALF_MIN_EXP=-13 HALF_RADIX=2 HALF_MAX HALF_MIN HALF_EPSILON ";

static void add_standard(const char *list, struct text *macros)
{
    for (int length; (length = (int)strcspn(list, " ")); list += length + 1)
        if (memchr(list, '=', (size_t)length))
            text_format(macros, "%.*s\n", length, list);
        else
            text_format(macros, "%.*s=%.*s\n", length, list, length, list);
}

void write_macros(const char *abilities, int device_version, int version, struct text *macros)
{
    text_format(macros, "__OPENCL_VERSION__=%d\n__OPENCL_C_VERSION__=%d\n__ENDIAN_LITTLE__=1\n",
                device_version, version);
    for (const char *at = "100 110 120 200 300 "; *at; at += strlen("100 "))
        text_format(macros, "CL_VERSION_%c_%c=%.3s\n", at[0], at[1], at);
    if (device_version >= 310 || version >= 310)
        text_add(macros, "CL_VERSION_3_1=310\n");
    if (version >= 310)
        text_add(macros, "__opencl_c_subgroups=1\n"
                         "__opencl_c_integer_dot_product_input_4x8bit_packed=1\n");
    add_standard(standard_macros, macros);
    add_standard(word_in("cl_khr_fp64", abilities) ? double_macros : "", macros);
    add_standard(word_in("cl_khr_fp16", abilities) ? half_macros : "", macros);
    if (word_in("__opencl_c_images", abilities))
        text_add(macros, "__IMAGE_SUPPORT__=1\n");
    for (int length; *(abilities += strspn(abilities, " ")); abilities += length) {
        length = (int)strcspn(abilities, " ");
        if (version >= 200 || !starts_with(abilities, "__opencl_c_"))
            text_format(macros, "%.*s=1\n", length, abilities);
    }
}

const char *finite_math_option(const char *options)
{
    static const char *const known[] = {"-cl-fast-relaxed-math", "-cl-finite-math-only"};
    SCOPED struct text words = {0};
    options_split(options, &words);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        for (struct span list = span_of(&words), word; fields_take(&list, &word);)
            if (strcmp(word.bytes, known[i]) == 0)
                return known[i];
    return NULL;
}

/* An ability may be a list, of which any one serves. */
bool is_unmet(const json_t *remark, const struct profile *profile)
{
    const char *list = string_at(remark, "ability");
    bool unmet = *list && strcmp(string_at(remark, "topic"), TOPIC_NEED) == 0;
    for (size_t length; unmet && *(list += strspn(list, " ")); list += length) {
        SCOPED struct text ability = {0};
        text_add_bytes(&ability, list, length = strcspn(list, " "));
        unmet = !profile_has(profile, text_string(&ability));
    }
    return unmet;
}

json_t *finding_of_remark(const char *kind, enum severity severity, const json_t *remark)
{
    json_t *finding = finding_new(kind, severity, "%s", string_at(remark, "text"));
    finding_set(finding, "hint", "%s", string_at(remark, "hint"));
    finding_set(finding, "key", "%s", string_at(remark, "text"));
    if (json_object_get(remark, "site"))
        finding_add_source(finding, json_object_get(remark, "site"), "%s", "");
    return finding;
}

json_t *doubt_options(const char *options)
{
    static const char specified[] =
        "-w -Werror -g -cl-single-precision-constant -cl-denorms-are-zero -cl-opt-disable "
        "-cl-fp32-correctly-rounded-divide-sqrt -cl-strict-aliasing -cl-uniform-work-group-size "
        "-cl-no-subgroup-ifp -cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations "
        "-cl-finite-math-only -cl-fast-relaxed-math -cl-kernel-arg-info -create-library "
        "-enable-link-options";
    json_t *findings = json_array();
    SCOPED struct text words = {0};
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);) {
        if (*word.bytes != '-' || option_is_preprocessor(word.bytes) ||
            starts_with(word.bytes, "-cl-std=") || word_in(word.bytes, specified))
            continue;
        json_t *finding =
            finding_new("non-portable", SEVERITY_WARNING,
                        "the build option `%s` is not in the specification", word.bytes);
        finding_set(finding, "key", "%s", word.bytes);
        finding_set(
            finding, "hint",
            "other drivers fail with CL_INVALID_BUILD_OPTIONS; pass it only to its vendor's");
        json_array_append_new(findings, finding);
    }
    return findings;
}
