/* clsan compare -- PROGRAM. Two runs give each launch's checksums, and a third captures the first
 * launch of each kernel whose checksums differ. */
#include "base/files.h"
#include "capture/capture.h"
#include "compare/compare.h"
#include "compare/devices.h"
#include "report/print.h"
#include "supervise/child.h"
#include "supervise/supervise.h"

/* A launch's checksums, from its lines in the file of digests. What is missing is NULL. */
struct digest {
    const char *kernel, *before, *after;
};

/* The runs on the two devices. */
static struct side {
    int device, status;
    struct text lines, digests; /* the second by the launch's number, less 1 */
    size_t launches;
} sides[2];

/* Once the launches are chosen, `captures` in it is a folder of drafts. */
static struct settings settings;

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

/* What the program prints goes to standard error, and leaves the comparison on standard output. */
static bool run_side(char **program, struct side *side)
{
    SCOPED struct text folder = {0};
    make_scratch(&folder);
    snprintf(settings.digests, sizeof settings.digests, "%s/digests", text_string(&folder));
    replace_file(settings.digests, (struct span){"", 0});
    settings.device = 1 + (unsigned)side->device;
    settings.is_nested = true;
    struct run run = {
        .program = program, .settings = settings, .output = OS_ERRORS, .report = report_new()};
    complain("running on device %d, %s%s", side->device, device_name(side->device),
             *settings.captures ? ", to capture" : "");
    os_rewind(OS_INPUT);
    const bool has_run = supervise(&run) == 0;
    run_free(&run);
    side->status = run.ending.status;
    if (!*settings.captures)
        read_digests(settings.digests, side);
    return has_run && os_signal_kind(run.ending.signal) != OS_SIGNAL_INTERRUPT;
}

static struct digest digest_of(int side, uint64_t number)
{
    const struct text *digests = &sides[side].digests;
    const bool is_listed = number <= digests->length / sizeof(struct digest);
    return is_listed ? ((const struct digest *)digests->bytes)[number - 1] : (struct digest){0};
}

static const char *kernel_of(int side, uint64_t number)
{
    const char *kernel = digest_of(side, number).kernel;
    return kernel ? kernel : "";
}

static bool differ(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) != 0 : one != other;
}

/* Gives the number of the launch at which the runs diverge, or 0. */
static uint64_t choose_launches(uint64_t *chosen)
{
    size_t left = sides[0].launches + sides[1].launches, count = 0;
    for (uint64_t number = 1; left; number++) {
        const struct digest one = digest_of(0, number), other = digest_of(1, number);
        if (differ(one.kernel, other.kernel))
            return number;
        left -= one.kernel ? 2 : 0;
        bool is_wanted = differ(one.after, other.after) && count < MOST_CHOSEN_LAUNCHES;
        for (size_t i = 0; is_wanted && i < count; i++)
            is_wanted = differ(kernel_of(0, chosen[i]), one.kernel);
        if (is_wanted)
            chosen[count++] = number;
    }
    return 0;
}

/* Prints a verdict that has one sentence of evidence, and gives its JSON. */
PRINTF_LIKE(2) static json_t *conclude(const char *verdict, const char *format, ...)
{
    SCOPED struct text words = {0}, shown = {0};
    TEXT_ADD_ARGUMENTS(&words, format);
    json_t *sentence = json_text(span_of(&words));
    add_shown(&shown, json_string_value(sentence));
    printf("verdict: %s\n  = %s\n", verdict, text_string(&shown));
    return json_pack("{si ss s[o] s[] s[]}", "version", 1, "verdict", verdict, "evidence", sentence,
                     "runs", "findings");
}

static json_t *without_difference(unsigned long long diverging)
{
    const size_t count = sides[0].launches;
    if (diverging)
        return conclude("undecided",
                        "the results agree until launch %llu, where the program "
                        "launches `%s` on one device and `%s` on the other",
                        diverging, kernel_of(0, diverging), kernel_of(1, diverging));
    if (!count)
        return conclude("undecided", "the program made no launch that clsan could follow");
    if (sides[0].status != sides[1].status)
        return conclude("undecided",
                        "%zu launches give the same results, yet the program ends differently",
                        count);
    return conclude("agree", "%zu launch%s the same results on both devices", count,
                    count == 1 ? " gives" : "es give");
}

/* Publishes a launch's capture, and compares that. Gives NULL if it is interrupted. */
static json_t *judge_launch(unsigned long long number, bool is_first, const char *captures,
                            double seconds)
{
    const char *kernel = kernel_of(0, number);
    SCOPED struct text name = text_new("%04llu-%s", number, kernel), path = {0}, shown = {0};
    SCOPED struct text draft = text_new("%s/%s", settings.captures, text_string(&name));
    const bool is_captured =
        capture_publish(text_string(&draft), captures, text_string(&name), &path);
    add_shown(&shown, kernel);
    printf("%slaunch %llu, of kernel `%s`, is %s whose results differ%s\n", is_first ? "" : "\n",
           number, text_string(&shown), is_first ? "the first" : "the next kernel's first",
           differ(digest_of(0, number).before, digest_of(1, number).before) ? "; so do its inputs"
                                                                            : "");
    printf(is_captured ? "it is captured in %s\n\n" : "it could not be captured in %s\n\n",
           is_captured ? path.bytes : captures);
    fflush(stdout);
    json_t *result = is_captured
                         ? compare_capture(path.bytes, seconds)
                         : conclude("undecided", "without a capture, the cause is not known");
    const bool agrees = strcmp(string_at(result, "verdict"), "agree") == 0;
    if (agrees && !is_first) {
        printf("so its differences come from earlier launches\n");
    } else if (agrees) {
        json_decref(result);
        result = conclude("undecided", "from the same inputs, the devices agree: look at what the "
                                       "host gives this launch");
    }
    set_integer(result, "launch", number);
    json_object_set_new(result, "kernel", json_string(kernel));
    if (is_captured)
        json_object_set_new(result, "capture", json_text(span_of(&path)));
    return result;
}

/* A launch that differs only by rounding may hide a later one that is wrong. */
static json_t *judge_launches(const uint64_t *chosen, const char *captures, double seconds)
{
    json_t *kept = NULL;
    for (size_t i = 0; i < MOST_CHOSEN_LAUNCHES && chosen[i] && !interruption(); i++) {
        json_t *result = judge_launch(chosen[i], i == 0, captures, seconds);
        const bool is_decisive = word_in(string_at(result, "verdict"), "program driver");
        json_decref(!kept || is_decisive ? kept : result);
        kept = !kept || is_decisive ? result : kept;
        if (is_decisive)
            break;
    }
    if (chosen[1] && kept)
        printf("\nverdict for the program: %s, at launch %lld\n", string_at(kept, "verdict"),
               integer_at(kept, "launch"));
    return kept;
}

static void choose_devices(const char *given)
{
    require_device();
    if (!given && device_count() < 2)
        exit_with(EXIT_USAGE,
                  "comparing a program needs two devices, and there is one; with one, use "
                  "--capture-kernel and compare a capture");
    SCOPED struct text names = text_new("%s", given ? given : "0,1");
    char *second = names.bytes, *first = split_off(&second, ",");
    if (!second)
        exit_with(EXIT_USAGE, "--devices takes two, as in --devices=0,1");
    sides[1].device = device_named(second);
    sides[0].device = device_named(first);
}

json_t *compare_program(char **program, const char *devices, const char *captures, double seconds)
{
    choose_devices(devices);
    if (!run_side(program, &sides[0]) || !run_side(program, &sides[1]))
        return NULL;
    const unsigned long long diverging = choose_launches(settings.chosen);
    if (!*settings.chosen)
        return without_difference(diverging);
    snprintf(settings.captures, sizeof settings.captures, "%s/" DRAFT_PREFIX "%d-all", captures,
             os_process_id());
    json_t *result = NULL;
    if (run_side(program, &(struct side){.device = sides[0].device}))
        result = judge_launches(settings.chosen, captures, seconds);
    os_remove_folder(settings.captures);
    return result;
}
