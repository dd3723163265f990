#include "support/kernels.h"

#include "capture/directives.h"

static bool includes(const char *source)
{
    struct directives at = {.rest = {source, strlen(source)}};
    return next_directive(&at) && is_inclusion(&at);
}

TEST(an_inclusion_is_found_where_clang_finds_one)
{
    assert_true(includes("int a;\n\xc2\xa0#\xe2\x80\x83include \"x\""));
    assert_true(includes("\xef\xbb\xbf/* \n */ %:include \"x\""));
    assert_false(includes("int a; #include \"x\""));
    assert_false(includes("// \\\\\n#include \"x\""));
}

TEST(a_marker_keeps_the_file_unless_it_names_one)
{
    const char *source = "#line /* 1 */ 20\n# 3 \"caf\\303\\251.h\" 1\n#pragma once\n";
    const struct tokens tokens = tokenize((struct span){source, strlen(source)});
    struct marker marker = {.file = "first"};
    assert_true(read_marker(&tokens.at[0], &marker) && marker.line == 20 && !marker.enters);
    assert_string_equal(marker.file, "first");
    assert_true(read_marker(&tokens.at[1], &marker) && marker.enters);
    assert_false(read_marker(&tokens.at[2], &marker));
    assert_int_equal(marker.line, 3);
    assert_string_equal(marker.file, "caf\xc3\xa9.h");
}
