/* clsan compare -- PROGRAM. Two runs give each launch's checksums, and a third captures the first
 * launch of each kernel whose checksums differ. */
#include "base/files.h"
#include "capture/capture.h"
#include "compare/compare.h"
#include "compare/devices.h"
#include "report/print.h"
#include "supervise/child.h"
#include "supervise/supervise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A launch's checksums, from its lines in the file of digests. What is missing is NULL. */
struct digest {
    const char *kernel, *before, *after;
};

/* The run on one device. */
struct side {
    int device, status;
    struct text lines, digests; /* the second by the launch's number, less 1 */
    size_t launches;
};

static void read_digests(const char *path, struct side *side)
{
    read_file(path, (size_t)1 << 30, &side->lines);
    for (char *rest = side->lines.bytes, *line; (line = split_off(&rest, "\n")) && *line;) {
        const size_t number = strtoull(split_off(&line, " "), NULL, 10);
        const char *kernel = split_off(&line, " "), *state = split_off(&line, " ");
        while (state && side->digests.length / sizeof(struct digest) < number)
            if (!text_grow(&side->digests, sizeof(struct digest)))
                return;
        if (!state || !number)
            continue;
        struct digest *digest = (struct digest *)side->digests.bytes + number - 1;
        side->launches += !digest->kernel;
        digest->kernel = kernel;
        *(strcmp(state, "before") == 0 ? &digest->before : &digest->after) = line ? line : "";
    }
}

static void side_free(struct side *side)
{
    text_free(&side->lines);
    text_free(&side->digests);
}

/* What the program prints goes to standard error, and leaves the comparison on standard output. */
static bool run_side(char **program, struct side *side, struct settings settings)
{
    struct text folder = {0};
    make_scratch(&folder);
    snprintf(settings.digests, sizeof settings.digests, "%s/digests", text_string(&folder));
    text_free(&folder);
    replace_file(settings.digests, (struct span){"", 0});
    settings.device = 1 + (unsigned)side->device;
    settings.is_nested = true;
    struct run run = {
        .program = program, .settings = settings, .output = OS_ERRORS, .report = report_new()};
    complain("running on device %d, %s%s", side->device, list_devices()->items[side->device].name,
             *settings.captures ? ", to capture" : "");
    os_rewind(OS_INPUT);
    const bool has_run = supervise(&run) == 0;
    run_free(&run);
    side->status = run.ending.status;
    if (!*settings.captures)
        read_digests(settings.digests, side);
    return has_run && os_signal_kind(run.ending.signal) != OS_SIGNAL_INTERRUPT;
}

static struct digest digest_of(const struct side *side, uint64_t number)
{
    return number <= side->digests.length / sizeof(struct digest)
               ? ((const struct digest *)side->digests.bytes)[number - 1]
               : (struct digest){0};
}

static const char *kernel_of(const struct side *side, uint64_t number)
{
    const char *kernel = digest_of(side, number).kernel;
    return kernel ? kernel : "";
}

static bool differ(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) != 0 : one != other;
}

/* Gives the number of the launch at which the runs part ways, or 0. */
static uint64_t choose_launches(const struct side sides[2], uint64_t *chosen)
{
    size_t left = sides[0].launches + sides[1].launches, count = 0;
    for (uint64_t number = 1; left; number++) {
        const struct digest one = digest_of(&sides[0], number),
                            other = digest_of(&sides[1], number);
        if (differ(one.kernel, other.kernel))
            return number;
        left -= one.kernel ? 2 : 0;
        bool is_wanted = differ(one.after, other.after) && count < MOST_CHOSEN_LAUNCHES;
        for (size_t i = 0; is_wanted && i < count; i++)
            is_wanted = differ(kernel_of(&sides[0], chosen[i]), one.kernel);
        if (is_wanted)
            chosen[count++] = number;
    }
    return 0;
}

static json_t *plain_result(const char *verdict, json_t *sentence)
{
    struct text shown = {0};
    add_shown(&shown, json_string_value(sentence));
    printf("verdict: %s\n  = %s\n", verdict, text_string(&shown));
    text_free(&shown);
    return json_pack("{si ss s[o] s[] s[]}", "version", 1, "verdict", verdict, "evidence", sentence,
                     "runs", "findings");
}

static json_t *without_difference(const struct side sides[2], unsigned long long parting)
{
    const size_t count = sides[0].launches;
    if (parting)
        return plain_result("undecided",
                            json_textf("the results agree until launch %llu, where the program "
                                       "launches `%s` on one device and `%s` on the other",
                                       parting, kernel_of(&sides[0], parting),
                                       kernel_of(&sides[1], parting)));
    if (!count)
        return plain_result("undecided",
                            json_string("the program made no launch that clsan could follow"));
    if (sides[0].status != sides[1].status)
        return plain_result(
            "undecided",
            json_sprintf("%zu launches give the same results, yet the program ends differently",
                         count));
    return plain_result("agree", json_sprintf("%zu launch%s the same results on both devices",
                                              count, count == 1 ? " gives" : "es give"));
}

/* A launch that differs only by rounding may hide a later one that is wrong. */
static json_t *judge_launches(const struct side sides[2], const uint64_t *chosen,
                              const char *drafts, const char *captures, double seconds)
{
    json_t *kept = NULL;
    for (size_t i = 0; i < MOST_CHOSEN_LAUNCHES && chosen[i] && !interruption(); i++) {
        const unsigned long long number = chosen[i];
        const char *kernel = kernel_of(&sides[0], number);
        struct text name = {0}, draft = {0}, path = {0}, shown = {0};
        text_format(&name, "%04llu-%s", number, kernel);
        text_format(&draft, "%s/%s", drafts, text_string(&name));
        const bool is_captured =
            capture_publish(text_string(&draft), captures, text_string(&name), &path);
        add_shown(&shown, kernel);
        printf("%slaunch %llu, of kernel `%s`, is %s whose results differ%s\n", i ? "\n" : "",
               number, text_string(&shown), i ? "the next kernel's first" : "the first",
               differ(digest_of(&sides[0], number).before, digest_of(&sides[1], number).before)
                   ? "; so do its inputs"
                   : "");
        printf(is_captured ? "it is captured in %s\n\n" : "it could not be captured in %s\n\n",
               is_captured ? path.bytes : captures);
        fflush(stdout);
        json_t *result = is_captured ? compare_capture(path.bytes, seconds) : NULL;
        const bool agrees = strcmp(string_at(result, "verdict"), "agree") == 0;
        if (agrees && kept) {
            printf("so its differences come from earlier launches\n");
        } else if (!result || agrees) {
            json_decref(result);
            result = plain_result("undecided",
                                  json_string(is_captured
                                                  ? "from the same inputs, the devices agree: look "
                                                    "at what the host gives this launch"
                                                  : "without a capture, the cause is not known"));
        }
        json_object_set_new(result, "launch", json_integer((json_int_t)chosen[i]));
        json_object_set_new(result, "kernel", json_string(kernel));
        if (is_captured)
            json_object_set_new(result, "capture", json_text(span_of(&path)));
        const bool is_decisive = word_in(string_at(result, "verdict"), "program driver");
        json_decref(kept && is_decisive ? kept : kept ? result : NULL);
        kept = !kept || is_decisive ? result : kept;
        text_free(&name);
        text_free(&draft);
        text_free(&path);
        text_free(&shown);
        if (is_decisive)
            break;
    }
    if (chosen[1] && kept)
        printf("\nverdict for the program: %s, at launch %lld\n", string_at(kept, "verdict"),
               integer_at(kept, "launch"));
    return kept;
}

static void choose_devices(const char *given, struct side sides[2])
{
    const size_t count = required_devices()->count;
    char first[256];
    if (given ? !strchr(given, ',') : count < 2) {
        complain(given ? "--devices takes two, as in --devices=0,1"
                       : "comparing a program needs two devices, and there is one; with one, use "
                         "--capture-kernel and compare a capture");
        exit(EXIT_USAGE);
    }
    sides[1].device = given ? device_named(strchr(given, ',') + 1) : 1;
    snprintf(first, sizeof first, "%.*s", given ? (int)strcspn(given, ",") : 1,
             given ? given : "0");
    sides[0].device = device_named(first);
}

json_t *compare_program(char **program, const char *devices, const char *captures, double seconds)
{
    static struct settings settings;
    struct side sides[2] = {0};
    json_t *result = NULL;
    choose_devices(devices, sides);
    if (run_side(program, &sides[0], settings) && run_side(program, &sides[1], settings)) {
        const unsigned long long parting = choose_launches(sides, settings.chosen);
        snprintf(settings.captures, sizeof settings.captures, "%s/" DRAFT_PREFIX "%d-all", captures,
                 os_process_id());
        if (!*settings.chosen)
            result = without_difference(sides, parting);
        else if (run_side(program, &(struct side){.device = sides[0].device}, settings))
            result = judge_launches(sides, settings.chosen, settings.captures, captures, seconds);
        os_remove_folder(settings.captures);
    }
    side_free(&sides[0]);
    side_free(&sides[1]);
    return result;
}
