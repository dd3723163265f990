/* Costly things in a kernel's code. The survey says how often each is done, and a test what one
 * costs on the device. It is a cause only if the two account for much of the launch's time. */
#include "advice/causes.h"

#include <math.h>

enum { TEST_GROUP = 64, FEWEST_TIMES = 50000 };

static const double least_ratio = 2, least_double_ratio = 3, least_share = 0.2;
/* A cost far above the launch's whole time shows that the compiler has done away with the work. */
static const double most_share = 5;

static double times_done(const struct hot_launch *hot, const json_t *entry)
{
    return json_number_value(json_object_get(entry, "count")) * hot->items;
}

/* A test has all of the device to itself, and the launch may use less. */
static double share_of(const struct hot_launch *hot, double cost)
{
    const bool is_narrow = hot->groups >= 1 && hot->groups < hot->units;
    return cost * (is_narrow ? hot->units / hot->groups : 1) / hot->time;
}

static bool is_cause(const struct hot_launch *hot, double cost)
{
    return share_of(hot, cost) >= least_share && share_of(hot, cost) <= most_share;
}

static void add_share(json_t *finding, const struct hot_launch *hot, double cost)
{
    const double share = share_of(hot, cost);
    if (hot->is_checked)
        return;
    if (share > 0.8)
        finding_add_note(finding, NULL, "by such a test, it costs most of the launch's time");
    else
        finding_add_note(finding, NULL,
                         "by such a test, it costs about %.0f%% of the launch's time", 100 * share);
}

/* For one operation. */
static struct speeds measure_math(const struct hot_launch *hot, bool is_double, const char *slow,
                                  bool stays_double, const char *fast)
{
    enum { CHAINS = 4 };
    const size_t items = (size_t)hot->units * (hot->is_cpu ? 1024 : 4096);
    const int rounds = (strchr(slow, '(') ? 64 : 512) * (hot->is_cpu ? 1 : 4);
    struct test test = {
        .bytes = items * sizeof(float), .range = {items, 1, 1}, .groups = {TEST_GROUP, TEST_GROUP}};
    const struct speeds speeds = measure(
        hot, &test,
        "-DTEST_MATH -DROUNDS=%d -DSLOW_TYPE=%s -DSLOW_STEP=%s -DFAST_TYPE=%s -DFAST_STEP=%s",
        rounds, is_double ? "double" : "float", slow, stays_double ? "double" : "float", fast);
    return (struct speeds){speeds.slow / (CHAINS * rounds), speeds.fast / (CHAINS * rounds)};
}

/* The test has the kernel's own exponent where that is a constant, which a compiler may turn into
 * products by itself. */
static void advise_on_power(const struct hot_launch *hot, const json_t *entry)
{
    const json_t *constant = json_object_get(entry, "exponent");
    const double exponent = json_number_value(constant), times = times_done(hot, entry);
    const bool is_double = flag_at(entry, "is_double");
    const bool is_whole =
        constant && exponent >= -16 && exponent <= 16 && exponent == (int)exponent;
    const char *name = string_at(entry, "name");
    SCOPED struct text slow =
        is_whole || strcmp(name, "pown") == 0
            ? text_new("%s(x,%s%d)", name, name[3] == 'n' ? "" : "(SLOW_TYPE)",
                       is_whole ? (int)exponent : 3)
            : text_new("%s(x,y)", name);
    const struct speeds speeds =
        measure_math(hot, is_double, text_string(&slow), is_double && is_whole,
                     is_whole ? "x*x*x" : "native_exp2(y*native_log2(x))");
    const double cost = times * (speeds.slow - speeds.fast);

    if (speeds.slow < least_ratio * speeds.fast || !is_cause(hot, cost))
        return;
    json_t *finding =
        advise(hot, "pow",
               "calls `%s` about %s times, and on this device it takes %.1f times as long as %s",
               name, count_figure(times).text, speeds.slow / speeds.fast,
               is_whole ? "multiplying" : "native_exp2 and native_log2");
    finding_add_source(finding, json_object_get(entry, "place"), "about %s calls by each work-item",
                       count_figure(times / hot->items).text);
    add_share(finding, hot, cost);
    finding_set(finding, "hint", "%s",
                is_whole ? "the exponent is a whole number; write the product out"
                         : "take it out of the loop or use a table; or, if fewer digits will do, "
                           "native_exp2(y * native_log2(x))");
}

static struct speeds measure_double(const struct hot_launch *hot, const char *name)
{
    const char *form = *name == '+'                ? "x"
                       : *name == '/'              ? "y/x"
                       : strcmp(name, "pown") == 0 ? "%s(x,3)"
                       : starts_with(name, "pow")  ? "%s(x,y)"
                                                   : "%s(x)";
    SCOPED struct text step = text_new(form, name);
    const struct speeds speeds =
        measure_math(hot, true, text_string(&step), false, text_string(&step));

    /* That test's step is a product and a sum. */
    return *name == '+' ? (struct speeds){speeds.slow / 2, speeds.fast / 2} : speeds;
}

static void advise_on_doubles(const struct hot_launch *hot)
{
    const json_t *worst = NULL;
    struct speeds whole = {0};
    double times = 0, worst_cost = 0;
    EACH_AT (entry, hot->survey, "operations") {
        const double own = times_done(hot, entry);
        if (!flag_at(entry, "is_double") || own < FEWEST_TIMES)
            continue;
        const struct speeds speeds = measure_double(hot, string_at(entry, "name"));
        times += own;
        whole = (struct speeds){whole.slow + own * speeds.slow, whole.fast + own * speeds.fast};
        if (own * (speeds.slow - speeds.fast) > worst_cost) {
            worst_cost = own * (speeds.slow - speeds.fast);
            worst = entry;
        }
    }
    if (!worst || whole.slow < least_double_ratio * whole.fast ||
        !is_cause(hot, whole.slow - whole.fast))
        return;
    json_t *finding =
        advise(hot, "double",
               "does about %s operations in `double`, and on this device they take %.1f "
               "times as long as in `float`",
               count_figure(times).text, whole.slow / whole.fast);
    finding_add_source(finding, json_object_get(worst, "place"), "the costliest of them");
    add_share(finding, hot, whole.slow - whole.fast);
    finding_set(finding, "hint",
                "use `float` where its digits will do; a constant such as 0.5, with "
                "no `f`, makes its whole expression `double`");
}

/* What a GPU fetches together is its neighbouring work-items' bytes. A CPU runs one work-item's
 * loop before the next's. */
static bool is_by_loop(const struct hot_launch *hot, const json_t *access)
{
    return hot->is_cpu && json_object_get(access, "loop_step");
}

static double stride_of(const struct hot_launch *hot, const json_t *access)
{
    return fabs((double)integer_at(access, is_by_loop(hot, access) ? "loop_step" : "item_step"));
}

/* The members of a struct, read one by one, fill the gaps between them. */
static double bytes_used(const struct hot_launch *hot, const json_t *access)
{
    const double stride = stride_of(hot, access);
    double used = 0;
    EACH_AT (other, hot->survey, "accesses")
        if (integer_at(other, "argument") == integer_at(access, "argument") &&
            stride_of(hot, other) == stride &&
            (other == access || (integer_at(other, "offset") != integer_at(access, "offset") &&
                                 fabs((double)integer_at(other, "offset") -
                                      (double)integer_at(access, "offset")) < stride)))
            used += (double)integer_at(other, "bytes");
    return used;
}

/* Over as many bytes as the buffer has, since that decides which cache serves them. */
static struct speeds measure_stride(const struct hot_launch *hot, const json_t *access)
{
    const size_t most = hot->is_cpu ? 64 << 20 : 256 << 20,
                 wanted = hot->is_cpu ? 1 << 22 : 1 << 25;
    const json_t *argument =
        item_at(hot->activity->description, "arguments", (size_t)integer_at(access, "argument"));
    const size_t given = (size_t)integer_at(argument, "bytes"),
                 size = given && given < most ? given : most;
    const double stride = stride_of(hot, access), widest = (double)most / TEST_GROUP;
    const size_t columns = (size_t)(stride < widest ? stride : widest) / sizeof(unsigned);
    const size_t batches = size / sizeof(unsigned) / columns / TEST_GROUP;
    const size_t rows = (batches ? batches : 1) * TEST_GROUP;
    /* A range's later axes may end at 65535. */
    struct test test = {
        .bytes = rows * columns * sizeof(unsigned),
        .range = {rows, columns < 65535 ? columns : 65535, (wanted - 1) / (rows * columns) + 1},
        .groups = {TEST_GROUP, TEST_GROUP}};
    return measure(hot, &test, "-DTEST_STRIDE -DWRITES=%d", flag_at(access, "writes"));
}

static const char *stride_hint(const struct hot_launch *hot, const json_t *access)
{
    if (!is_by_loop(hot, access))
        return "have neighbouring work-items touch neighbouring elements: swap the axes, keep a "
               "struct's members in separate arrays, or go through local memory";
    if (integer_at(access, "item_step") == integer_at(access, "bytes"))
        return "this order suits a GPU, but a CPU runs one work-item's whole loop before the "
               "next's; give each work-item elements that lie together";
    return "have the innermost loop walk along memory: swap the loops, or transpose the data";
}

/* Accesses at one stride have one cure, and so one finding: `by_stride` has those so far. */
static void advise_on_stride(const struct hot_launch *hot, const json_t *access, json_t *by_stride)
{
    enum { MOST_NOTES = 6 };
    const double stride = stride_of(hot, access), times = times_done(hot, access);
    if (stride < (hot->is_cpu ? 64 : 32) || stride < 4 * bytes_used(hot, access))
        return;
    const struct speeds speeds = measure_stride(hot, access);
    /* Caches make the test's cost a rough one, and no compiler removes a stride. */
    if (speeds.slow < least_ratio * speeds.fast ||
        share_of(hot, times * (speeds.slow - speeds.fast)) < least_share)
        return;
    const char *verb = flag_at(access, "writes") ? "writes" : "reads";
    const json_t *place = json_object_get(access, "place");
    char key[32];
    snprintf(key, sizeof key, "%g", stride);
    json_t *finding = json_object_get(by_stride, key);
    if (finding) {
        if (items_at(finding, "notes") < MOST_NOTES)
            finding_add_note(finding, NULL, "it also %s `%s` at that stride, at line %lld", verb,
                             string_at(access, "name"), integer_at(place, "line"));
        return;
    }
    finding = advise(hot, "stride",
                     "%s `%s` about %s times with a stride of %.0f bytes, using %lld of them", verb,
                     string_at(access, "name"), count_figure(times).text, stride,
                     integer_at(access, "bytes"));
    json_object_set(by_stride, key, finding);
    finding_add_source(finding, place, "%.0f bytes on from the last %s", stride,
                       is_by_loop(hot, access) ? "pass of the loop" : "work-item");
    finding_add_note(
        finding, NULL,
        "on this device a test kernel takes %.1f times as long at that stride as with none",
        speeds.slow / speeds.fast);
    finding_set(finding, "hint", "%s", stride_hint(hot, access));
}

static void advise_on_struct(const struct hot_launch *hot, const json_t *entry)
{
    enum { LARGEST_TESTED = 4000 };
    const size_t bytes = (size_t)integer_at(entry, "bytes");
    const size_t length = (bytes < LARGEST_TESTED ? bytes : LARGEST_TESTED) / sizeof(float);
    const bool is_argument = flag_at(entry, "is_argument");
    const size_t items = (size_t)hot->units * (hot->is_cpu ? 32768 : 16384);
    struct test test = {.bytes = (items + length) * sizeof(float),
                        .struct_bytes = is_argument ? length * sizeof(float) : 0,
                        .range = {items, 1, 1},
                        .groups = {TEST_GROUP, TEST_GROUP}};
    const struct speeds speeds =
        measure(hot, &test, "-DTEST_STRUCT -DLENGTH=%zu -DIS_ARGUMENT=%d -DCHANGES=%d", length,
                is_argument, flag_at(entry, "is_changed"));
    const double times = times_done(hot, entry), cost = times * (speeds.slow - speeds.fast);
    if (speeds.slow < least_ratio * speeds.fast || !is_cause(hot, cost))
        return;
    json_t *finding =
        advise(hot, "struct", "passes `%s`, a struct of %zu bytes, by value about %s times",
               string_at(entry, "name"), bytes, count_figure(times).text);
    finding_add_source(finding, json_object_get(entry, "place"), "a copy for each %s",
                       is_argument ? "work-item" : "call");
    finding_add_note(finding, NULL,
                     "on this device a test kernel takes %.1f times as long with such a struct by "
                     "value as through a pointer",
                     speeds.slow / speeds.fast);
    add_share(finding, hot, cost);
    finding_set(finding, "hint", "%s",
                is_argument ? "put it in a buffer, and take a pointer to it"
                            : "pass a pointer to it");
}

void advise_on_code(const struct hot_launch *hot)
{
    enum { MOST_ACCESSES = 512 };
    json_auto_t *by_stride = json_object();
    EACH_AT (entry, hot->survey, "operations")
        if (starts_with(string_at(entry, "name"), "pow") && times_done(hot, entry) >= FEWEST_TIMES)
            advise_on_power(hot, entry);
    advise_on_doubles(hot);
    EACH_AT (entry, hot->survey, "accesses")
        if (entry_index < MOST_ACCESSES && times_done(hot, entry) >= FEWEST_TIMES)
            advise_on_stride(hot, entry, by_stride);
    EACH_AT (entry, hot->survey, "structs")
        if (times_done(hot, entry) >= FEWEST_TIMES)
            advise_on_struct(hot, entry);
}
