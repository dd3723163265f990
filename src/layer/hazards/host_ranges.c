#include "layer/hazards/host_ranges.h"

#include "layer/hazards/findings.h"
#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"

#include <xxhash.h>

/* Of a source with more bytes than that, the sum takes so many pieces at even steps. */
enum { MOST_RANGES = 256, PIECES = 256, PIECE = 256 };

static struct host_range ranges[MOST_RANGES]; /* oldest first; each holds its command */
static size_t count;

/* Of the commands that write, whose ranges were pushed out. Until they end, no source has a sum. */
static struct clock forgotten;
static bool has_forgotten_blocked;

static const struct object_class backing_class = {.size = sizeof(struct backing)};
static struct backing *backings; /* by their starts; each held */

static uint64_t add_bytes(uint64_t sum, const struct host_range *range, size_t first, size_t size)
{
    for (size_t at = first, run; at < first + size; at += run) {
        run = range->box.width - at % range->box.width;
        run = run < first + size - at ? run : first + size - at;
        sum = XXH3_64bits_withSeed(range->host + box_byte(&range->box, at), run, sum);
    }
    return sum;
}

static uint64_t sum_of(const struct host_range *range)
{
    const size_t size = range->box.width * range->box.rows * range->box.slices;
    if (size <= (size_t)PIECES * PIECE)
        return add_bytes(0, range, 0, size);
    uint64_t sum = add_bytes(0, range, size - PIECE, PIECE);
    for (size_t i = 0; i < PIECES - 1; i++)
        sum = add_bytes(sum, range, (size - PIECE) / (PIECES - 1) * i, PIECE);
    return sum;
}

static void check_source(struct host_range *range)
{
    if (!range->has_sum || range->command->is_cancelled)
        return;
    const struct host_fault fault =
        host_fault_of(range->host + range->box.start, box_end(&range->box) - range->box.start);
    const bool is_gone = fault.kind == HOST_UNMAPPED || fault.kind == HOST_FREED;
    if (is_gone || sum_of(range) != range->sum)
        defer_changed_source(range->command, is_gone);
    range->has_sum = false;
}

static bool ranges_meet(const struct host_range *a, const struct host_range *b)
{
    return (uintptr_t)a->host + a->box.start < (uintptr_t)b->host + box_end(&b->box) &&
           (uintptr_t)b->host + b->box.start < (uintptr_t)a->host + box_end(&a->box);
}

void expect_changes(const struct command *command)
{
    HOLD_ORDER_LOCK;
    EACH_IN (const struct host_range, range, command->ranges)
        for (size_t i = 0; range->writes && i < count; i++)
            if (ranges[i].has_sum && ranges_meet(range, &ranges[i]))
                check_source(&ranges[i]);
}

static void end_range(struct host_range *range)
{
    check_source(range);
    object_drop(range->command);
}

static bool repeats(const struct host_range *range, const struct host_range *older)
{
    return range->host == older->host && range->writes == older->writes &&
           boxes_equal(&range->box, &older->box) && range->command->is_in_order &&
           range->command->queue == older->command->queue;
}

void add_host_range(struct host_range range)
{
    size_t leaving = count;
    range.has_sum = range.is_source && session->settings.checks & GROUP_HAZARD &&
                    !has_forgotten_blocked && is_clock_complete(&forgotten);
    for (size_t i = 0; i < count; i++) {
        if (range.has_sum && ranges[i].writes && ranges_meet(&range, &ranges[i]))
            range.has_sum = false;
        if (repeats(&range, &ranges[i]))
            leaving = i;
    }
    if (leaving == MOST_RANGES) {
        leaving = 0;
        if (ranges->writes) {
            has_forgotten_blocked |= ranges->command->is_blocked;
            clock_join(&forgotten, &ranges->command->clock);
        }
    }
    if (leaving < count) {
        end_range(&ranges[leaving]);
        memmove(&ranges[leaving], &ranges[leaving + 1], (--count - leaving) * sizeof range);
    }
    range.sum = range.has_sum ? sum_of(&range) : 0;
    object_hold(range.command);
    ranges[count++] = range;
}

void end_complete_ranges(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_complete = is_known_complete(ranges[i].command);
        ranges[i].owner = is_complete ? NULL : ranges[i].owner;
        if (is_complete && !ranges[i].outlasts_command)
            end_range(&ranges[i]);
        else
            ranges[kept++] = ranges[i];
    }
    count = kept;
}

void keep_written_ranges(void)
{
    for (size_t i = 0; i < count; i++)
        ranges[i].outlasts_command = ranges[i].writes;
}

void disown_ranges(const void *owner)
{
    HOLD_ORDER_LOCK;
    for (size_t i = 0; i < count; i++)
        if (ranges[i].owner == owner)
            ranges[i].owner = NULL;
}

/* The block behind a mapping is the driver's to free. */
const void *owner_of(const void *host)
{
    HELD struct allocation *allocation = allocation_around(host);
    if (allocation)
        return (const char *)host - ((uintptr_t)host - allocation->base);
    if (!host_blocks || mapping_around(host).owner)
        return NULL;
    const struct block block = host_blocks->around(host, 1);
    if (block.start && block.state == BLOCK_PLAIN)
        host_blocks->mark(&block, BLOCK_WATCHED);
    return block.start;
}

void track_backing(struct memory *memory)
{
    const void *owner = owner_of(memory->host);
    struct backing *block;
    if (!owner)
        return;
    HOLD_ORDER_LOCK;
    HASH_FIND_PTR(backings, &owner, block);
    if (!block && (block = object_new(&backing_class, NULL))) {
        block->start = owner;
        HASH_ADD_PTR(backings, start, block);
    }
    memory->backing = object_hold(block);
}

/* Gives a command that may still use the memory, held; or NULL. */
static struct command *forget_owner(const void *owner)
{
    struct command *user = NULL;
    struct backing *block;
    HOLD_ORDER_LOCK;
    HASH_FIND_PTR(backings, &owner, block);
    if (block) {
        HASH_DEL(backings, block);
        stack_capture(&block->freed);
        block->is_freed = true;
        object_drop(block);
    }
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].owner != owner)
            continue;
        user = user ? user : object_hold(ranges[i].command);
        ranges[i].command->uses_freed_memory = true;
        ranges[i].owner = NULL;
        ranges[i].has_sum = false;
    }
    return user;
}

bool note_free(const void *owner, const char *what)
{
    HELD struct command *user = has_order_lock ? NULL : forget_owner(owner);
    if (user)
        send_freed_in_use(user, what);
    return user && !orders_unseen;
}

/* The program may free it in a callback, inside a call of its own. */
static bool free_block(void *start)
{
    void *const *frame = stack_begin_at(NULL);
    const bool is_in_use = note_free(start, "a block of the host's memory");
    stack_begin_at(frame);
    return is_in_use;
}

void watch_frees(void)
{
    if (host_blocks && session->settings.checks & (GROUP_API | GROUP_HAZARD))
        host_blocks->watch(free_block);
}
