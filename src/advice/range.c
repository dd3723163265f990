/* Ranges that leave the device idle: too few work-items, and work-groups of a poor size. */
#include "advice/causes.h"

enum { GOOD_GROUP = 256, FEWEST_ROUNDS = 1000 };

/* Shorter launches are mostly the cost of launching. */
static const double long_on_a_cpu = 1e6, long_on_a_gpu = 2e5;
static const double least_filled = 0.6, least_ratio = 1.5, least_share = 0.1;

static void add_shape(struct text *out, struct sizes sizes)
{
    for (size_t i = 0; i < sizes.count; i++)
        text_format(out, "%s%lld", i ? "x" : "", sizes.sides[i]);
}

static double rounded_up(double value, double multiple)
{
    return (double)(long long)((value + multiple - 1) / multiple) * multiple;
}

/* A work-group runs on one compute unit, and a GPU's needs several batches of work-items to hide
 * their waits. */
static bool advise_on_count(const struct hot_launch *hot)
{
    const double batch = hot->is_cpu ? 1 : hot->multiple;
    const double most_busy = hot->groups > 0 ? hot->groups : hot->items;
    const bool leaves_units = 2 * most_busy <= hot->units;
    const double rounds = json_number_value(json_object_get(hot->survey, "rounds"));
    if ((!leaves_units && (hot->is_cpu || hot->items >= 2 * batch * hot->units)) ||
        hot->time < (hot->is_cpu ? long_on_a_cpu : long_on_a_gpu) || (hot->survey && rounds <= 0))
        return false;
    /* The checks alone can make a launch long. */
    if (hot->is_checked && rounds < FEWEST_ROUNDS)
        return false;
    SCOPED struct text words = {0};
    if (hot->groups > 0)
        text_format(&words, " in %.0f work-group%s", hot->groups, hot->groups > 1 ? "s" : "");
    text_format(&words, " on %.0f compute unit%s", hot->units, hot->units > 1 ? "s" : "");
    if (rounds >= FEWEST_ROUNDS)
        text_format(&words, ", each looping about %s times", count_figure(rounds).text);
    json_t *finding = advise(hot, "few work-items", "has too few work-items for the device: %.0f%s",
                             hot->items, text_string(&words));
    if (hot->survey)
        finding_add_source(finding, json_object_get(hot->survey, "kernel"),
                           leaves_units ? "at most %.0f of the compute units can work on it"
                                        : "%.0f work-items in all",
                           leaves_units ? most_busy : hot->items);
    finding_set(finding, "hint",
                "make a loop's passes work-items of their own; this device needs %.0f work-groups "
                "or more%s",
                hot->units, hot->is_cpu ? "" : ", of some hundred work-items each");
    return true;
}

/* Each side of the driver's choice divides the range's, so this is the most that it can be. */
static double largest_choice(const struct hot_launch *hot)
{
    const struct activity *launch = hot->activity;
    double product = 1;
    for (size_t i = 0; i < launch->global.count; i++) {
        json_int_t side = launch->largest_group;
        while (side > 1 && launch->global.sides[i] % side)
            side--;
        product *= (double)side;
    }
    return product;
}

static struct speeds measure_group(const struct hot_launch *hot, size_t group, size_t good)
{
    const size_t wanted = hot->is_cpu ? 1 << 20 : 1 << 24, step = group * good;
    struct test test = {.range = {(wanted + step - 1) / step * step, 1, 1},
                        .groups = {group, good}};
    test.bytes = test.range[0] * sizeof(float);
    return measure(hot, &test, "-DTEST_GROUP");
}

/* A GPU's idle lanes cost in every instruction. On a CPU it is each work-group that costs, which
 * matters only if they are short. */
static void advise_on_group(const struct hot_launch *hot)
{
    const struct activity *launch = hot->activity;
    const double group = hot->group > 0 ? hot->group : largest_choice(hot);
    const double lanes = rounded_up(group, hot->multiple);
    if (group < 1 || group / lanes > least_filled || hot->items < 4 * lanes ||
        (hot->group <= 0 && group > hot->multiple))
        return;
    const json_int_t largest = launch->largest_group;
    const size_t good = largest > 0 && largest < GOOD_GROUP ? (size_t)largest : GOOD_GROUP;
    const struct speeds speeds = measure_group(hot, (size_t)group, good);
    const double ratio = speeds.fast > 0 ? speeds.slow / speeds.fast : 0;
    if (hot->is_cpu &&
        (ratio < least_ratio || (speeds.slow - speeds.fast) * hot->items < least_share * hot->time))
        return;
    SCOPED struct text size = {0};
    add_shape(&size, hot->group > 0 ? launch->local : launch->global);
    json_t *finding =
        hot->group > 0
            ? advise(hot, "group size",
                     "has a work-group size of %s, so each of its %s work-groups fills %.0f of "
                     "%.0f lanes",
                     text_string(&size), count_figure(hot->groups).text, group, lanes)
            : advise(
                  hot, "group size",
                  "has a global size of %s, which leaves the driver no work-group size above %.0f",
                  text_string(&size), group);
    if (ratio >= least_ratio)
        finding_add_note(
            finding, NULL,
            "on this device a test kernel takes %.1f times as long in groups of %.0f as "
            "in groups of %zu",
            ratio, group, good);
    finding_set(
        finding, "hint",
        hot->group > 0
            ? "use a local size that is a multiple of %.0f, or pass NULL and let the driver choose"
            : "round the global size up to a multiple of %.0f, and have the extra work-items "
              "return",
        hot->multiple);
}

void advise_on_range(const struct hot_launch *hot)
{
    if (!advise_on_count(hot))
        advise_on_group(hot);
}
