#include "advice/causes.h"
#include "base/process.h"
#include "base/store.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"
#include "protocol/session.h"
#include "report/print.h"
#include "supervise/parts.h"

enum { LONGEST_PART_S = 30, TEST_NUMBERS = 7 };

bool run_part(const char *const *arguments, struct span input, struct text *output)
{
    const struct os_command command = {
        .arguments = arguments, .variables = rewriter_variables, .seconds = LONGEST_PART_S};
    const bool is_done = run_for_output(command, input, MESSAGE_LIMIT, output, NULL) == 0;
    if (!is_done)
        text_free(output);
    return is_done;
}

struct speeds measure(const struct hot_launch *hot, const struct test *test, const char *format,
                      ...)
{
    static bool has_complained;
    const size_t numbers[TEST_NUMBERS] = {test->bytes,    test->struct_bytes, test->range[0],
                                          test->range[1], test->range[2],     test->groups[0],
                                          test->groups[1]};
    const struct path program = part_path(SPEEDS_FILE);
    const struct timed_device *device = &hot->activity->device;
    SCOPED struct text options = {0}, key = {0}, answer = {0};
    TEXT_ADD_ARGUMENTS(&options, format);
    char words[TEST_NUMBERS][24];
    const char *arguments[TEST_NUMBERS + 4] = {program.bytes, device->name, text_string(&options)};
    text_format(&key, "%s %s %s", CLSAN_VERSION, device->identity, arguments[2]);
    for (size_t i = 0; i < TEST_NUMBERS; i++) {
        snprintf(words[i], sizeof words[i], "%zu", numbers[i]);
        text_format(&key, " %s", arguments[3 + i] = words[i]);
    }
    if (!store_get(session->cache, "speeds", span_of(&key), &answer) &&
        run_part(arguments, (struct span){"", 0}, &answer))
        store_put(session->cache, "speeds", span_of(&key), span_of(&answer));
    char *rest;
    const double items = (double)(test->range[0] * test->range[1] * test->range[2]);
    struct speeds speeds = {.slow = strtod(text_string(&answer), &rest) / items};
    speeds.fast = strtod(rest, NULL) / items;
    if (!(speeds.fast > 0)) {
        if (!has_complained)
            complain("a test of speed did not run on %s, so some advice may be missing",
                     arguments[1]);
        has_complained = true;
        speeds = (struct speeds){0};
    }
    return speeds;
}
