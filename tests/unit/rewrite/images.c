#include "support/kernels.h"

TEST(each_axis_is_tested_but_a_sampled_layer)
{
    const struct made twin =
        twin_of("constant sampler_t s = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST; kernel void "
                "k(read_only image2d_array_t in, write_only image2d_array_t out) { "
                "write_imagef(out, (int4)(0), read_imagef(in, s, (float4)(0))); }",
                GROUP_BOUNDS);
    assert_int_equal(count_in(twin.code, "__clsan_float_in_image"), 2);
    assert_int_equal(count_in(twin.code, "__clsan_integer_in_image"), 3);
    assert_int_equal(first_site(&twin, "access-flags")->detail,
                     CLSAN_IMAGE_SAMPLED | CLSAN_IMAGE_LAYERED);
    assert_int_equal(twin.manifest.gaps.count, 0);
}

TEST(an_image_is_known_under_a_typedef)
{
    const struct made twin = twin_of("typedef read_only image2d_array_t stack;\n"
                                     "kernel void k(stack s) { read_imagef(s, (int4)(0)); }",
                                     GROUP_BOUNDS);
    assert_int_equal(first_site(&twin, "access-flags")->lanes, 3);
}
