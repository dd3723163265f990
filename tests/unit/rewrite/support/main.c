#include "kernels.h"

static struct text tests;

void add_test(struct CMUnitTest test)
{
    text_add_bytes(&tests, &test, sizeof test);
}

/* For LeakSanitizer: the rewriter frees nothing, since a process answers one request. */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void) // NOLINT
{
    return 1;
}

int main(void)
{
    const size_t count = tests.length / sizeof(struct CMUnitTest);
    return !count ||
           _cmocka_run_group_tests("rewrite", (const void *)tests.bytes, count, NULL, NULL);
}
