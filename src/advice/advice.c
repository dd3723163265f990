#include "advice/advice.h"

#include "advice/causes.h"
#include "advice/sources.h"
#include "report/print.h"

enum { MOST_EXAMINED = 12, FEWEST_BUILDS = 4, FEWEST_ALLOCATIONS = 16 };

static const double shortest_launch = 1e5, shortest_total = 2e6, least_share = 0.02;
static const double churned_bytes = 256 << 20;

PRINTF_LIKE(5)
static json_t *add_finding(json_t *advice, const struct activity *at, const char *cause,
                           json_int_t count, const char *format, ...)
{
    SCOPED struct text message = {0};
    TEXT_ADD_ARGUMENTS(&message, format);
    json_t *finding = finding_new("performance", SEVERITY_NOTE, "%s", text_string(&message));
    set_integer(finding, "count", count);
    finding_set(finding, "key", "%s", cause);
    json_object_set(finding, "stack", json_object_get(at->description, "stack"));
    json_object_set(finding, "folder", json_object_get(at->description, "folder"));
    return json_array_append_new(advice, finding) == 0 ? finding : NULL;
}

json_t *advise(const struct hot_launch *hot, const char *cause, const char *format, ...)
{
    const json_int_t calls = hot->activity->calls;
    SCOPED struct text message = text_new("kernel `%s` ", hot->activity->name);
    TEXT_ADD_ARGUMENTS(&message, format);
    if (!hot->is_checked)
        text_format(&message, "; a launch takes %s", time_figure(hot->time).text);
    json_t *finding =
        add_finding(hot->advice, hot->activity, cause, calls, "%s", text_string(&message));
    finding_set(finding, "kernel", "%s", hot->activity->name);
    finding_set(finding, "verb", calls > 1 ? "launched %lld times, first" : "launched", calls);
    if (hot->is_checked)
        finding_add_note(finding, NULL,
                         "it ran only with its checks; `clsan profile` gives its time");
    else if (hot->activity->has_checks)
        finding_add_note(finding, NULL,
                         "the time is the original kernel's, on copies of its buffers");
    return finding;
}

/* What a kernel's launches would have taken with no checks, or else no less than that. */
static double own_total(const struct activity *at)
{
    return at->native_time && at->native_time < at->like_first
               ? (double)at->total * (double)at->native_time / (double)at->like_first
               : (double)at->total;
}

static double total_of(const struct times *times, enum activity_class class)
{
    double total = 0;
    EACH_ACTIVITY (at, times)
        total += at->class == class ? own_total(at) : 0;
    return total;
}

static void advise_on_transfers(const struct times *times, json_t *advice)
{
    const double moving = total_of(times, CLASS_TRANSFER),
                 computing = total_of(times, CLASS_KERNEL);
    const struct activity *heaviest = NULL;
    double bytes = 0;
    json_int_t calls = 0;
    bool has_checks = false;
    EACH_ACTIVITY (at, times) {
        has_checks |= at->has_checks;
        if (at->class != CLASS_TRANSFER)
            continue;
        heaviest = heaviest && heaviest->total >= at->total ? heaviest : at;
        bytes += (double)at->bytes;
        calls += at->calls;
    }
    if (!heaviest || computing <= 0 || moving <= computing || moving < shortest_total)
        return;
    SCOPED struct text message =
        text_new("transfers outweigh the kernels: moving %s in %lld transfer%s takes %s",
                 bytes_figure(bytes).text, calls, plural(calls), time_figure(moving).text);
    if (!has_checks)
        text_format(&message, ", and the kernels take %s", time_figure(computing).text);
    json_t *finding = add_finding(advice, heaviest, "transfers", 1, "%s", text_string(&message));
    finding_add_note(finding, NULL, "the largest part is %s, in %lld call%s of %s with %s each",
                     time_figure((double)heaviest->total).text, heaviest->calls,
                     plural(heaviest->calls), heaviest->name,
                     bytes_figure((double)heaviest->bytes / (double)heaviest->calls).text);
    finding_set(finding, "hint", "%s",
                bytes / (double)calls < 64 << 10
                    ? "each transfer has a fixed cost; gather small ones into one"
                    : "keep data on the device between kernels, and move only what has changed");
}

/* The first build of each program is needed, and is taken to be the longest. */
static void advise_on_builds(const struct times *times, json_t *advice)
{
    json_auto_t *done = json_object();
    EACH_ACTIVITY (at, times) {
        const char *program = at->program;
        if (!*program || json_object_get(done, program))
            continue;
        set_flag(done, program);
        const struct activity *busiest = at;
        json_int_t calls = 0, total = 0, longest = 0;
        EACH_ACTIVITY (other, times) {
            if (other->class != CLASS_BUILD || strcmp(other->program, program) != 0)
                continue;
            busiest = other->calls > busiest->calls ? other : busiest;
            calls += other->calls;
            total += other->total;
            longest = other->longest > longest ? other->longest : longest;
        }
        if (calls < FEWEST_BUILDS)
            continue;
        json_t *finding = add_finding(
            advice, busiest, "rebuilt", calls,
            "the same source is built %lld times with the same options; the repeats take %s", calls,
            time_figure((double)(total - longest)).text);
        finding_set(finding, "hint", "build it once, and keep the program and its kernels");
    }
}

/* Drivers put off the work of allocating until the first use, so the bytes count too. */
static void advise_on_allocations(const struct times *times, json_t *advice)
{
    const double freeing =
        times->releases ? total_of(times, CLASS_RELEASE) / (double)times->releases : 0;
    const double working = total_of(times, CLASS_KERNEL) + total_of(times, CLASS_TRANSFER);
    EACH_ACTIVITY (at, times) {
        const double time = (double)at->total + freeing * (double)at->after_release;
        if (at->class != CLASS_ALLOCATION || at->after_release + 1 < FEWEST_ALLOCATIONS ||
            (time < least_share * working && (double)at->bytes < churned_bytes))
            continue;
        json_t *finding = add_finding(advice, at, "reallocated", at->calls,
                                      "memory is allocated and released in a loop: %lld calls of "
                                      "%s, for %s in all, take %s with their releases",
                                      at->calls, at->name, bytes_figure((double)at->bytes).text,
                                      time_figure(time).text);
        finding_set(finding, "hint",
                    "allocate once before the loop, and use the memory again; new "
                    "memory also slows the first command that touches it");
    }
}

static double product_of(struct sizes sizes)
{
    double product = sizes.count ? 1 : 0;
    for (size_t i = 0; i < sizes.count; i++)
        product *= (double)sizes.sides[i];
    return product;
}

static void examine(const struct activity *at, json_t *advice)
{
    struct hot_launch hot = {.activity = at,
                             .items = product_of(at->global),
                             .group = product_of(at->local),
                             .units = (double)at->device.units,
                             .multiple = (double)at->multiple,
                             .is_cpu = at->device.is_cpu,
                             .time = (double)(at->native_time ? at->native_time : at->like_first),
                             .is_checked = at->has_checks && !at->native_time,
                             .advice = advice};
    if (hot.time < shortest_launch || hot.items < 1 || hot.units < 1)
        return;
    hot.multiple = hot.multiple < 1 ? 1 : hot.multiple;
    hot.groups = hot.group > 0 ? hot.items / hot.group : 0;
    hot.survey = survey_launch(at);
    advise_on_range(&hot);
    advise_on_code(&hot);
    json_decref(hot.survey);
}

static int longest_first(const void *left, const void *right)
{
    const double a = own_total(left), b = own_total(right);
    return (a < b) - (a > b);
}

static void advise_on_kernels(const struct times *times, json_t *advice)
{
    const double least = least_share * total_of(times, CLASS_KERNEL);
    SCOPED struct text heavy = {0};
    EACH_ACTIVITY (at, times)
        if (at->class == CLASS_KERNEL && at->calls && own_total(at) >= least && !at->is_mixed)
            text_add_bytes(&heavy, at, sizeof *at);
    text_sort(&heavy, sizeof(struct activity), longest_first);
    for (size_t i = 0; i < heavy.length / sizeof(struct activity) && i < MOST_EXAMINED; i++)
        examine((const struct activity *)heavy.bytes + i, advice);
}

static void tell_missing_times(struct run *run)
{
    const long long missing = (long long)session->timed - run->report.times.ended;
    if (missing > 0) {
        complain("the times of %lld command%s are missing: the program ended before they were in",
                 missing, plural(missing));
    } else if (run->report.launches && !launches_timed(&run->report.times)) {
        json_t *finding = finding_new("unchecked", SEVERITY_NOTE,
                                      "the driver gave no true time for any launch, so there is no "
                                      "advice on kernels or transfers");
        finding_set(finding, "key", "no times");
        finding_set(finding, "hint", "%s", "");
        run_add(run, finding);
    }
}

void add_advice(struct run *run)
{
    const struct times *times = &run->report.times;
    json_auto_t *advice = json_array();
    if (run->report.is_a_profile)
        print_times(times);
    tell_missing_times(run);
    advise_on_kernels(times, advice);
    advise_on_transfers(times, advice);
    advise_on_builds(times, advice);
    advise_on_allocations(times, advice);
    EACH_ITEM (finding, advice)
        run_add(run, json_incref(finding));
}
