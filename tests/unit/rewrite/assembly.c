#include "support/kernels.h"

static struct made twin_with(const char *statements)
{
    return twin_of(arena_format("kernel void k(global uint *a, global uint *b, uint i) {"
                                "uint n; uint4 r; ulong w; ushort h; float f; uint own[2]; %s }",
                                statements),
                   GROUP_BOUNDS | GROUP_RACE | GROUP_UNINIT);
}

TEST(assembly_on_registers_is_checked_with_its_inputs)
{
    const struct made twin = twin_with(
        "asm(\"bfe.u32 %0, %1, %2, %3;\" : \"=r\"(r.s0) : \"r\"(a[i]), \"n\"(8 / 2), \"r\"(i));"
        "asm volatile (\"mov.u32 %0, %%dynamic_smem_size;\" : \"=r\"(n));"
        "__asm__(\"{ mov.b64 %0, {%1, %2}; }\" \"\\n\\t\" : \"=l\"(w) : \"h\"(h), \"f\"(f) : "
        "\"cc\");"
        "asm(\"add %[to], %laneid\" : [to] \"+v\"(own[1]) : \"d\"(1.0));"
        "asm volatile(\"\" ::: \"memory\");");
    assert_int_equal(twin.manifest.gaps.count, 0);
    assert_string_equal(sites_of(&twin, "out-of-bounds"), "a[i]");
    assert_non_null(strstr(twin.code, "\"=l\"(w)"));
    assert_non_null(strstr(twin.code, "\"n\"(8 / 2)"));
}

TEST(assembly_that_may_touch_memory_is_a_gap)
{
    static const char *const statements[] = {
        "asm(\"\" : : \"l\"(a));",
        "asm(\"\" : : \"m\"(a[i]));",
        "asm(\"ld.global.u32 %0, [%1];\" : \"=r\"(n) : \"l\"(w));",
        "asm volatile(\"{\\n\\tbar.sync 0;}\");",
        "asm volatile(\"s_barrier\");",
        "asm(\"op\" ::: \"memory\");",
        "asm(\"mov.u32 %0, 1;\" : \"=r\"(own[i]));"};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        assert_int_equal(twin_with(statements[i]).manifest.gaps.count, 1);
}

TEST(an_output_in_a_buffer_hides_only_that_buffer)
{
    const struct made twin = twin_with("asm(\"mov.u32 %0, 1;\" : \"=r\"(b[i]));");
    assert_int_equal(twin.manifest.gaps.count, 1);
    assert_true(twin.manifest.facts.regions[1].is_opaque);
    assert_false(twin.manifest.facts.regions[0].is_opaque);
}

TEST(asm_may_be_a_name)
{
    const struct made twin = twin_with("uint asm = i; a[asm] = 1;");
    assert_string_equal(sites_of(&twin, "out-of-bounds"), "a[asm]");
}
