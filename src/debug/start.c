#include "debug/start.h"

#include "debug/items.h"
#include "debug/motion.h"
#include "debug/output.h"
#include "debug/range.h"
#include "os/file.h"
#include "protocol/programs.h"
#include "report/print.h"
#include "supervise/child.h"
#include "supervise/replay.h"
#include "trace/occurrence.h"

/* A launch that is known to hang is not waited for so long. */
enum { USUAL_SECONDS = 20, HANG_SECONDS = 2, COMPILING_SECONDS = 120 };

#define KERNEL_FAULTS                                                                   \
    "out-of-bounds misaligned access-flags image-access arithmetic uninitialized-read " \
    "data-race barrier-divergence kernel-hang"

/* A finding of a report has its place in "source", and one of a capture in itself. */
static const json_t *place_in(const json_t *finding)
{
    const json_t *place = item_at(finding, "source", 0);
    return place ? place : finding;
}

static void read_ids(const json_t *capture, const json_t *finding, uint64_t ids[3])
{
    const json_t *mark = json_object_get(finding, "occurrence");
    for (size_t i = 0; i < 3; i++) {
        const json_t *id = item_at(mark, "item", i);
        ids[i] = id ? (uint64_t)json_integer_value(id) : range_size(capture, "offset", i);
    }
}

/* The first error in the kernel's code; in that work-item, unless it is NULL; and at the place of
 * `like`, unless that is. */
static const json_t *first_fault(const json_t *capture, const json_t *findings,
                                 const uint64_t *item, const json_t *like)
{
    EACH_ITEM (finding, findings) {
        const json_int_t line = integer_at(place_in(finding), "line");
        uint64_t ids[3];
        read_ids(capture, finding, ids);
        if (line && word_in(string_at(finding, "kind"), KERNEL_FAULTS) &&
            strcmp(string_at(finding, "severity"), "error") == 0 &&
            (!item || (json_object_get(finding, "occurrence") && !memcmp(ids, item, sizeof ids))) &&
            (!like || (line == integer_at(like, "line") &&
                       strcmp(string_at(finding, "kind"), string_at(like, "kind")) == 0)))
            return finding;
    }
    return NULL;
}

static bool has_hung(const json_t *capture)
{
    EACH_AT (finding, capture, "findings")
        if (strcmp(string_at(finding, "kind"), "kernel-hang") == 0)
            return true;
    return false;
}

/* The findings of a checked replay, as print_finding takes them. */
static json_t *find_faults(const struct debuggee *debuggee)
{
    struct replay replay = {.capture = debuggee->folder,
                            .device = debuggee->device,
                            .is_checked = true,
                            .kernel_seconds = debuggee->seconds,
                            .seconds = debuggee->seconds + COMPILING_SECONDS};
    struct report report = report_new();
    json_t *findings = json_array();
    run_replay(&replay);
    SCOPED struct text path = text_new("%s/report.json", text_string(&replay.folder)),
                       problem = {0};
    report_load(&report, text_string(&path), &problem);
    EACH_MEMBER (identity, finding, report.findings)
        json_array_append(findings, finding);
    report_free(&report);
    replay_free(&replay);
    return findings;
}

static void say_finding(const json_t *finding)
{
    if (items_at(finding, "source")) {
        print_to(OS_OUTPUT, NULL);
        print_finding(finding);
        return;
    }
    say("error[%s]: %s", string_at(finding, "kind"), string_at(finding, "message"));
    say("  --> %s:%lld", string_at(finding, "file"), integer_at(finding, "line"));
    say("   = found when the launch was captured; a replay does not show it in this work-item\n");
}

/* The capture's own first fault counts most. A replay has the whole finding, but cannot show a
 * fault that comes of the program's earlier commands, such as a buffer that nothing wrote. */
static const json_t *choose_fault(const json_t *capture, const json_t *replayed,
                                  const uint64_t *item)
{
    const json_t *kept = first_fault(capture, json_object_get(capture, "findings"), item, NULL);
    const json_t *again = first_fault(capture, replayed, item, kept);
    return again ? again : kept;
}

static size_t find_moment(const struct trace *trace, const json_t *finding)
{
    json_auto_t *line = json_pack("{sI}", "line", integer_at(place_in(finding), "line"));
    const json_t *mark = json_object_get(finding, "occurrence");
    const size_t moment = moment_of_fault(trace, mark ? mark : line);
    struct occurrence found;
    if (moment == trace->event_count)
        say("The work-item does not come to the fault's line in this run.");
    else if (!trace->was_stopped &&
             (!mark || !find_occurrence(trace, mark, &found) || !found.is_only_one))
        say("This is a visit to the fault's line; the fault may be at a later one.");
    return moment == trace->event_count ? NO_FAULT : moment;
}

size_t record_first_trace(struct debuggee *debuggee, const char *item)
{
    const json_t *capture = debuggee->capture;
    uint64_t ids[3];
    if (debuggee->seconds <= 0)
        debuggee->seconds = has_hung(capture) ? HANG_SECONDS : USUAL_SECONDS;
    debuggee_open(debuggee);
    read_item(capture, item, ids, &debuggee->problem);
    if (os_is_terminal(OS_ERRORS))
        complain("running the launch with checks, and then to trace it");
    json_t *replayed = find_faults(debuggee);
    const json_t *fault = choose_fault(capture, replayed, *item ? ids : NULL);
    if (fault) {
        say_finding(fault);
        read_ids(capture, fault, ids);
    }
    if (!record_item(debuggee, ids, (struct window){0})) {
        json_decref(replayed);
        exit_with(interruption() ? os_status_for_signal(interruption()) : EXIT_SETUP,
                  "cannot trace the launch: %s", text_string(&debuggee->problem));
    }
    say_item(debuggee);
    if (!fault && *item && choose_fault(capture, replayed, NULL))
        say("The launch has a fault; without --item, clsan begins at it.");
    const size_t moment = fault ? find_moment(debuggee->trace, fault) : NO_FAULT;
    json_decref(replayed);
    return moment;
}

void begin_debugging(struct debugger *debugger, const char *item)
{
    const size_t fault = record_first_trace(&debugger->debuggee, item);
    debugger->moment = fault == NO_FAULT ? debugger->debuggee.trace->steps[0].moment : fault;
    say_arrival(debugger);
}
