/* Whose fault it is. A driver is blamed only when every other testable cause is ruled out. */
#include "compare/comparison.h"

/* A run that has not ended is a hang only if the same device was this many times quicker. */
enum { HANG_FACTOR = 10 };

#define add_evidence(comparison, ...) \
    json_array_append_new((comparison)->evidence, json_textf(__VA_ARGS__))

/* Adds the last sentence, and gives the verdict. */
#define undecided(comparison, ...) (add_evidence(comparison, __VA_ARGS__), VERDICT_UNDECIDED)

static bool cite_findings(struct comparison *comparison, const json_t *holder, const char *when)
{
    EACH_AT (finding, holder, "findings") {
        const json_t *place = item_at(finding, "source", 0);
        place = place ? place : finding;
        if (is_undefined(finding))
            add_evidence(comparison, "%s, %s at %s:%lld: %s", when, string_at(finding, "kind"),
                         string_at(place, "file"), integer_at(place, "line"),
                         string_at(finding, "message"));
    }
    return json_array_size(comparison->evidence);
}

/* An overflow is only a warning, and is held against the program only where something differs. */
static bool cite_overflows(struct comparison *comparison)
{
    bool has_any = false;
    EACH_AT (finding, comparison->check.report, "findings") {
        const json_t *place = item_at(finding, "source", 0);
        if (is_overflow(finding))
            add_evidence(comparison, "in the replay, overflow at %s:%lld: %s",
                         string_at(place, "file"), integer_at(place, "line"),
                         string_at(finding, "message"));
        has_any |= is_overflow(finding);
    }
    return has_any;
}

/* A finding below an error may still be why results differ. */
static bool cite_check(struct comparison *comparison)
{
    bool is_clear = is_fully_checked(&comparison->check);
    EACH_AT (finding, comparison->check.report, "findings") {
        const bool is_unset = strcmp(string_at(finding, "kind"), "uninitialized-read") == 0;
        if (is_unset || word_in(string_at(finding, "kind"), "unchecked data-race")) {
            add_evidence(
                comparison, "%s: %s",
                is_unset ? "the kernel copies unset bytes, which may be anything, into its results"
                         : "clsan notes",
                string_at(finding, "message"));
            is_clear = false;
        }
    }
    if (is_clear && !cite_overflows(comparison))
        add_evidence(comparison, "clsan checked the launch and found no undefined behaviour");
    else if (comparison->check.words.length)
        add_evidence(comparison, "clsan could not check the launch: %s",
                     comparison->check.words.bytes);
    else if (!is_fully_checked(&comparison->check))
        add_evidence(comparison, "clsan could not check the launch in full");
    return is_clear;
}

/* One that ran, on the same device if there is such. */
static const struct replay *trusted_beside(const struct comparison *comparison,
                                           const struct replay *broken)
{
    const struct replay *found = NULL;
    EACH_ROW (row, comparison)
        if (row->outcome == OUTCOME_RAN && row->device >= 0 &&
            (!found || (found->device != broken->device && row->device == broken->device)))
            found = row;
    return found;
}

static enum verdict blame(struct comparison *comparison, const struct replay *suspect,
                          const struct replay *trusted)
{
    comparison->suspect = suspect;
    comparison->trusted = trusted;
    return VERDICT_DRIVER;
}

static void cite_failure(struct comparison *comparison, const struct replay *row,
                         const struct replay *trusted)
{
    add_evidence(comparison, "%s (%s): %s", device_of(comparison, row), mode_name(row->mode),
                 text_string(&row->words));
    if (trusted)
        add_evidence(comparison, "it runs on %s (%s)", device_of(comparison, trusted),
                     mode_name(trusted->mode));
}

/* No source excuses a compiler's crash, nor its refusing with one option what it takes with
 * another. Fast math changes macros, and so may rightly fail. */
static const struct replay *broken_compiler(const struct comparison *comparison)
{
    EACH_ROW (row, comparison) {
        const struct replay *trusted = trusted_beside(comparison, row);
        if (is_broken(row) && row->is_compiling)
            return row;
        if (row->outcome == OUTCOME_FAILED && !row->has_built && row->mode == MODE_PLAIN &&
            trusted && trusted->device == row->device && trusted->mode == MODE_UNOPTIMISED)
            return row;
    }
    return NULL;
}

static enum verdict judge_broken_run(struct comparison *comparison, const struct replay *row)
{
    const struct replay *trusted = trusted_beside(comparison, row);
    cite_failure(comparison, row, trusted);
    if (cite_overflows(comparison))
        return VERDICT_PROGRAM;
    const bool is_clear = cite_check(comparison);
    if (row->outcome == OUTCOME_HUNG &&
        (!trusted || trusted->device != row->device || row->mode == MODE_UNOPTIMISED ||
         trusted->took * HANG_FACTOR > comparison->seconds))
        return undecided(comparison,
                         "the kernel may be endless, or only slow; --time-limit gives it longer");
    if (row->mode == MODE_FAST_MATH && comparison->uses_floats)
        return undecided(comparison, "fast math may change what a loop or an index depends on");
    return is_clear && trusted ? blame(comparison, row, trusted) : VERDICT_UNDECIDED;
}

static bool is_repeatable(const struct comparison *comparison, const struct replay *replay)
{
    if (replay->device < 0)
        return true;
    SCOPED_REPLAY struct replay again = replay_on(comparison, replay->device, replay->mode, false);
    return has_results(comparison, &again) && !are_apart(comparison, &again, replay);
}

/* Whether fusing a multiply with an add, which any compiler may do, is their only difference. */
static bool differ_by_fusing(const struct comparison *comparison, const struct replay *outlier,
                             const struct replay *usual)
{
    if (!comparison->uses_floats || outlier->device < 0 || usual->device < 0)
        return false;
    SCOPED_REPLAY struct replay one = replay_on(comparison, outlier->device, MODE_UNFUSED, false),
                                other = {0};
    const bool is_one_device = outlier->device == usual->device;
    if (!is_one_device)
        other = replay_on(comparison, usual->device, MODE_UNFUSED, false);
    const struct replay *unoptimised = outlier->mode == MODE_UNOPTIMISED ? outlier : usual;
    const struct replay *expected = is_one_device ? unoptimised : &other;
    return has_results(comparison, &one) && has_results(comparison, expected) &&
           !are_apart(comparison, &one, expected) &&
           (is_one_device || outlier->mode != MODE_UNOPTIMISED);
}

/* Whether the kernel magnifies a change of rounding, on the device that is trusted. */
static bool is_sensitive(const struct comparison *comparison, const struct replay *usual)
{
    if (!comparison->uses_floats || usual->device < 0)
        return false;
    SCOPED_REPLAY struct replay unfused = replay_on(comparison, usual->device, MODE_UNFUSED, false);
    bool has_moved = are_apart(comparison, &unfused, usual);
    EACH_ROW (row, comparison)
        has_moved |= row->device == usual->device && row->mode == MODE_FAST_MATH &&
                     are_apart(comparison, row, usual);
    return has_moved;
}

/* What the specification leaves to each device; NULL if the kernel has none of it. */
static const char *allowed_difference(const struct comparison *comparison,
                                      const struct replay *outlier, const struct replay *usual)
{
    const bool chooses_group =
        !json_object_get(json_object_get(comparison->capture, "range"), "local");
    if (mentions(comparison, "atomic_") || mentions(comparison, "atom_"))
        return "the kernel uses atomics, whose order is any";
    if (mentions(comparison, "native_") || mentions(comparison, "half_"))
        return "the kernel uses native_ or half_ functions, which may be as coarse as a driver "
               "likes";
    if (mentions(comparison, "sub_group"))
        return "the kernel uses sub-groups, whose size the compiler chooses";
    if (outlier->device == usual->device)
        return NULL;
    if (chooses_group &&
        (mentions(comparison, "get_local_") || mentions(comparison, "get_group_id") ||
         mentions(comparison, "get_num_groups")))
        return "the kernel depends on its work-group, whose size each driver chooses";
    return is_sensitive(comparison, usual)
               ? "on one device too, a change of rounding moves the results as far"
               : NULL;
}

static enum verdict judge_apart(struct comparison *comparison, const struct replay *outlier,
                                const struct replay *usual)
{
    const struct difference difference = compare_results(comparison, outlier, usual);
    add_evidence(comparison, "%s (%s) stands apart from %s (%s) in %llu value%s: %s",
                 device_of(comparison, outlier),
                 outlier->device < 0 ? "captured" : mode_name(outlier->mode),
                 device_of(comparison, usual), mode_name(usual->mode), difference.count,
                 plural(difference.count), difference.first);
    if (cite_overflows(comparison))
        return VERDICT_PROGRAM;
    if (!cite_check(comparison))
        return VERDICT_UNDECIDED;
    if (!is_repeatable(comparison, outlier) || !is_repeatable(comparison, usual))
        return undecided(comparison, "the results change from one run to the next");
    if (differ_by_fusing(comparison, outlier, usual)) {
        add_evidence(comparison,
                     "they agree with `#pragma OPENCL FP_CONTRACT OFF`: the kernel magnifies "
                     "the rounding of a fused multiply-add");
        return VERDICT_ROUNDING;
    }
    const char *reason = allowed_difference(comparison, outlier, usual);
    if (reason)
        return undecided(comparison, "%s", reason);
    add_evidence(comparison, "each gives the same results when it is run again");
    return blame(comparison, outlier, usual);
}

/* With fast math, floating-point results are promised nothing. The capture's own results stand for
 * its device only where that is not here. */
static bool is_strict(const struct comparison *comparison, const struct replay *row)
{
    const bool is_relaxed = row->mode == MODE_FAST_MATH || row->mode == MODE_CAPTURED;
    return has_results(comparison, row) && !(is_relaxed && comparison->uses_floats) &&
           (row->device >= 0 || captured_device(comparison->capture) < 0);
}

static enum verdict judge_results(struct comparison *comparison)
{
    const struct replay *worst = NULL;
    enum likeness likeness = LIKE_SAME;
    size_t ran = 0;
    EACH_ROW (row, comparison) {
        if (!is_strict(comparison, row) || difference_of(comparison, row)->likeness != LIKE_APART)
            continue;
        EACH_ROW (other, comparison)
            if (is_strict(comparison, other) && other->device == row->device &&
                difference_of(comparison, other)->likeness != LIKE_APART)
                return judge_apart(comparison, row, other);
        return judge_apart(comparison, row, comparison->reference);
    }
    EACH_ROW (row, comparison) {
        ran += row->outcome == OUTCOME_RAN && row->device >= 0;
        if (difference_of(comparison, row)->likeness > likeness) {
            worst = row;
            likeness = difference_of(comparison, row)->likeness;
        }
    }
    if (ran < 2)
        return undecided(comparison, "%s configuration ran, so there is nothing to compare",
                         ran ? "only one" : "no");
    if (!comparison->reference) {
        add_evidence(comparison,
                     "it compiles in %zu configurations; the capture has no data to compare", ran);
        return VERDICT_AGREE;
    }
    const char *example = worst ? difference_of(comparison, worst)->first : "";
    const bool is_unexplained =
        likeness == LIKE_APART && worst->device < 0 && worst->mode != MODE_FAST_MATH;
    if (is_unexplained)
        add_evidence(comparison,
                     "no replay gives the results in the capture, even on its device: %s", example);
    else if (likeness == LIKE_APART)
        add_evidence(comparison, "only fast math stands apart, as it may: %s", example);
    else if (worst)
        add_evidence(comparison, "the results differ only by rounding: %s", example);
    else
        add_evidence(comparison, "%zu configurations give the same results", ran);
    cite_check(comparison);
    return is_unexplained ? VERDICT_UNDECIDED : worst ? VERDICT_ROUNDING : VERDICT_AGREE;
}

static enum verdict judge(struct comparison *comparison)
{
    if (cite_findings(comparison, comparison->check.report, "in the replay") ||
        cite_findings(comparison, comparison->capture, "when it was captured"))
        return VERDICT_PROGRAM;
    const struct replay *broken = broken_compiler(comparison);
    if (broken) {
        cite_failure(comparison, broken, trusted_beside(comparison, broken));
        add_evidence(comparison, "that is in the driver's compiler, before the kernel runs");
        if (broken->outcome == OUTCOME_HUNG)
            add_evidence(
                comparison,
                "a compiler that is only slow looks the same; --time-limit gives it longer");
        return blame(comparison, broken, trusted_beside(comparison, broken));
    }
    EACH_ROW (row, comparison)
        if (is_broken(row))
            return judge_broken_run(comparison, row);
    return judge_results(comparison);
}

void reach_verdict(struct comparison *comparison)
{
    comparison->evidence = json_array();
    comparison->verdict = judge(comparison);
    if (device_count() == 1 &&
        (comparison->verdict == VERDICT_AGREE || comparison->verdict == VERDICT_ROUNDING))
        add_evidence(comparison, "there is only one device here; a second driver would say more");
}
