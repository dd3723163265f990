#include "support/kernels.h"

static const char *checked(const char *statements)
{
    const struct made twin = twin_of(
        arena_format("kernel void k(global int *p, local int *l, int n) { int a[4] = {0}; %s }",
                     statements),
        GROUP_BOUNDS);
    return sites_of(&twin, "out-of-bounds");
}

TEST(sites_come_in_the_order_of_evaluation)
{
    assert_string_equal(checked("p[a[n]] = l[n];"), "l[n]|a[n]|p[a[n]]");
}

TEST(what_is_certainly_inside_has_no_site)
{
    assert_string_equal(checked("int *q = a + 1; a[3] = q[2] + *a;"), "");
    assert_string_equal(checked("int *q = a + 1; a[4] = q[3];"), "q[3]|a[4]");
}

TEST(built_ins_that_touch_memory_are_checked)
{
    assert_string_equal(checked("vstore4(vload4(0, p), 1, l); atomic_max(p, 1); frexp(1.0f, p);"),
                        "vload4(0, p)|vstore4(vload4(0, p), 1, l)|atomic_max(p, 1)|frexp(1.0f, p)");
    assert_int_equal(
        count_in(
            checked("event_t e = async_work_group_copy(l, p, n, 0); wait_group_events(1, &e);"),
            "|"),
        2);
}

static unsigned regular_sizes(const char *statements)
{
    const char *source = arena_format("typedef struct { short a, b[3]; int c; } s;"
                                      "kernel void k(global long *p, int n) { %s }",
                                      statements);
    return twin_of(source, GROUP_BOUNDS).manifest.facts.regions[0].regular_sizes;
}

TEST(an_access_is_regular_only_if_no_pointer_into_its_object_takes_smaller_steps)
{
    assert_int_equal(regular_sizes("p[n] = ((global int2 *)p + n)->y;"), 8);
    assert_int_equal(regular_sizes("p[n] = ((global int *)p)[n];"), 4);
    assert_int_equal(regular_sizes("*(global int *)((global char *)p + n) = 0;"), 0);
    assert_int_equal(regular_sizes("*(global long2 *)p = 0;"), 0);
    assert_int_equal(regular_sizes("((global s *)p)[n].c = 0;"), 4);
    assert_int_equal(regular_sizes("*(global int *)&((global s *)p)->b = 0;"), 0);
    assert_int_equal(regular_sizes("*(global long *)((size_t)p + n) = vload2(n, p).x;"), 0);
}

TEST(some_lanes_leave_the_other_bytes_alone)
{
    const struct made twin =
        twin_of("kernel void k(global float4 *p) { p->yz = 0; }", GROUP_BOUNDS);
    const struct site *site = first_site(&twin, "out-of-bounds");
    assert_true(site->front == 4 && site->bytes == 8 && site->align == 16 &&
                site->mode == CLSAN_WRITE);
}

TEST(a_comma_in_an_index_parts_no_arguments_of_a_macro)
{
    const struct made twin = twin_of("kernel void k(global int *a) { a[0, 1] = 2; }", GROUP_BOUNDS);
    assert_string_equal(sites_of(&twin, "out-of-bounds"), "a[0, 1]");
}
