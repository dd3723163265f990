#include "layer/tracing/reruns.h"

#include "device/trace.h"
#include "os/process.h"

static struct os_lock lock;

OS_GUARD_FORKS(lock)

/* The command keeps only the first finding of each place in each scope, such as a test. A race is
 * often a package's, which fails no test, and is not worth a rerun in each. */
static bool is_new(const json_t *finding, uint64_t scope)
{
    enum { MOST_PLACES = 4096 };
    static struct text known;
    const bool is_race = flag_at(json_object_get(finding, "occurrence"), "is_race");
    const uint64_t hash = hash_of_place(finding, is_race ? 0 : scope);
    OS_HOLD(&lock);
    EACH_IN (const uint64_t, other, known)
        if (*other == hash)
            return false;
    if (known.length < MOST_PLACES * sizeof hash)
        text_add_bytes(&known, &hash, sizeof hash);
    return known.length < MOST_PLACES * sizeof hash;
}

/* Its place in the list, to which it is added if there is room; else CLSAN_MOST_TRACED. */
static size_t index_of(json_t *items, json_t *item)
{
    EACH_ITEM (other, items)
        if (json_equal(other, item))
            return other_index;
    if (json_array_size(items) == CLSAN_MOST_TRACED)
        return CLSAN_MOST_TRACED;
    json_array_append(items, item);
    return json_array_size(items) - 1;
}

static uint64_t doubts_of(const json_t *findings, const struct range *range)
{
    uint64_t doubtful = DEPENDS_ON_CHANCE | (range->local[0] ? 0 : DEPENDS_ON_GROUPS);
    EACH_ITEM (finding, findings) {
        const char *kind = string_at(finding, "kind");
        doubtful |= word_in(kind, "data-race uninitialized-read") ? DEPENDS_ON_LOCAL : 0;
        doubtful |= strcmp(kind, "uninitialized-read") == 0 ? DEPENDS_ON_UNSET : 0;
    }
    return doubtful;
}

/* Only some work-items can be traced, and a finding that is folded shows no values. */
static json_t *causes_first(const json_t *findings)
{
    json_auto_t *causes = json_object(), *folded = json_array();
    json_t *ordered = json_array();
    EACH_ITEM (finding, findings) {
        const char *cause = string_at(finding, "fold_key");
        json_array_append(json_object_get(causes, cause) ? folded : ordered, finding);
        set_flag(causes, cause);
    }
    json_array_extend(ordered, folded);
    return ordered;
}

static uint64_t memory_of(const struct plan *plan)
{
    uint64_t bytes = 0;
    for (const struct launch_argument *at = plan->arguments;
         at < plan->arguments + plan->kernel->count; at++)
        bytes += at->allocation ? at->allocation->size : at->facts.size;
    return bytes;
}

/* A program with only notes may be correct, so it pays for one small rerun at the most. */
static bool is_worth_rerun(const json_t *findings, const struct plan *plan)
{
    enum { SMALL_BYTES = 16 << 20 };
    static atomic_flag has_run_for_note;
    EACH_ITEM (finding, findings)
        if (severity_named(string_at(finding, "severity")) != SEVERITY_NOTE)
            return true;
    return memory_of(plan) <= SMALL_BYTES && !atomic_flag_test_and_set(&has_run_for_note);
}

void ask_for_rerun(json_t *findings, struct snapshot *snapshot, uint64_t scope)
{
    static atomic_uint count;
    json_auto_t *items = json_array(), *chosen = json_array();
    if (session->settings.skips_values || session->settings.is_nested ||
        !is_worth_rerun(findings, snapshot->plan))
        return;
    json_auto_t *ordered = causes_first(findings);
    EACH_ITEM (finding, ordered) {
        json_t *item = json_object_get(json_object_get(finding, "occurrence"), "item");
        if (item && is_new(finding, scope))
            json_array_append_new(chosen, json_pack("{sO sI}", "finding", finding, "item",
                                                    (json_int_t)index_of(items, item)));
    }
    if (!json_array_size(chosen))
        return;
    EACH_ITEM (item, items)
        EACH_ITEM (id, item)
            if ((size_t)json_integer_value(id) > snapshot->last_ids[id_index])
                snapshot->last_ids[id_index] = (size_t)json_integer_value(id);
    SCOPED struct text folder =
        text_new("%s/rerun-%d-%u", session_folder(), os_process_id(), count++);
    if (!snapshot->refusal.length &&
        memory_of(snapshot->plan) > QUERY(cl_ulong, clGetDeviceInfo,
                                          snapshot->plan->twin->on.device,
                                          CL_DEVICE_GLOBAL_MEM_SIZE) /
                                        4)
        text_add(&snapshot->refusal, "a second copy of its memory might crowd the program out");
    const bool is_saved =
        !snapshot->refusal.length && save_snapshot(snapshot, text_string(&folder));
    const uint64_t doubtful = snapshot->changed | doubts_of(findings, &snapshot->plan->range);
    EACH_ITEM (one, chosen) {
        json_t *finding = json_object_get(one, "finding");
        if (!is_saved)
            finding_add_note(finding, NULL, "its values are not known: %s",
                             text_string(&snapshot->refusal));
        else if (integer_at(one, "item") < CLSAN_MOST_TRACED)
            json_object_set_new(finding, "rerun",
                                json_pack("{ss sO sI si sI}", "folder", os_file_name(folder.bytes),
                                          "items", items, "item", integer_at(one, "item"), "groups",
                                          session->settings.checks, "doubtful",
                                          (json_int_t)doubtful));
    }
}
