#include "support/kernels.h"

#include "rewrite/analysis/acquire.h"

static bool acquires(const char *statements)
{
    struct program *program =
        program_of(arena_format("kernel void k(global int *p) { %s }", statements), 0);
    find_swaps_and_fences(program);
    return has_acquires(program);
}

TEST(locks_and_last_tickets_may_acquire)
{
    assert_true(acquires("while (atomic_cmpxchg(p, 0, 1)) ;"));
    assert_true(acquires("int ticket = atomic_inc(p); if (ticket == 7) p[1] = 0;"));
}

TEST(counting_does_not)
{
    assert_false(acquires("atomic_inc(p);"));
    assert_false(acquires("p[atomic_inc(p) + 1] = 1;"));
}
