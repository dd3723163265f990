#include "capture/modes.h"

#include "base/options.h"

#define UNOPTIMISED "-cl-opt-disable"
#define FAST_MATH "-cl-fast-relaxed-math"

static const char relaxed[] = FAST_MATH " -cl-unsafe-math-optimizations -cl-finite-math-only "
                                        "-cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero";

static bool has_any(const char *options, const char *wanted)
{
    SCOPED struct text words = {0};
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);)
        if (word_in(word.bytes, wanted))
            return true;
    return false;
}

/* A capture with some of the relaxed options keeps just those for fast math. */
void add_mode_options(enum mode mode, const char *captured, struct text *options)
{
    SCOPED struct text words = {0};
    options_split(captured, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);)
        if (mode == MODE_CAPTURED || (strcmp(word.bytes, UNOPTIMISED) != 0 &&
                                      (mode == MODE_FAST_MATH || !word_in(word.bytes, relaxed))))
            text_format(options, "%s ", word.bytes);
    if (mode == MODE_UNOPTIMISED)
        text_add(options, UNOPTIMISED);
    if (mode == MODE_FAST_MATH && !has_any(captured, relaxed))
        text_add(options, FAST_MATH);
}

enum mode captured_mode(const json_t *capture)
{
    const char *options = string_at(item_at(capture, "units", 0), "options");
    if (has_any(options, UNOPTIMISED))
        return has_any(options, relaxed) ? MODE_CAPTURED : MODE_UNOPTIMISED;
    return has_any(options, relaxed) ? MODE_FAST_MATH : MODE_PLAIN;
}

const char *mode_name(enum mode mode)
{
    static const char *const names[MODES] = {"as captured", "optimised", UNOPTIMISED, "fast math",
                                             "FP_CONTRACT OFF"};
    return names[mode];
}
