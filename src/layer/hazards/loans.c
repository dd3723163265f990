#include "layer/hazards/loans.h"

#include "finding/kinds.h"
#include "layer/objects/unseen.h"
#include "layer/hazards/alarms.h"
#include "layer/objects/blocks.h"
#include "layer/objects/mappings.h"
#include "layer/objects/svm.h"

#include <xxhash.h>

/* Of a source with more bytes than that, the sum takes so many pieces at even steps. */
enum { MOST_LOANS = 256, PIECES = 256, PIECE = 256 };

static struct loan loans[MOST_LOANS]; /* oldest first; each holds its command */
static size_t count;

/* Of the commands that write, whose loans were pushed out. Until they end, no source has a sum. */
static struct clock forgotten;
static bool has_forgotten_held;

static const struct object_class lent_class = {.size = sizeof(struct lent_block)};
static struct lent_block *lent; /* by owner; each held */

static uint64_t add_bytes(uint64_t sum, const struct loan *loan, size_t first, size_t size)
{
    for (size_t at = first, run; at < first + size; at += run) {
        run = loan->box.width - at % loan->box.width;
        run = run < first + size - at ? run : first + size - at;
        sum = XXH3_64bits_withSeed(loan->host + box_byte(&loan->box, at), run, sum);
    }
    return sum;
}

static uint64_t sum_of(const struct loan *loan)
{
    const size_t size = loan->box.width * loan->box.rows * loan->box.slices;
    if (size <= (size_t)PIECES * PIECE)
        return add_bytes(0, loan, 0, size);
    uint64_t sum = add_bytes(0, loan, size - PIECE, PIECE);
    for (size_t i = 0; i < PIECES - 1; i++)
        sum = add_bytes(sum, loan, (size - PIECE) / (PIECES - 1) * i, PIECE);
    return sum;
}

static void check_source(struct loan *loan)
{
    if (!loan->has_sum || loan->command->is_cancelled)
        return;
    const struct host_fault fault =
        host_fault_of(loan->host + loan->box.start, box_end(&loan->box) - loan->box.start);
    const bool is_gone = fault.kind == HOST_UNMAPPED || fault.kind == HOST_FREED;
    if (is_gone || sum_of(loan) != loan->sum)
        raise_changed_source(loan->command, is_gone);
    loan->has_sum = false;
}

static bool loans_meet(const struct loan *a, const struct loan *b)
{
    return (uintptr_t)a->host + a->box.start < (uintptr_t)b->host + box_end(&b->box) &&
           (uintptr_t)b->host + b->box.start < (uintptr_t)a->host + box_end(&a->box);
}

void expect_change(const struct loan *loan)
{
    for (size_t i = 0; i < count; i++)
        if (loans[i].has_sum && loans_meet(loan, &loans[i]))
            check_source(&loans[i]);
}

static void end_loan(struct loan *loan)
{
    check_source(loan);
    object_drop(loan->command);
}

static bool repeats(const struct loan *loan, const struct loan *older)
{
    return loan->host == older->host && loan->writes == older->writes &&
           boxes_equal(&loan->box, &older->box) && loan->command->is_in_order &&
           loan->command->queue == older->command->queue;
}

void add_loan(struct loan loan)
{
    size_t leaving = count;
    loan.has_sum = loan.is_source && session->settings.checks & GROUP_HAZARD &&
                   !has_forgotten_held && is_clock_over(&forgotten);
    for (size_t i = 0; i < count; i++) {
        if (loan.has_sum && loans[i].writes && loans_meet(&loan, &loans[i]))
            loan.has_sum = false;
        if (repeats(&loan, &loans[i]))
            leaving = i;
    }
    if (leaving == MOST_LOANS) {
        leaving = 0;
        if (loans->writes) {
            has_forgotten_held |= loans->command->is_held;
            clock_join(&forgotten, &loans->command->clock);
        }
    }
    if (leaving < count) {
        end_loan(&loans[leaving]);
        memmove(&loans[leaving], &loans[leaving + 1], (--count - leaving) * sizeof loan);
    }
    loan.sum = loan.has_sum ? sum_of(&loan) : 0;
    object_hold(loan.command);
    loans[count++] = loan;
}

void settle_loans(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_over = is_known_over(loans[i].command);
        loans[i].owner = is_over ? NULL : loans[i].owner;
        if (is_over && !loans[i].is_lasting)
            end_loan(&loans[i]);
        else
            loans[kept++] = loans[i];
    }
    count = kept;
}

void doubt_loans(void)
{
    for (size_t i = 0; i < count; i++)
        loans[i].is_lasting = loans[i].writes;
}

void disown_loans(const void *owner)
{
    for (size_t i = 0; i < count; i++)
        if (loans[i].owner == owner)
            loans[i].owner = NULL;
}

/* The block behind a mapping is the driver's to free. */
const void *owner_of(const void *host)
{
    struct mapping mapping;
    HELD struct allocation *allocation = svm_find((uintptr_t)host);
    if (allocation && (uintptr_t)host - allocation->base < allocation->size)
        return (const char *)host - ((uintptr_t)host - allocation->base);
    if (!host_blocks || mapping_around(host, &mapping))
        return NULL;
    const struct block block = host_blocks->around(host, 1);
    if (block.start && block.state == BLOCK_PLAIN)
        host_blocks->mark(&block, BLOCK_WATCHED);
    return block.start;
}

void lend_block(struct memory *memory)
{
    const void *owner = owner_of(memory->host);
    struct lent_block *block;
    if (!owner)
        return;
    order_lock();
    HASH_FIND_PTR(lent, &owner, block);
    if (!block && (block = object_new(&lent_class, NULL))) {
        block->owner = owner;
        HASH_ADD_PTR(lent, owner, block);
    }
    memory->lent = object_hold(block);
    order_unlock();
}

static void note_freed(const void *owner)
{
    struct lent_block *block;
    HASH_FIND_PTR(lent, &owner, block);
    if (!block)
        return;
    HASH_DEL(lent, block);
    stack_capture(&block->freed);
    block->is_freed = true;
    object_drop(block);
}

bool free_lent(const void *owner, const char *what)
{
    HELD struct command *user = NULL;
    if (has_order_lock())
        return false;
    order_lock();
    note_freed(owner);
    for (size_t i = 0; i < count; i++) {
        if (loans[i].owner != owner)
            continue;
        user = user ? user : object_hold(loans[i].command);
        loans[i].owner = NULL;
        loans[i].has_sum = false;
    }
    order_unlock();
    if (user)
        tell_freed_in_use(user, what);
    return user && !orders_unseen;
}

static bool free_block(void *start)
{
    return free_lent(start, "a block of the host's memory");
}

void watch_frees(void)
{
    if (host_blocks && session->settings.checks & (GROUP_API | GROUP_HAZARD))
        host_blocks->watch(free_block);
}
