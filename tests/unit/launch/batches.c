/* How fault buffers come back from a device that does not share the host's memory. */
#include "layer/launch/batches.h"

#include "fixture.h"
#include "layer/launch/batch_memory.h"

static char handle; /* stands for every buffer and event */
static int buffers, events, reads;
static cl_command_queue_properties queue_flags;

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    (void)context, (void)flags, (void)size, (void)host, (void)status;
    buffers++;
    return (cl_mem)&handle;
}

static cl_int release_buffer(cl_mem buffer)
{
    buffers -= buffer != NULL;
    return CL_SUCCESS;
}

static cl_int retain_event(cl_event event)
{
    events += event != NULL;
    return CL_SUCCESS;
}

static cl_int release_event(cl_event event)
{
    events -= event != NULL;
    return CL_SUCCESS;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t size, void *host, cl_uint count, const cl_event *waits,
                          cl_event *event)
{
    (void)queue, (void)buffer, (void)offset, (void)size, (void)host;
    assert_true(!blocks && count == 1 && waits[0]);
    reads++;
    return retain_event(*event = (cl_event)&handle);
}

static cl_int query_queue(cl_command_queue queue, cl_command_queue_info name, size_t room,
                          void *value, size_t *needed)
{
    (void)queue, (void)name, (void)needed;
    memcpy(value, &queue_flags, room);
    return CL_SUCCESS;
}

static int set_up(void **state)
{
    start_afresh(state);
    driver.clCreateBuffer = create_buffer;
    driver.clReleaseMemObject = release_buffer;
    driver.clRetainEvent = retain_event;
    driver.clReleaseEvent = release_event;
    driver.clEnqueueReadBuffer = read_buffer;
    native_driver.clGetCommandQueueInfo = query_queue;
    queue_flags = 0;
    return 0;
}

/* Nothing outlives the twin. */
static int tear_down(void **state)
{
    (void)state;
    object_drop(twin.history);
    return buffers || events || twin.object.holds != 1;
}

static struct fault_buffer *launch(void)
{
    const struct fault_buffer_setup setup =
        fault_buffer_setup_for(&twin, (struct span){"", 0}, false);
    struct fault_buffer *buffer = fault_buffer_take(&twin, NULL, &setup);
    assert_true(fault_buffer_is_clean(buffer));
    fault_buffer_launched(buffer, (cl_event)&handle);
    return buffer;
}

/* Makes 64 launches, waits for them, and gives how many reads that took. */
static int reads_for_a_stream(bool has_fault)
{
    struct fault_buffer *launched[64];
    reads = 0;
    for (size_t i = 0; i < COUNT_OF(launched); i++)
        launched[i] = launch();
    fetch_batches(false);
    fault_records(launched[COUNT_OF(launched) - 1])->key = has_fault;
    for (size_t i = 0; i < COUNT_OF(launched); i++)
        fault_buffer_give_back(launched[i]);
    return reads;
}

static void clean_launches_share_a_read_until_one_has_a_fault(void **state)
{
    (void)state;
    assert_int_equal(reads_for_a_stream(false), 64);
    assert_int_equal(reads_for_a_stream(true), 1);
    assert_int_equal(reads_for_a_stream(false), 64);
}

static void launches_that_may_be_overtaken_or_stopped_share_none(void **state)
{
    (void)state;
    reads_for_a_stream(false);
    queue_flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    assert_int_equal(reads_for_a_stream(false), 64);
    queue_flags = 0;
    session->settings.kernel_timeout = 1;
    assert_int_equal(reads_for_a_stream(false), 64);
}

static void an_open_batch_is_read_when_it_is_fetched(void **state)
{
    (void)state;
    reads_for_a_stream(false);
    struct fault_buffer *buffer = launch();
    assert_int_equal(fault_buffer_state(buffer), CL_QUEUED);
    assert_null(buffer->batch->fetched);
    fetch_batches(false);
    assert_non_null(buffer->batch->fetched);
    fault_buffer_give_back(buffer);
}

#define BATCH_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BATCH_TEST(clean_launches_share_a_read_until_one_has_a_fault),
        BATCH_TEST(launches_that_may_be_overtaken_or_stopped_share_none),
        BATCH_TEST(an_open_batch_is_read_when_it_is_fetched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
