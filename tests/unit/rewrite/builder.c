#include "support/kernels.h"

#include "rewrite/emit/print.h"

static const char *printed(const struct ir *ir)
{
    struct text text = {0};
    print_ir(ir, &text);
    return arena_keep(&text).bytes;
}

TEST(parentheses_stand_only_where_they_are_needed)
{
    struct ir *a = ir_name("a"), *sum = ir_binary(a, "+", ir_int(-1));
    assert_string_equal(printed(ir_binary(sum, "*", ir_index(a, sum))), "(a + (-1)) * a[a + (-1)]");
    assert_string_equal(printed(ir_member(ir_prefix("*", a), "x")), "(*a).x");
    assert_string_equal(printed(ir_helper("clsan_f", sum, ir_sequence(a, a))),
                        "__clsan_f(a + (-1), (a, a))");
}

TEST(a_cast_of_a_sequence_is_no_vector_literal)
{
    assert_string_equal(printed(ir_cast(named_type("int2"), ir_sequence(1, 2))), "(int2)((1, 2))");
}

TEST(temporaries_share_a_name_only_in_different_statements)
{
    struct body *body = body_new(NULL, NULL, false);
    struct ir *steps = ir_steps(), *later = ir_steps();
    const struct ir *one = keep(steps, &int_type, ir_int(1)),
                    *other = keep(steps, &int_type, ir_int(2));
    const struct ir *third = keep(later, &int_type, ir_int(3)),
                    *wide = keep(later, &long_type, ir_int(4));
    ir_add(body->statements, steps);
    ir_add(body->statements, later);
    name_temporaries(body);
    assert_string_not_equal(one->text, other->text);
    assert_string_equal(one->text, third->text);
    assert_string_not_equal(wide->text, other->text);
    assert_int_equal(body->declarations->count, 3);
}

static struct ir *count_names(void *count, struct ir *ir)
{
    *(int *)count += ir->kind == IR_NAME;
    return ir->kind == IR_BINARY ? ir_prefix("-", ir) : ir;
}

TEST(a_rewrite_sees_each_node_once)
{
    struct ir *a = ir_name("a");
    int count = 0;
    assert_string_equal(printed(ir_rewrite(ir_binary(a, "+", a), count_names, &count)), "-(a + a)");
    assert_int_equal(count, 1);
}

TEST(what_needs_no_check_is_printed_as_it_was_written)
{
    const struct made twin = twin_of("kernel void k(int n) {\n  int a[2] = {[1] = 0x10};\n#pragma "
                                     "unroll\n  for (;n<9;) n += a[1] ?: 'x';\n}",
                                     0);
    assert_non_null(strstr(twin.code, "int a[2] = {[1] = 0x10};\n#pragma unroll\n"));
    assert_non_null(strstr(twin.code, "for (;n<9;) n += a[1] ?: 'x';"));
}
