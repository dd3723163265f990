#include "layer/shadows/schedule.h"

#include <xxhash.h>

enum {
    /* In accesses. To watch so few costs less than the launch itself. */
    SMALL_WORK = 1 << 12,

    /* Between two regular watches. Sometimes it is 1, which no cycle of launches can foresee. Both
     * leave 1 when divided by 12, so any four in a row meet each step of a cycle of 2, 3 or 4. */
    GAP = 13,
    SHORT_GAP_ONE_IN = 8,

    /* Launches with one set of keys that may go unwatched in a row, in a cycle of any length. */
    MOST_UNWATCHED = 48,

    LAUNCHES_FOR_CREDIT = 32,
    MOST_KEYS = 1024,

    /* A variant is built for launches that omit checks once so many have, with this many accesses
     * among them; and one more for each node of a long kernel. */
    LAUNCHES_FOR_VARIANT = 3,
    WORK_FOR_VARIANT = 1 << 24,
    WORK_FOR_NODE = 1 << 12
};

/* How many launches in a row may be watched for being new, in each way. */
static const unsigned credits[LIKENESSES] = {32, 6, 4, 2};

/* What is known of the launches that have one key. */
struct record {
    uint64_t key;
    bool was_watched;
    bool may_prove_bounds; /* one of them, if it ends clean */
    unsigned unwatched;    /* in a row */
    unsigned proved;       /* checks, for SAME_VALUES */
    UT_hash_handle hh;
};

struct kernel_schedule {
    uint64_t launches, due, scope;
    unsigned spent[LIKENESSES]; /* credits */
    uint64_t lean_launches, lean_work;
    struct record *records;
};

struct schedule {
    struct object object; /* never published */
    struct kernel_schedule *kernels;
    size_t count;
};

static struct os_lock lock;

OS_GUARD_FORKS(lock)

static void forget_records(struct kernel_schedule *kernel)
{
    struct record *record = kernel->records;
    HASH_CLEAR(hh, kernel->records);
    for (struct record *next; record; record = next) {
        next = record->hh.next;
        free(record);
    }
}

static void destroy(struct object *object)
{
    struct schedule *schedule = (struct schedule *)object;
    for (size_t i = 0; i < schedule->count; i++)
        forget_records(&schedule->kernels[i]);
    free(schedule->kernels);
}

static const struct object_class schedule_class = {.size = sizeof(struct schedule),
                                                   .destroy = destroy};

/* NULL if every launch is to be watched. A program may make a new cl_kernel for each launch, so the
 * twin keeps it. */
static struct kernel_schedule *schedule_of(const struct plan *plan)
{
    const struct manifest *manifest = &plan->twin->manifest;
    struct schedule *schedule = (struct schedule *)plan->twin->schedule;
    if (session->settings.is_exhaustive || session->settings.is_nested || !plan->signature)
        return NULL;
    if (!schedule && (schedule = object_new(&schedule_class, NULL))) {
        schedule->kernels = calloc(manifest->kernels.count, sizeof *schedule->kernels);
        schedule->count = schedule->kernels ? manifest->kernels.count : 0;
        plan->twin->schedule = &schedule->object;
    }
    return schedule && schedule->kernels
               ? &schedule->kernels[plan->signature - manifest->kernels.rows]
               : NULL;
}

static struct record *find_record(const struct kernel_schedule *kernel, uint64_t key)
{
    struct record *record;
    HASH_FIND(hh, kernel->records, &key, sizeof key, record);
    return record;
}

static struct record recalled(const struct kernel_schedule *kernel, uint64_t key)
{
    const struct record *record = find_record(kernel, key);
    return record ? *record : (struct record){0};
}

/* NULL for lack of memory. */
static struct record *record_for(struct kernel_schedule *kernel, uint64_t key)
{
    struct record *record = find_record(kernel, key);
    if (record || !(record = calloc(1, sizeof *record)))
        return record;
    if (HASH_COUNT(kernel->records) >= MOST_KEYS)
        forget_records(kernel);
    record->key = key;
    HASH_ADD(hh, kernel->records, key, sizeof key, record);
    if (record->hh.tbl)
        return record;
    free(record);
    return NULL;
}

static uint64_t work_of(const struct plan *plan, uint64_t accesses)
{
    uint64_t work;
    return __builtin_mul_overflow(items_in(&plan->range), accesses, &work) || work > UINT32_MAX
               ? UINT32_MAX
               : work;
}

/* Those that come out the same in all launches with one key for SAME_VALUES. The driver may choose
 * another size of group for another variant. */
static unsigned fixed_checks(const struct plan *plan)
{
    const struct twin_facts *facts = &plan->twin->manifest.facts;
    if (session->settings.skips_proofs || (facts->depends_on_groups && !plan->range.local[0]))
        return 0;
    return (facts->has_fixed_pattern ? CHECK_BOUNDS | CHECK_GLOBAL_RACES : 0) |
           (facts->has_fixed_local_pattern ? CHECK_LOCAL_SHADOWS : 0);
}

/* Each step of a cycle is watched by its second launch, and again after a while. New contents often
 * get a few launches and then go for good, so their second launch is no sign of a cycle. */
static bool is_overdue(const struct kernel_schedule *kernel, const struct launch_keys *keys)
{
    for (int i = 0; i < LIKENESSES; i++) {
        const struct record record = recalled(kernel, keys->of[i]);
        if (record.unwatched >= (record.was_watched || i == SAME_CONTENTS ? MOST_UNWATCHED : 1))
            return true;
    }
    return false;
}

static bool is_chosen(const struct kernel_schedule *kernel, struct turn *turn, uint64_t scope)
{
    enum likeness news = SAME_SHAPE;
    while (news < LIKENESSES && recalled(kernel, turn->keys.of[news]).was_watched)
        news++;
    if (kernel->launches >= kernel->due || scope != kernel->scope ||
        is_overdue(kernel, &turn->keys))
        return true;
    turn->news = news < LIKENESSES && kernel->spent[news] < credits[news] ? news : LIKENESSES;
    return turn->news < LIKENESSES;
}

/* Local memory's shadows also find unset values. So they stay, until their objects are set,
 * unless they would find what an earlier launch did. */
static unsigned checks_to_sample(const struct plan *plan, struct full_checks full,
                                 struct record alike)
{
    const bool repeats_local =
        alike.was_watched && !full.has_bitmaps && fixed_checks(plan) & CHECK_LOCAL_SHADOWS;
    return CHECK_GLOBAL_RACES |
           (repeats_local || !full.finds_unset_local ? CHECK_LOCAL_SHADOWS : 0);
}

struct turn turn_for(const struct plan *plan, struct full_checks full, uint64_t scope)
{
    enum { LARGE_LAUNCH = 1 << 16 };
    struct turn turn = {
        .may_build = items_in(&plan->range) >= LARGE_LAUNCH, .news = LIKENESSES, .scope = scope};
    full.checks &= fixed_checks(plan) | ~CHECK_BOUNDS;
    if (!full.checks || work_of(plan, plan->twin->manifest.facts.accesses) < SMALL_WORK)
        return turn;
    turn.keys = keys_of(plan, scope);
    OS_HOLD(&lock);
    const struct kernel_schedule *kernel = schedule_of(plan);
    if (!kernel)
        return turn;
    const struct record alike = recalled(kernel, turn.keys.of[SAME_VALUES]);
    const unsigned proved = alike.proved & ~(full.has_bitmaps ? CHECK_LOCAL_SHADOWS : 0);
    const unsigned open = full.checks & ~proved & ~CHECK_BOUNDS;
    turn.checks = full.checks;
    turn.is_chosen = open && is_chosen(kernel, &turn, scope);
    turn.is_left_out = !turn.is_chosen && open;
    turn.omitted =
        full.checks & (proved | (turn.is_left_out ? checks_to_sample(plan, full, alike) : 0));
    turn.awaits_proof = alike.may_prove_bounds && full.checks & ~proved & CHECK_BOUNDS;
    if (is_lean(&turn) || kernel->lean_launches)
        turn.may_build =
            is_lean(&turn) && !turn.is_chosen && kernel->lean_launches >= LAUNCHES_FOR_VARIANT &&
            kernel->lean_work >=
                WORK_FOR_VARIANT + WORK_FOR_NODE * plan->twin->manifest.facts.node_count;
    return turn;
}

static void note_keys(struct kernel_schedule *kernel, const struct turn *turn)
{
    for (int i = 0; i < LIKENESSES; i++) {
        const uint64_t *key = &turn->keys.of[i];
        struct record *record = i && key[0] == key[-1] ? NULL : record_for(kernel, *key);
        if (record) {
            record->was_watched |= turn->is_chosen;
            record->may_prove_bounds |= turn->checks & CHECK_BOUNDS;
            record->unwatched = turn->is_chosen ? 0 : record->unwatched + 1;
        }
    }
}

void note_turn(const struct plan *plan, const struct turn *turn)
{
    OS_HOLD(&lock);
    struct kernel_schedule *kernel = schedule_of(plan);
    if (!kernel)
        return;
    if (turn->checks)
        note_keys(kernel, turn);
    if (turn->is_chosen && turn->scope != kernel->scope) {
        kernel->scope = turn->scope;
        memset(kernel->spent, 0, sizeof kernel->spent);
    }
    while (turn->is_chosen && kernel->due <= kernel->launches)
        kernel->due += XXH3_64bits(&kernel->due, sizeof kernel->due) % SHORT_GAP_ONE_IN ? GAP : 1;
    if (turn->news < LIKENESSES)
        kernel->spent[turn->news]++;
    if (++kernel->launches % LAUNCHES_FOR_CREDIT == 0)
        for (int i = 0; i < LIKENESSES; i++)
            kernel->spent[i] -= kernel->spent[i] != 0;
    kernel->lean_launches += is_lean(turn);
    kernel->lean_work +=
        is_lean(turn) ? work_of(plan, plan->twin->manifest.facts.likely_accesses) : 0;
}

void note_clean_turn(const struct plan *plan, const struct turn *turn, bool has_all_groups)
{
    const unsigned proved = turn->checks & ~turn->omitted & fixed_checks(plan) &
                            ~(has_all_groups && !turn->is_left_out ? 0 : CHECK_LOCAL_SHADOWS);
    if (!proved)
        return;
    OS_HOLD(&lock);
    struct record *record = find_record(schedule_of(plan), turn->keys.of[SAME_VALUES]);
    if (record)
        record->proved |= proved;
}
