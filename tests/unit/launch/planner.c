/* Plans for `kernel void k(global char *p, int at, sampler_t s) { p[at]; }`. */
#include "fixture.h"
#include "layer/plan/plan.h"

#include <stdlib.h>

enum { POINTER, AT, SAMPLER, COUNT };

static const struct parameter parameters[COUNT] = {
    {"p", "global char *", .kind = PARAMETER_POINTER, .space = SPACE_GLOBAL},
    {"at", "int ", .size = 4, .kind = PARAMETER_VALUE},
    {"s", "sampler_t ", .kind = PARAMETER_SAMPLER}};
static const struct signature signature = {"k", 0, COUNT};
static const struct term terms[] = {
    {TERM_CONSTANT, .type = {.bits = 1}, .value = 1},
    {TERM_ARGUMENT, .type = {32, true, false}, .value = (int64_t)AT * GIVEN_BYTES}};
static const struct claim_case inside = {
    .term = 1, .argument = POINTER, .length = 1, .align = 1, .mode = CLSAN_READ};
static const struct claim claim = {0, 1};
static const struct range range = {1, .global = {8, 1, 1}};

static char bytes[64];
static struct kernel *kernel;
static struct planner *planner;
static int sampler_queries;

static cl_int query_sampler(cl_sampler sampler, cl_sampler_info name, size_t room, void *value,
                            size_t *needed)
{
    (void)sampler, (void)name, (void)room, (void)value, (void)needed;
    sampler_queries++;
    return CL_SUCCESS;
}

static void set_at(int at)
{
    note_argument(kernel, AT, (struct argument){.form = ARGUMENT_BYTES, .size = sizeof at}, &at);
}

static int set_up(void **state)
{
    start_afresh(state);
    driver.clGetSamplerInfo = query_sampler;
    twin.manifest.parameters.rows = parameters;
    twin.manifest.parameters.count = COUNT;
    twin.manifest.problem =
        (struct problem){terms, &claim, &inside, NULL, COUNT_OF(terms), 1, 1, 0};
    twin.term_regions = region_bit(AT);
    kernel = object_new(&kernel_class, NULL);
    kernel->arguments = calloc(kernel->count = COUNT, sizeof *kernel->arguments);
    planner = planner_for(kernel, NULL);
    planner->plan.twin = object_hold(&twin);
    planner->plan.signature = &signature;
    track_allocation(ALLOCATION_SVM, NULL, (uintptr_t)bytes, sizeof bytes, CL_MEM_READ_WRITE);
    note_argument(kernel, POINTER, (struct argument){ARGUMENT_POINTER, .pointer = bytes + 16},
                  NULL);
    note_argument(kernel, SAMPLER, (struct argument){ARGUMENT_BYTES, .size = sizeof(cl_sampler)},
                  (const void *)&(cl_sampler){NULL});
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    object_drop(kernel);
    object_drop(twin.solutions);
    return twin.object.holds != 1;
}

static void an_unset_argument_refuses_the_twin(void **state)
{
    (void)state;
    assert_string_equal(plan_launch(planner, &range), "one of its arguments was never set");
    assert_null(plan_footprints(kernel, NULL, &range));
}

static void a_proof_follows_the_arguments(void **state)
{
    (void)state;
    set_at(47);
    assert_null(plan_launch(planner, &range));
    assert_string_equal(text_string(&planner->solved->proved), "1");
    set_at(48);
    assert_null(plan_launch(planner, &range));
    assert_string_equal(text_string(&planner->solved->proved), "0");
}

static void those_who_ask_share_one_survey(void **state)
{
    (void)state;
    set_at(0);
    assert_non_null(plan_footprints(kernel, NULL, &range));
    sampler_queries = 0;
    assert_null(plan_launch(planner, &range));
    assert_int_equal(sampler_queries, 0);
    set_at(1);
    assert_null(plan_launch(planner, &range));
    assert_int_not_equal(sampler_queries, 0);
}

static void a_freed_allocation_is_seen_without_a_new_argument(void **state)
{
    (void)state;
    const struct launch_argument *pointer = &planner->plan.arguments[POINTER];
    set_at(0);
    assert_null(plan_launch(planner, &range));
    assert_int_equal(pointer->word & CLSAN_LARGEST_SIZE, 48);
    assert_int_equal(flags_of(pointer), CLSAN_INTERIOR);
    svm_forget((uintptr_t)bytes);
    assert_null(plan_launch(planner, &range));
    assert_int_equal(pointer->word, 0);
}

static void launches_are_counted_for_one_range(void **state)
{
    (void)state;
    struct plan *plan = &planner->plan;
    set_at(0);
    plan_launch(planner, &range);
    plan->launches = 5;
    set_at(1);
    plan_launch(planner, &range);
    assert_int_equal(plan->launches, 5);
    plan_launch(planner, &(struct range){1, .global = {9, 1, 1}});
    assert_int_equal(plan->launches, 0);
}

static void a_new_kernel_goes_on_from_the_last_of_its_twin(void **state)
{
    (void)state;
    set_at(0);
    plan_launch(planner, &range);
    planner_count_launch(planner);
    planner_reset(planner);
    planner->plan =
        (struct plan){kernel, object_hold(&twin), &signature, .arguments = planner->plan.arguments};
    /* If it were solved again, this would change the verdict. */
    struct claim_case outside = inside;
    outside.length = sizeof bytes;
    twin.manifest.problem.cases = &outside;
    assert_null(plan_launch(planner, &range));
    assert_string_equal(text_string(&planner->solved->proved), "1");
    assert_int_equal(planner->plan.launches, 1);
}

#define PLAN_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {PLAN_TEST(an_unset_argument_refuses_the_twin),
                                       PLAN_TEST(a_proof_follows_the_arguments),
                                       PLAN_TEST(those_who_ask_share_one_survey),
                                       PLAN_TEST(a_freed_allocation_is_seen_without_a_new_argument),
                                       PLAN_TEST(launches_are_counted_for_one_range),
                                       PLAN_TEST(a_new_kernel_goes_on_from_the_last_of_its_twin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
