/* clsan compare -- PROGRAM. Two runs give each launch's checksums, and a third captures the first
 * launch of each kernel whose checksums differ. */
#include "base/files.h"
#include "capture/capture.h"
#include "cli/triage.h"
#include "compare/child.h"
#include "protocol/whereabouts.h"
#include "report/print.h"
#include "supervise/supervise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct side {
    int device;
    int status;
    json_t *launches; /* by number: {kernel, before, after} */
};

static void read_digests(const char *path, json_t *launches)
{
    struct text text = {0};
    read_file(path, (size_t)1 << 30, &text);
    for (char *rest = text.bytes, *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *number = strsep(&line, " "), *kernel = strsep(&line, " "),
                   *state = strsep(&line, " ");
        if (!state)
            continue;
        if (!json_object_get(launches, number))
            json_object_set_new(launches, number,
                                json_pack("{so}", "kernel", json_textf("%s", kernel)));
        json_object_set_new(json_object_get(launches, number), state,
                            json_textf("=%s", line ? line : ""));
    }
    text_free(&text);
}

/* What the program prints goes to standard error, and leaves the comparison on standard output. */
static bool run_side(char **program, struct side *side, struct triage_settings settings)
{
    struct text folder = {0};
    make_scratch(&folder);
    snprintf(settings.digests, sizeof settings.digests, "%s/digests", text_string(&folder));
    text_free(&folder);
    replace_file(settings.digests, (struct span){"", 0});
    settings.device = 1 + (unsigned)side->device;
    settings.is_trial = true;
    struct run run = {.program = program,
                      .settings.triage = settings,
                      .output = STDERR_FILENO,
                      .report = report_new()};
    complain("running on device %d, %s%s", side->device,
             string_at(json_array_get(devices_here(), (size_t)side->device), "name"),
             *settings.captures ? ", to capture" : "");
    lseek(STDIN_FILENO, 0, SEEK_SET);
    const bool has_run = supervise(&run) == 0;
    report_free(&run.report);
    side->status = run.status;
    if (side->launches)
        read_digests(settings.digests, side->launches);
    return has_run && !(WIFSIGNALED(run.status) &&
                        (WTERMSIG(run.status) == SIGINT || WTERMSIG(run.status) == SIGTERM));
}

static const json_t *launch_of(const struct side *side, unsigned long long number)
{
    char key[32];
    snprintf(key, sizeof key, "%llu", number);
    return json_object_get(side->launches, key);
}

static bool differ_in(const json_t *one, const json_t *other, const char *member)
{
    return strcmp(string_at(one, member), string_at(other, member)) != 0;
}

/* Gives the number of the launch at which the runs part ways, or 0. */
static unsigned long long choose_launches(const struct side sides[2], unsigned long long *chosen)
{
    json_t *seen = json_object();
    unsigned long long parting = 0;
    size_t left = json_object_size(sides[0].launches) + json_object_size(sides[1].launches);
    for (unsigned long long number = 1; left && !parting; number++) {
        const json_t *one = launch_of(&sides[0], number), *other = launch_of(&sides[1], number);
        left -= (one != NULL) + (other != NULL);
        if (differ_in(one, other, "kernel")) {
            parting = number;
        } else if (differ_in(one, other, "after") &&
                   json_object_size(seen) < MOST_CHOSEN_LAUNCHES &&
                   !json_object_get(seen, string_at(one, "kernel"))) {
            chosen[json_object_size(seen)] = number;
            json_object_set_new(seen, string_at(one, "kernel"), json_true());
        }
    }
    json_decref(seen);
    return parting;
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
    const size_t count = json_object_size(sides[0].launches);
    if (parting)
        return plain_result(
            "undecided", json_sprintf("the results agree until launch %llu, where the program "
                                      "launches `%s` on one device and `%s` on the other",
                                      parting, string_at(launch_of(&sides[0], parting), "kernel"),
                                      string_at(launch_of(&sides[1], parting), "kernel")));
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
static json_t *judge_launches(const struct side sides[2], const unsigned long long *chosen,
                              const char *drafts, const char *captures, double seconds)
{
    json_t *kept = NULL;
    for (size_t i = 0; i < MOST_CHOSEN_LAUNCHES && chosen[i] && !interruption(); i++) {
        const json_t *one = launch_of(&sides[0], chosen[i]),
                     *other = launch_of(&sides[1], chosen[i]);
        struct text name = {0}, draft = {0}, path = {0}, shown = {0};
        text_format(&name, "%04llu-%s", chosen[i], string_at(one, "kernel"));
        text_format(&draft, "%s/%s", drafts, text_string(&name));
        const bool is_captured =
            capture_publish(text_string(&draft), captures, text_string(&name), &path);
        add_shown(&shown, string_at(one, "kernel"));
        printf("%slaunch %llu, of kernel `%s`, is %s whose results differ%s\n", i ? "\n" : "",
               chosen[i], text_string(&shown), i ? "the next kernel's first" : "the first",
               differ_in(one, other, "before") ? "; so do its inputs" : "");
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
        json_object_set_new(result, "kernel", json_string(string_at(one, "kernel")));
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
    const json_t *devices = devices_here();
    char first[256];
    if (given ? !strchr(given, ',') : json_array_size(devices) < 2) {
        complain(given ? "--devices takes two, as in --devices=0,1"
                       : "comparing a program needs two devices, and there is one; with one, use "
                         "--capture-kernel and compare a capture");
        exit(EXIT_USAGE);
    }
    sides[1].device = given ? device_named(devices, strchr(given, ',') + 1) : 1;
    snprintf(first, sizeof first, "%.*s", given ? (int)strcspn(given, ",") : 1,
             given ? given : "0");
    sides[0].device = device_named(devices, first);
}

json_t *compare_program(char **program, const char *chosen, const char *captures, double seconds)
{
    static struct triage_settings settings;
    struct side sides[2] = {0};
    json_t *result = NULL;
    choose_devices(chosen, sides);
    sides[0].launches = json_object();
    sides[1].launches = json_object();
    if (run_side(program, &sides[0], settings) && run_side(program, &sides[1], settings)) {
        const unsigned long long parting = choose_launches(sides, settings.chosen);
        snprintf(settings.captures, sizeof settings.captures, "%s/" DRAFT_PREFIX "%d-all", captures,
                 getpid());
        if (!*settings.chosen)
            result = without_difference(sides, parting);
        else if (run_side(program, &(struct side){.device = sides[0].device}, settings))
            result = judge_launches(sides, settings.chosen, settings.captures, captures, seconds);
        remove_folder(settings.captures);
    }
    json_decref(sides[0].launches);
    json_decref(sides[1].launches);
    return result;
}
