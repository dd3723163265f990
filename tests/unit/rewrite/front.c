#include "support/kernels.h"

TEST(types_keep_the_names_that_the_user_knows)
{
    const struct program *program =
        program_of("typedef float real; struct pair { char tag; union { int i; real x; }; }; "
                   "kernel void k(global const real *p, global struct pair *q) { q->x = *p; }",
                   0);
    const struct type *element = variable_named(program, "p")->type->element;
    assert_string_equal(element->shown, "real");
    assert_string_equal(spell(pointer_to(element), "p"), "float const __global *p");
    assert_int_equal(node_at(program, "q->x", 0)->offset, 4);
}

TEST(constants_are_worked_out)
{
    const struct program *program =
        program_of("enum { N = 3 }; kernel void k(global int *p, int n) { const int m = N * 2; p[m "
                   "+ sizeof(int)] = n + 1; }",
                   0);
    long long value;
    assert_true(constant_value(node_at(program, "m + sizeof(int)", 0), &value));
    assert_int_equal(value, 10);
    assert_false(constant_value(node_at(program, "n + 1", 0), &value));
}

TEST(only_what_the_kernel_reaches_has_a_tree)
{
    const struct program *program = program_of("int f(void) { return 1; } int g(void) { return 2; "
                                               "} kernel void k(global int *p) { *p = f(); }",
                                               0);
    assert_int_equal(program->reached.count, 2);
    assert_true(node_at(program, "f()", 0)->order < node_at(program, "*p", 0)->order);
}

TEST(a_conversion_of_address_space_begins_at_its_name)
{
    const struct made twin = twin_of("kernel void k(global int *p) { int *q = p; int *r = "
                                     "to_global(q); *r = 1; to_global(q + 1)[2] = 3; }",
                                     GROUP_BOUNDS);
    assert_string_equal(sites_of(&twin, "out-of-bounds"), "*r|to_global(q + 1)[2]");
}
