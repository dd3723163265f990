/* The order in which hooks run, and what they can do to a call. Each adds a letter to a trace. */
#include "layer/call/dispatch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static cl_icd_dispatch below, table;
static char trace[64];
static size_t size_at_driver, size_outside;
static cl_event *event_at_driver;
static int buffer;

static void add(char letter)
{
    assert_true(strlen(trace) + 1 < sizeof trace);
    trace[strlen(trace)] = letter;
}

static void assert_trace(const char *expected)
{
    assert_string_equal(trace, expected);
    memset(trace, 0, sizeof trace);
}

#define TRACING(letter)                         \
    static void add_##letter(struct call *call) \
    {                                           \
        (void)call;                             \
        add(*#letter);                          \
    }
TRACING(a)
TRACING(b)
TRACING(c)
TRACING(f)
TRACING(s)
TRACING(x)
TRACING(y)

static void bracket(struct call *call)
{
    add('(');
    call_continue(call);
    add(')');
}

/* It fails for a queue of NULL. */
static cl_int driver_finish(cl_command_queue queue)
{
    add('D');
    return queue ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

/* It has room for 100 bytes. */
static cl_mem driver_create(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    (void)context, (void)flags, (void)host;
    add('D');
    size_at_driver = size;
    *status = size <= 100 ? CL_SUCCESS : CL_INVALID_BUFFER_SIZE;
    return size <= 100 ? (cl_mem)&buffer : NULL;
}

static cl_int driver_marker(cl_command_queue queue, cl_event *event)
{
    (void)queue;
    event_at_driver = event;
    return CL_SUCCESS;
}

static void answer(struct call *call)
{
    call_answer(call, CL_OUT_OF_RESOURCES);
}

static void note_size(struct call *call, const struct clCreateBuffer_args *args)
{
    (void)call;
    size_outside = args->size;
}

static void try_with_margin(struct call *call, const struct clCreateBuffer_args *args)
{
    struct clCreateBuffer_args larger = *args;
    larger.size += 10;
    call_continue_with(call, &larger);
    if (call->status != CL_SUCCESS)
        call_continue(call);
}

static void use_own_event(struct call *call)
{
    static cl_event own;
    call_continue_with_event(call, &own);
    assert_ptr_equal(event_at_driver, &own);
    assert_null(call_event(call));
    add('e');
}

static void do_it_here(struct call *call)
{
    call->result = &buffer;
}

static void observe_outer(void)
{
    AFTER(clFinish, add_b);
    AROUND(clFinish, bracket);
    ON_FAILURE(clFinish, add_f);
    BEFORE(clFinish, add_a);
    ON_SUCCESS(clFinish, add_s);
    AFTER(clFinish, add_c);

    BEFORE(clFlush, add_a);
    BEFORE(clFlush, answer);
    BEFORE(clFlush, add_b);
    ON_FAILURE(clFlush, add_f);

    AFTER(clCreateBuffer, note_size);
    AROUND(clEnqueueMarker, use_own_event);
    AROUND(clSVMAlloc, do_it_here);
}

static void observe_middle(void)
{
    AROUND(clCreateBuffer, try_with_margin);
}

static void observe_inner(void)
{
    const enum function_id ids[] = {CALL_clFinish, CALL_clFlush, CALL_clCreateBuffer,
                                    CALL_clSVMAlloc};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        add_hook(PHASE_BEFORE, ids[i], add_x);
        add_hook(PHASE_AFTER, ids[i], add_y);
    }
}

static void attach(void)
{
    static observer *const observers[] = {observe_outer, observe_middle, observe_inner};
    if (below.clFinish)
        return;
    below = (cl_icd_dispatch){.clFinish = driver_finish,
                              .clFlush = driver_finish,
                              .clEnqueueBarrier = driver_finish,
                              .clCreateBuffer = driver_create,
                              .clEnqueueMarker = driver_marker};
    assert_true(dispatch_attach(LEVEL_PROGRAM, observers, COUNT_OF(observers), &below, &table));
}

static void observers_nest_and_each_keeps_its_order(void **state)
{
    (void)state;
    attach();
    assert_int_equal(table.clFinish((cl_command_queue)&buffer), CL_SUCCESS);
    assert_trace("a(xDy)bsc");
    assert_int_equal(table.clFinish(NULL), CL_INVALID_COMMAND_QUEUE);
    assert_trace("a(xDy)bfc");
}

static void an_answered_call_goes_no_further_in(void **state)
{
    (void)state;
    attach();
    assert_int_equal(table.clFlush(NULL), CL_OUT_OF_RESOURCES);
    assert_trace("af");
}

static void a_call_without_hooks_goes_straight_to_the_driver(void **state)
{
    (void)state;
    attach();
    assert_true(table.clEnqueueBarrier == driver_finish);
}

static void changed_arguments_are_seen_only_inside(void **state)
{
    (void)state;
    attach();
    assert_ptr_equal(table.clCreateBuffer(NULL, 0, 50, NULL, NULL), &buffer);
    assert_trace("xDy");
    assert_int_equal(size_at_driver, 60);
    assert_int_equal(size_outside, 50);
    assert_int_equal(table.clEnqueueMarker(NULL, NULL), CL_SUCCESS);
    assert_trace("e");
}

static void the_program_gets_the_last_attempts_answer(void **state)
{
    (void)state;
    cl_int status = 1;
    attach();
    assert_ptr_equal(table.clCreateBuffer(NULL, 0, 95, NULL, &status), &buffer);
    assert_trace("xDyxDy");
    assert_int_equal(status, CL_SUCCESS);
    assert_null(table.clCreateBuffer(NULL, 0, 101, NULL, &status));
    assert_trace("xDyxDy");
    assert_int_equal(status, CL_INVALID_BUFFER_SIZE);
}

static void a_hook_can_take_the_drivers_place(void **state)
{
    (void)state;
    attach();
    assert_ptr_equal(table.clSVMAlloc(NULL, 0, 8, 0), &buffer);
    assert_trace("");
}

static void each_driver_has_its_own_extension_functions(void **state)
{
    (void)state;
    void *first = &table, *second = &below,
         *third = trace; /* a handle begins with its driver's table */
    const unsigned key = ALIAS_clSetKernelArgMemPointerINTEL;
    assert_true(driver_keep_extension((cl_platform_id)&first, key, (any_function *)add_a));
    assert_true(driver_extension(NULL, key) == (any_function *)add_a);
    assert_true(driver_keep_extension((cl_platform_id)&second, key, (any_function *)add_b));
    assert_true(driver_extension((const void *)&first, key) == (any_function *)add_a);
    assert_true(driver_extension((const void *)&second, key) == (any_function *)add_b);
    assert_true(!driver_extension((const void *)&third, key) && !driver_extension(NULL, key));
}

static void every_function_fits_the_limits(void **state)
{
    (void)state;
    EACH_FUNCTION (function) {
        assert_in_range(function->parameter_count, 1, MOST_PARAMETERS);
        assert_true(function->args_size <= 2 * sizeof(cl_ulong[MOST_PARAMETERS]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(observers_nest_and_each_keeps_its_order),
        cmocka_unit_test(an_answered_call_goes_no_further_in),
        cmocka_unit_test(a_call_without_hooks_goes_straight_to_the_driver),
        cmocka_unit_test(changed_arguments_are_seen_only_inside),
        cmocka_unit_test(the_program_gets_the_last_attempts_answer),
        cmocka_unit_test(a_hook_can_take_the_drivers_place),
        cmocka_unit_test(each_driver_has_its_own_extension_functions),
        cmocka_unit_test(every_function_fits_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
