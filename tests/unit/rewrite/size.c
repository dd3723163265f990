#include "support/kernels.h"

#include "rewrite/analysis/size.h"

TEST(calls_count_towards_a_function)
{
    const struct program *program =
        program_of("int f(int v) { int a[10] = {v}; return a[v]; } kernel void k(global int *p) { "
                   "int own = f(1) + f(2); *p = own; }",
                   0);
    const struct function *kernel = program->reached.items[0], *helper = program->reached.items[1];
    const size_t all = kernel->nodes.count + 2 * helper->nodes.count;
    assert_true(is_larger_than(kernel, all - 1));
    assert_false(is_larger_than(kernel, all));
    assert_int_equal(private_words(kernel), 11);
}
