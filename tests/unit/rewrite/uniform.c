#include "support/kernels.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/uniform.h"

static bool needs_lockstep(const char *statements)
{
    struct program *program =
        program_of(arena_format("void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); } kernel void "
                                "k(global int *p, int n) { int id = get_local_id(0); %s }",
                                statements),
                   0);
    find_pointer_facts(program);
    find_uniformity(program);
    return ((const struct function *)program->reached.items[0])->is_in_lockstep;
}

TEST(what_a_group_shares_cannot_split_it)
{
    assert_false(needs_lockstep("if (n > get_group_id(0) && p[0]) meet();"));
    assert_false(needs_lockstep("for (int i = 0; i < n; i++) { if (id < i) p[id] = 0; meet(); }"));
    assert_false(needs_lockstep("meet(); if (id) return; p[0] = 1;"));
}

TEST(what_differs_may)
{
    assert_true(needs_lockstep("if (p[id]) meet();"));
    assert_true(needs_lockstep("if (id) return; meet();"));
    assert_true(needs_lockstep("for (int i = 0; i < n; i++) { if (i == id) break; meet(); }"));
    assert_true(needs_lockstep("int m = 0; if (id) m = 1; if (m) meet();"));
}
