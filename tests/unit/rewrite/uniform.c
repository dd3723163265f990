#include "support/kernels.h"

#include "rewrite/checks/passes.h"
#include "rewrite/lower/lower.h"

static bool is_machine(const char *statements, unsigned checks)
{
    struct program *program =
        program_of(arena_format("void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); } kernel void "
                                "k(global int *p, int n) { int id = get_local_id(0); %s }",
                                statements),
                   checks);
    run_passes(lower_program(program));
    return program->kernel->is_machine;
}

static bool may_split(const char *statements)
{
    return is_machine(statements, GROUP_SYNC);
}

TEST(what_a_group_shares_cannot_split_it)
{
    assert_false(may_split("if (n > get_group_id(0) && p[0]) meet();"));
    assert_false(may_split("for (int i = 0; i < n; i++) { if (id < i) p[id] = 0; meet(); }"));
    assert_false(may_split("meet(); if (id) return; p[0] = 1;"));
    assert_false(may_split("if (id) goto on; p[0] = 1; on: if (n) meet();"));
    assert_false(may_split("int m = id; again: if (m--) goto again; if (n) meet();"));
}

TEST(what_differs_may)
{
    assert_true(may_split("if (p[id]) meet();"));
    assert_true(may_split("if (id) return; meet();"));
    assert_true(may_split("for (int i = 0; i < n; i++) { if (i == id) break; meet(); }"));
    assert_true(may_split("int m = 0; if (id) m = 1; if (m) meet();"));
    assert_true(may_split("if (id) goto on; meet(); on:;"));
    assert_true(may_split("int m = 0; if (id) goto on; m = 1; on: if (m) meet();"));
    assert_true(may_split("for (int i = 0; i < n; i++) { meet(); if (id) goto on; } on:;"));
}

TEST(a_cpu_gets_no_barrier_under_a_condition)
{
    assert_true(is_machine("if (n) meet();", REWRITE_FOR_CPU));
    assert_true(is_machine("if (n) return; meet();", REWRITE_FOR_CPU));
    assert_false(is_machine("for (int i = 0; i < n; i++) meet();", REWRITE_FOR_CPU));
}
