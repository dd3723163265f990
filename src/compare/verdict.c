/* Whose fault it is. A driver is blamed only when each other cause that can be tried is ruled out.
 */
#include "compare/comparison.h"

#include <string.h>

/* A run that has not ended is a hang only if the same device was this many times quicker. */
enum { HANG_FACTOR = 10 };

#define EACH_ROW(at, comparison)                                                                   \
    for (const struct row *at = (comparison)->rows; at < (comparison)->rows + (comparison)->count; \
         at++)

static void add_evidence(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2);

static void add_evidence(struct comparison *comparison, const char *format, ...)
{
    struct text sentence = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&sentence, format, arguments);
    va_end(arguments);
    json_array_append_new(comparison->evidence, json_text(span_of(&sentence)));
    text_free(&sentence);
}

static bool cite_findings(struct comparison *comparison, const json_t *holder, const char *when)
{
    const json_t *finding;
    size_t index;
    json_array_foreach (json_object_get(holder, "findings"), index, finding) {
        const json_t *place = json_array_get(json_object_get(finding, "source"), 0);
        place = place ? place : finding;
        if (is_undefined(finding))
            add_evidence(comparison, "%s, %s at %s:%lld: %s", when, string_at(finding, "kind"),
                         string_at(place, "file"), integer_at(place, "line"),
                         string_at(finding, "message"));
    }
    return json_array_size(comparison->evidence);
}

/* A finding below an error may still be why results differ. */
static bool cite_check(struct comparison *comparison)
{
    const json_t *finding;
    size_t index;
    bool is_clear = is_fully_checked(&comparison->check);
    json_array_foreach (json_object_get(comparison->check.report, "findings"), index, finding) {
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
    if (is_clear)
        add_evidence(comparison, "clsan checked the launch and found no undefined behaviour");
    else if (comparison->check.words.length)
        add_evidence(comparison, "clsan could not check the launch: %s",
                     comparison->check.words.bytes);
    else if (!is_fully_checked(&comparison->check))
        add_evidence(comparison, "clsan could not check the launch in full");
    return is_clear;
}

/* One that ran, on the same device if there is such. */
static const struct row *sound_beside(const struct comparison *comparison, const struct row *broken)
{
    const struct row *found = NULL;
    EACH_ROW (row, comparison)
        if (row->replay.outcome == OUTCOME_RAN && row->replay.device >= 0 &&
            (!found || (found->replay.device != broken->replay.device &&
                        row->replay.device == broken->replay.device)))
            found = row;
    return found;
}

static enum verdict blame(struct comparison *comparison, const struct row *suspect,
                          const struct row *sound)
{
    comparison->suspect = suspect;
    comparison->sound = sound;
    return VERDICT_DRIVER;
}

static void cite_breakage(struct comparison *comparison, const struct row *row,
                          const struct row *sound)
{
    add_evidence(comparison, "%s (%s): %s", row->device, mode_name(row->replay.mode),
                 text_string(&row->replay.words));
    if (sound)
        add_evidence(comparison, "it runs on %s (%s)", sound->device,
                     mode_name(sound->replay.mode));
}

/* No source excuses a compiler's crash, nor its refusing with one option what it takes with
 * another. Fast math changes macros, and so may rightly fail. */
static const struct row *broken_compiler(const struct comparison *comparison)
{
    EACH_ROW (row, comparison) {
        const struct row *sound = sound_beside(comparison, row);
        if (is_broken(&row->replay) && row->replay.is_compiling)
            return row;
        if (row->replay.outcome == OUTCOME_FAILED && !row->replay.has_built &&
            row->replay.mode == MODE_PLAIN && sound && sound->replay.device == row->replay.device &&
            sound->replay.mode == MODE_UNOPTIMISED)
            return row;
    }
    return NULL;
}

static enum verdict judge_broken_run(struct comparison *comparison, const struct row *row)
{
    const struct row *sound = sound_beside(comparison, row);
    cite_breakage(comparison, row, sound);
    const bool is_clear = cite_check(comparison);
    if (row->replay.outcome == OUTCOME_HUNG &&
        (!sound || sound->replay.device != row->replay.device ||
         row->replay.mode == MODE_UNOPTIMISED ||
         sound->replay.took * HANG_FACTOR > comparison->seconds)) {
        add_evidence(comparison,
                     "the kernel may be endless, or only slow; --time-limit gives it longer");
        return VERDICT_UNDECIDED;
    }
    if (row->replay.mode == MODE_FAST_MATH && comparison->uses_floats) {
        add_evidence(comparison, "fast math may change what a loop or an index depends on");
        return VERDICT_UNDECIDED;
    }
    return is_clear && sound ? blame(comparison, row, sound) : VERDICT_UNDECIDED;
}

static bool mentions(const struct comparison *comparison, const char *word)
{
    return strstr(text_string(&comparison->source), word);
}

static struct row run_again(const struct comparison *comparison, const struct row *row,
                            enum mode mode)
{
    struct row again = {.replay = {.capture = comparison->folder,
                                   .device = row->replay.device,
                                   .mode = mode,
                                   .seconds = comparison->seconds}};
    run_replay(&again.replay);
    return again;
}

static bool is_apart(const struct comparison *comparison, const struct row *one,
                     const struct row *other)
{
    return has_results(comparison, one) && has_results(comparison, other) &&
           rows_differ(comparison, one, other).likeness == LIKE_APART;
}

static bool is_steady(const struct comparison *comparison, const struct row *row)
{
    if (row->replay.device < 0)
        return true;
    struct row again = run_again(comparison, row, row->replay.mode);
    const bool is_same = has_results(comparison, &again) && !is_apart(comparison, &again, row);
    replay_free(&again.replay);
    return is_same;
}

/* Whether fusing a multiply with an add, which any compiler may do, is all that parts the two. */
static bool is_fusing(const struct comparison *comparison, const struct row *odd,
                      const struct row *usual)
{
    if (!comparison->uses_floats || odd->replay.device < 0 || usual->replay.device < 0)
        return false;
    struct row one = run_again(comparison, odd, MODE_UNFUSED), other = {0};
    const bool is_one_device = odd->replay.device == usual->replay.device;
    if (!is_one_device)
        other = run_again(comparison, usual, MODE_UNFUSED);
    const struct row *unoptimised = odd->replay.mode == MODE_UNOPTIMISED ? odd : usual;
    const struct row *goal = is_one_device ? unoptimised : &other;
    const bool agree = has_results(comparison, &one) && has_results(comparison, goal) &&
                       !is_apart(comparison, &one, goal) &&
                       (is_one_device || odd->replay.mode != MODE_UNOPTIMISED);
    replay_free(&one.replay);
    replay_free(&other.replay);
    return agree;
}

/* Whether the kernel makes much of a change of rounding, on the device that is trusted. */
static bool is_sensitive(const struct comparison *comparison, const struct row *usual)
{
    if (!comparison->uses_floats || usual->replay.device < 0)
        return false;
    struct row unfused = run_again(comparison, usual, MODE_UNFUSED);
    bool has_moved = is_apart(comparison, &unfused, usual);
    EACH_ROW (row, comparison)
        has_moved |= row->replay.device == usual->replay.device &&
                     row->replay.mode == MODE_FAST_MATH && is_apart(comparison, row, usual);
    replay_free(&unfused.replay);
    return has_moved;
}

/* What the specification leaves to each device; NULL if the kernel has none of it. */
static const char *allowed_difference(const struct comparison *comparison, const struct row *odd,
                                      const struct row *usual)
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
    if (odd->replay.device == usual->replay.device)
        return NULL;
    if (chooses_group &&
        (mentions(comparison, "get_local_") || mentions(comparison, "get_group_id") ||
         mentions(comparison, "get_num_groups")))
        return "the kernel depends on its work-group, whose size each driver chooses";
    return is_sensitive(comparison, usual)
               ? "on one device too, a change of rounding moves the results as far"
               : NULL;
}

static enum verdict judge_apart(struct comparison *comparison, const struct row *odd,
                                const struct row *usual)
{
    const struct difference difference = rows_differ(comparison, odd, usual);
    add_evidence(comparison, "%s (%s) stands apart from %s (%s) in %llu value%s: %s", odd->device,
                 odd->replay.device < 0 ? "captured" : mode_name(odd->replay.mode), usual->device,
                 mode_name(usual->replay.mode), difference.count, plural(difference.count),
                 difference.first);
    if (!cite_check(comparison))
        return VERDICT_UNDECIDED;
    if (!is_steady(comparison, odd) || !is_steady(comparison, usual)) {
        add_evidence(comparison, "the results change from one run to the next");
        return VERDICT_UNDECIDED;
    }
    if (is_fusing(comparison, odd, usual)) {
        add_evidence(comparison,
                     "they agree with `#pragma OPENCL FP_CONTRACT OFF`: the kernel magnifies "
                     "the rounding of a fused multiply-add");
        return VERDICT_ROUNDING;
    }
    const char *reason = allowed_difference(comparison, odd, usual);
    add_evidence(comparison, "%s",
                 reason ? reason : "each gives the same results when it is run again");
    return reason ? VERDICT_UNDECIDED : blame(comparison, odd, usual);
}

/* With fast math, floating-point results are promised nothing. The capture's own results stand for
 * its device only where that is not here. */
static bool is_strict(const struct comparison *comparison, const struct row *row)
{
    const bool is_loose = row->replay.mode == MODE_FAST_MATH || row->replay.mode == MODE_CAPTURED;
    return has_results(comparison, row) && !(is_loose && comparison->uses_floats) &&
           (row->replay.device >= 0 || captured_device(comparison->capture) < 0);
}

static enum verdict judge_results(struct comparison *comparison)
{
    const struct row *worst = NULL;
    size_t ran = 0;
    EACH_ROW (row, comparison) {
        if (!is_strict(comparison, row) || row->difference.likeness != LIKE_APART)
            continue;
        EACH_ROW (other, comparison)
            if (is_strict(comparison, other) && other->replay.device == row->replay.device &&
                other->difference.likeness != LIKE_APART)
                return judge_apart(comparison, row, other);
        return judge_apart(comparison, row, comparison->reference);
    }
    EACH_ROW (row, comparison) {
        ran += row->replay.outcome == OUTCOME_RAN && row->replay.device >= 0;
        if (row->difference.likeness > (worst ? worst->difference.likeness : LIKE_SAME))
            worst = row;
    }
    if (ran < 2) {
        add_evidence(comparison, "%s configuration ran, so there is nothing to compare",
                     ran ? "only one" : "no");
        return VERDICT_UNDECIDED;
    }
    if (!comparison->reference) {
        add_evidence(comparison,
                     "it compiles in %zu configurations; the capture has no data to compare", ran);
        return VERDICT_AGREE;
    }
    const bool is_far = worst && worst->difference.likeness == LIKE_APART;
    const bool is_unexplained =
        is_far && worst->replay.device < 0 && worst->replay.mode != MODE_FAST_MATH;
    if (is_unexplained)
        add_evidence(comparison,
                     "no replay gives the results in the capture, even on its device: %s",
                     worst->difference.first);
    else if (worst)
        add_evidence(comparison, "%s: %s",
                     is_far ? "only fast math stands apart, as it may"
                            : "the results differ only by rounding",
                     worst->difference.first);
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
    const struct row *broken = broken_compiler(comparison);
    if (broken) {
        cite_breakage(comparison, broken, sound_beside(comparison, broken));
        add_evidence(comparison, "that is in the driver's compiler, before the kernel runs");
        if (broken->replay.outcome == OUTCOME_HUNG)
            add_evidence(
                comparison,
                "a compiler that is only slow looks the same; --time-limit gives it longer");
        return blame(comparison, broken, sound_beside(comparison, broken));
    }
    EACH_ROW (row, comparison)
        if (is_broken(&row->replay))
            return judge_broken_run(comparison, row);
    return judge_results(comparison);
}

void reach_verdict(struct comparison *comparison)
{
    comparison->verdict = judge(comparison);
    if (list_devices()->count == 1 &&
        (comparison->verdict == VERDICT_AGREE || comparison->verdict == VERDICT_ROUNDING))
        add_evidence(comparison, "there is only one device here; a second driver would say more");
}
