#include "support/kernels.h"

static const char source[] = "kernel void k(global const float *in, local int *tile, read_only "
                             "image2d_t picture, short n) { tile[n] = in[n]; }";

TEST(parameters_and_sites_reach_the_layer)
{
    const struct made twin = twin_of(source, GROUP_BOUNDS);
    const struct signature *kernel = manifest_kernel(&twin.manifest, "k");
    assert_string_equal(manifest_parameter(&twin.manifest, kernel, 0)->type, "global float *");
    assert_int_equal(manifest_parameter(&twin.manifest, kernel, 1)->space, SPACE_LOCAL);
    assert_int_equal(manifest_parameter(&twin.manifest, kernel, 2)->kind, PARAMETER_IMAGE);
    assert_int_equal(manifest_parameter(&twin.manifest, kernel, 3)->size, 2);
    assert_null(manifest_parameter(&twin.manifest, kernel, 4));
    assert_null(manifest_kernel(&twin.manifest, "other"));
    assert_int_equal(first_site(&twin, "out-of-bounds")->place.column,
                     strstr(source, "in[n]") - source + 1);
}

TEST(a_reply_that_is_cut_short_is_refused)
{
    struct made twin = twin_of(source, GROUP_BOUNDS);
    struct text reply = {0};
    struct manifest read;
    manifest_write(&twin.manifest, &reply);
    for (size_t length = 0; length < reply.length; length += 7) {
        assert_false(manifest_read(&read, (struct span){reply.bytes, length}));
        assert_int_equal(read.sites.count, 0);
    }
    text_free(&reply);
}
