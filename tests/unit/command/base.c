#include "base/files.h"
#include "base/json.h"
#include "base/options.h"
#include "base/store.h"

#include <errno.h>
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define SPAN(literal) ((struct span){literal, sizeof(literal) - 1})

static void a_cut_list_gives_only_its_whole_fields(void **state)
{
    (void)state;
    struct text list = {0};
    fields_add(&list, SPAN("a\0b"));
    const size_t first_end = list.length;
    fields_add(&list, SPAN("second"));
    for (size_t length = 0; length <= list.length; length++) {
        struct span rest = {list.bytes, length}, field;
        int count = 0;
        while (fields_take(&rest, &field))
            count++;
        assert_int_equal(count, (length >= first_end) + (length == list.length));
    }
    text_free(&list);
}

static void a_text_that_cannot_grow_says_so(void **state)
{
    (void)state;
    struct text text = {0};
    text_add(&text, "kept");
    assert_null(text_grow(&text, SIZE_MAX));
    text_add(&text, "lost");
    assert_true(text.failed);
    assert_string_equal(text_string(&text), "kept");
    text_free(&text);
}

static void options_keep_their_quoted_and_separate_values(void **state)
{
    (void)state;
    struct text words = {0};
    options_split(" -D A=1\t-I \"my files\"\n-w ", &words);
    struct span list = span_of(&words);
    assert_string_equal(fields_next(&list).bytes, "-DA=1");
    assert_string_equal(fields_next(&list).bytes, "-I\"my files\"");
    assert_string_equal(fields_next(&list).bytes, "-w");
    assert_int_equal(list.length, 0);
    text_free(&words);
}

static void json_leaves_out_what_is_not_utf8(void **state)
{
    (void)state;
    json_t *string = json_text(SPAN("caf\xe9 \xc3\xa9\xc3"));
    assert_string_equal(json_string_value(string), "caf \xc3\xa9");
    json_decref(string);
}

static void the_store_keeps_categories_apart_and_is_trimmed(void **state)
{
    (void)state;
    struct text value = {0};
    assert_true(make_folders("store/inner"));
    store_put("store", "one", SPAN("key"), SPAN("value"));
    assert_false(store_get("store", "two", SPAN("key"), &value));
    store_trim("store", 100);
    assert_true(store_get("store", "one", SPAN("key"), &value));
    assert_string_equal(value.bytes, "value");
    store_trim("store", 1);
    assert_false(store_get("store", "one", SPAN("key"), &value));
    text_free(&value);
}

static void only_small_regular_files_are_read(void **state)
{
    (void)state;
    struct text text = {0};
    assert_true(replace_file("file", SPAN("four")));
    assert_false(read_file("file", 3, &text));
    assert_int_equal(errno, EFBIG);
    assert_false(read_file("/dev/zero", 3, &text));
    assert_int_equal(errno, EINVAL);
}

static void a_text_may_be_formatted_into_itself(void **state)
{
    (void)state;
    struct text text = {0};
    text_add(&text, "ab");
    for (int i = 0; i < 12; i++)
        text_format(&text, "%s", text.bytes);
    assert_int_equal(strspn(text.bytes, "ab"), 2 << 12);
    text_free(&text);
}

static void searches_stop_at_the_end_and_pieces_may_be_empty(void **state)
{
    (void)state;
    char line[] = "a,;b", *rest = line;
    assert_string_equal(find_any_case("an ERRor", "Error"), "ERRor");
    assert_null(find_any_case("erro", "error"));
    assert_string_equal(span_find(SPAN("a\0aab"), SPAN("ab")), "ab");
    assert_null(span_find((struct span){"ab", 1}, SPAN("ab")));
    assert_string_equal(split_off(&rest, ",;"), "a");
    assert_string_equal(split_off(&rest, ",;"), "");
    assert_string_equal(split_off(&rest, ",;"), "b");
    assert_null(split_off(&rest, ",;"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_list_gives_only_its_whole_fields),
        cmocka_unit_test(a_text_that_cannot_grow_says_so),
        cmocka_unit_test(a_text_may_be_formatted_into_itself),
        cmocka_unit_test(searches_stop_at_the_end_and_pieces_may_be_empty),
        cmocka_unit_test(options_keep_their_quoted_and_separate_values),
        cmocka_unit_test(json_leaves_out_what_is_not_utf8),
        cmocka_unit_test(the_store_keeps_categories_apart_and_is_trimmed),
        cmocka_unit_test(only_small_regular_files_are_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
