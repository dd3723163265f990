/* The bytes that calls name, as call_transfer decodes them. */
#include "layer/call/call.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static struct memory buffer = {.facts = {.type = CL_MEM_OBJECT_BUFFER, .size = 64}};
static struct memory image = {
    .facts = {.type = CL_MEM_OBJECT_IMAGE2D, .axes = 2, .lengths = {4, 3}, .pixel_size = 4}};
static char host[256];

/* It lasts until the next. */
static struct call *call_of(enum function_id id, const void *args)
{
    static struct call call;
    call = (struct call){.function = &functions[id], .args = args};
    return &call;
}

#define CALL(function, ...) call_of(CALL_##function, &(struct function##_args){__VA_ARGS__})
#define TRANSFER(...) call_transfer(CALL(__VA_ARGS__))
#define TRIPLE(...) ((const size_t[3]){__VA_ARGS__})

static void assert_box(const struct side *side, struct box expected)
{
    assert_int_equal(side->flaw, FLAW_NONE);
    assert_memory_equal(&side->box, &expected, sizeof expected);
}

static void a_read_goes_from_a_buffer_to_the_host(void **state)
{
    (void)state;
    const struct transfer *read = TRANSFER(clEnqueueReadBuffer, .objects.buffer = &buffer,
                                           .offset = 8, .size = 56, .ptr = host);
    assert_int_equal(read->kind, TRANSFER_READ);
    assert_box(&read->from, box_of_run(8, 56));
    assert_box(&read->to, box_of_run(0, 56));
    assert_ptr_equal(read->to.host, host);
    assert_int_equal(read->bytes, 56);
}

static enum flaw flaw_of_fill(struct memory *memory, size_t offset, size_t size)
{
    const struct side *side =
        &TRANSFER(clEnqueueFillBuffer, .objects.buffer = memory, .offset = offset, .size = size)
             ->to;
    assert_int_equal(side->box.width, 0);
    return side->flaw;
}

static void a_run_that_is_not_all_there_has_no_box(void **state)
{
    (void)state;
    assert_int_equal(flaw_of_fill(&buffer, 8, 57), FLAW_OUTSIDE);
    assert_int_equal(flaw_of_fill(&buffer, SIZE_MAX - 3, 8), FLAW_OUTSIDE);
    assert_int_equal(flaw_of_fill(&image, 0, 4), FLAW_TYPE);
    assert_int_equal(flaw_of_fill(NULL, 0, 4), FLAW_UNKNOWN);
}

static void each_end_of_a_rectangle_has_its_own_pitches(void **state)
{
    (void)state;
    const struct transfer *write = TRANSFER(
        clEnqueueWriteBufferRect, .objects.buffer = &buffer, .buffer_origin = TRIPLE(2, 1),
        .host_origin = TRIPLE(0), .region = TRIPLE(4, 3, 1), .buffer_row_pitch = 16, .ptr = host);
    assert_box(&write->to, (struct box){18, 4, 3, 16, 1, 48});
    assert_box(&write->from, box_of_run(0, 12));
    assert_int_equal(write->bytes, 12);
}

static void pixels_are_counted_in_bytes(void **state)
{
    (void)state;
    const struct transfer *copy =
        TRANSFER(clEnqueueCopyImageToBuffer, .objects = {NULL, &image, &buffer},
                 .src_origin = TRIPLE(1, 1), .region = TRIPLE(2, 2, 1), .dst_offset = 4);
    assert_box(&copy->from, (struct box){20, 8, 2, 16, 1, 48});
    assert_box(&copy->to, box_of_run(4, 16));
    assert_int_equal(TRANSFER(clEnqueueFillImage, .objects.image = &image, .origin = TRIPLE(0, 2),
                              .region = TRIPLE(1, 2, 1))
                         ->to.flaw,
                     FLAW_OUTSIDE);
}

static void missing_sizes_are_not_followed(void **state)
{
    (void)state;
    const struct transfer *read =
        TRANSFER(clEnqueueReadImage, .objects.image = &image, .ptr = host);
    assert_int_equal(read->from.flaw, FLAW_UNKNOWN);
    assert_int_equal(read->to.box.width, 0);
}

static void a_map_of_a_sub_buffer_is_placed_in_the_whole(void **state)
{
    (void)state;
    struct memory part = {
        .object.parent = &buffer.object,
        .facts = {.type = CL_MEM_OBJECT_BUFFER, .size = 16, .is_part = true, .offset = 32}};
    buffer.object.class = &memory_class;
    const struct mapping *mapping = &TRANSFER(clEnqueueMapBuffer, .objects.buffer = &part,
                                              .map_flags = CL_MAP_WRITE, .offset = 4, .size = 8)
                                         ->mapping;
    assert_true(mapping->owner == &part && mapping->whole == &buffer && mapping->writes);
    assert_int_equal(mapping->box.start, 36);
}

static void only_transfers_with_the_host_can_block(void **state)
{
    (void)state;
    EACH_FUNCTION (function) {
        const enum transfer_kind kind = function->transfer;
        assert_int_equal(parameter_with(function, ROLE_BLOCKING) != NULL,
                         kind == TRANSFER_READ || kind == TRANSFER_WRITE || kind == TRANSFER_MAP ||
                             function->id == CALL_clEnqueueSVMMemcpy);
    }
    assert_true(call_blocks(CALL(clEnqueueWriteImage, .blocking_write = CL_TRUE)));
    assert_false(call_blocks(CALL(clEnqueueWriteImage, .input_row_pitch = 1)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_goes_from_a_buffer_to_the_host),
        cmocka_unit_test(a_run_that_is_not_all_there_has_no_box),
        cmocka_unit_test(each_end_of_a_rectangle_has_its_own_pitches),
        cmocka_unit_test(pixels_are_counted_in_bytes),
        cmocka_unit_test(missing_sizes_are_not_followed),
        cmocka_unit_test(a_map_of_a_sub_buffer_is_placed_in_the_whole),
        cmocka_unit_test(only_transfers_with_the_host_can_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
