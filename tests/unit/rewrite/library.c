#include "support/kernels.h"

#include "rewrite/emit/library.h"

static const char *needed(const char *code, const char *user)
{
    struct library library = {0};
    struct text text = {0};
    library_add(&library, (struct span){code, strlen(code)});
    print_needed(&library, (struct span){user, strlen(user)}, &text);
    return arena_keep(&text).bytes;
}

TEST(definitions_come_before_their_uses_and_others_not_at_all)
{
    assert_string_equal(needed("int __clsan_f(void) { return __CLSAN_N; /* __clsan_g */ }\nint "
                               "__clsan_g(void) { return 0; }\n#define __CLSAN_N 1\n",
                               "__clsan_f()"),
                        "#define __CLSAN_N 1\nint __clsan_f(void) { return __CLSAN_N; }\n");
}

TEST(a_definition_keeps_its_conditions_and_their_pragmas)
{
    assert_string_equal(needed("#define __CLSAN_ON 1\n#if __CLSAN_ON\n#else\n#pragma OPENCL "
                               "X\nstruct __clsan_s { int a; };\n#endif\n",
                               "struct __clsan_s"),
                        "#define __CLSAN_ON 1\n#if __CLSAN_ON\n#else\n#pragma OPENCL X\nstruct "
                        "__clsan_s { int a; };\n#endif\n");
}

TEST(a_call_of_a_macro_defines_its_first_argument)
{
    assert_string_equal(
        needed("#define __CLSAN_D(n) int n;\n__CLSAN_D(__clsan_a)\n__CLSAN_D(__clsan_b)\n",
               "__clsan_b"),
        "#define __CLSAN_D(n) int n;\n__CLSAN_D(__clsan_b)\n");
}

TEST(a_twin_has_no_helper_of_a_check_that_it_does_not_make)
{
    const struct made twin = twin_of("kernel void k(global int *p) { *p = 1; }", GROUP_BOUNDS);
    assert_non_null(strstr(twin.source, "__clsan_write_global"));
    static const char *const others[] = {"write_local", "check_image", "add_access", "vote(",
                                         "search"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_null(strstr(twin.source, arena_format("__clsan_%s", others[i])));
}
