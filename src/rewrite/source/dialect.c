#include "rewrite/source/dialect.h"

#include "base/options.h"
#include "protocol/rewriting.h"

struct dialect dialect_of(struct span macros, struct span order)
{
    struct dialect dialect = {0};
    char *lines = arena_string(macros.bytes, macros.length);
    for (char *value; (value = split_off(&lines, "\n"));) {
        char *name = split_off(&value, "=");
        if (!*name)
            continue;
        if (*name == *QUESTION_MARK) {
            name++;
            const char *declarator = split_off(&name, QUESTION_MARK),
                       *type = split_off(&value, " ");
            list_add(&dialect.answers, NEW_WITH(struct answer, declarator, type, value));
            continue;
        }
        list_add(&dialect.probed, name);
        *slot_named(&dialect.values, name) = value;
    }

    struct text words = {0};
    options_split(field_at(order, ORDER_OPTIONS).bytes, &words);
    for (struct span list = arena_keep(&words), word; fields_take(&list, &word);) {
        if (starts_with(word.bytes, "-cl-std=CLC++") || starts_with(word.bytes, "-cl-std=clc++"))
            give_up("it is written in C++ for OpenCL");
        list_add(&dialect.options, word.bytes);
    }

    const char *version = dialect_macro(&dialect, "__OPENCL_C_VERSION__");
    dialect.version = version ? (int)strtol(version, NULL, 10) : 110;
    dialect.version = dialect.version > 300 ? 300 : dialect.version;
    dialect.narrow_addresses = strcmp(field_at(order, ORDER_ADDRESS_BITS).bytes, "32") == 0;
    dialect.has_generic =
        dialect.version == 200 ||
        (dialect.version == 300 && dialect_macro(&dialect, "__opencl_c_generic_address_space"));
    const char *generic = dialect_macro(&dialect, GENERIC_POINTERS);
    if (!dialect.has_generic && generic && *generic == '1') {
        dialect.has_generic = true;
        dialect.version = 300;
    }
    return dialect;
}

void dialect_arguments(const struct dialect *dialect, struct list *arguments)
{
    /* The driver has accepted the program, so only what changes its meaning is switched off. */
    const bool has_double =
        dialect_macro(dialect, "cl_khr_fp64") || dialect_macro(dialect, "__opencl_c_fp64");
    const char *no_double = ",-cl_khr_fp64,-__opencl_c_fp64";
    const char *no_generic =
        ",-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";
    /* Clang does not know 3.1, whose new functions it has as extensions of 3.0. */
    const int version = dialect->version < 120   ? 120
                        : dialect->version > 300 ? 300
                                                 : dialect->version;
    LIST_ADD_ALL(arguments, "-xcl", dialect->narrow_addresses ? "--target=spir" : "--target=spir64",
                 arena_format("-cl-std=CL%d.%d", version / 100, version / 10 % 10),
                 "-Wno-everything");
    if (dialect->warns)
        LIST_ADD_ALL(arguments, "-Wuninitialized", "-Wconditional-uninitialized", "-Wreturn-type",
                     "-Wunsequenced", "-Warray-bounds", "-Wdivision-by-zero",
                     "-Wreturn-stack-address", "-Winfinite-recursion", "-Wimplicit-int",
                     "-Wint-conversion", "-Wincompatible-pointer-types", "-Winteger-overflow");
    LIST_ADD_ALL(arguments, "-Xclang",
                 arena_format("-cl-ext=+all%s%s", has_double ? "" : no_double,
                              dialect->has_generic ? "" : no_generic));
    LIST_EACH (const char, option, dialect->options)
        if (strcmp(option, "-cl-single-precision-constant") == 0)
            list_add(arguments, option);
}
