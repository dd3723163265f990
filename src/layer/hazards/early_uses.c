#include "layer/hazards/early_uses.h"

#include "layer/call/callbacks.h"
#include "layer/hazards/findings.h"
#include "layer/hazards/hangs.h"
#include "os/process.h"
#include "os/thread.h"
#include "os/watchpoint.h"

#include <xxhash.h>

/* A watchpoint costs several system calls, so a call site gets one for its first few commands, and
 * then each time that their count has doubled. */
enum { MOST_WATCHES = 4, ALWAYS_WATCHED = 4 };

static _Thread_local struct watch {
    struct os_watchpoint *point;
    struct command *command; /* held */
    bool is_near_an_end;     /* so that a function for strings may read it by the way */
} watches[MOST_WATCHES];
static _Thread_local size_t count;
static _Thread_local bool is_in_call;

static bool is_due(const struct stack *site)
{
    static atomic_uint counts[1021];
    const uint64_t key = XXH3_64bits((const void *)site->frames, sizeof site->frames);
    const unsigned before = counts[key % COUNT_OF(counts)]++;
    return before < ALWAYS_WATCHED || !(before & (before - 1));
}

static bool needs_no_watch(const struct command *command)
{
    HOLD_ORDER_LOCK;
    return is_known_complete(command) || command->uses_freed_memory;
}

static void *first_use(const struct watch *watch)
{
    void *code = os_next_access(watch->point);
    while (code && watch->is_near_an_end && os_may_overread(code))
        code = os_next_access(watch->point);
    return code;
}

/* Takes what the watchpoints have seen since the last time. Another thread may have learnt of a
 * command's end before the use, so a command must still be open now. */
static void take_accesses(bool are_the_programs)
{
    const struct command *reported = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct watch watch = watches[i];
        void *use = are_the_programs ? first_use(&watch) : NULL;
        const bool is_over = watch.command == reported || needs_no_watch(watch.command);
        if (use && !is_over)
            send_early_use(reported = watch.command, use);
        if (use || is_over) {
            os_unwatch(watch.point);
            object_drop(watch.command);
            continue;
        }
        while (os_next_access(watch.point))
            continue;
        watches[kept++] = watch;
    }
    count = kept;
}

static void take_last_accesses(void)
{
    take_accesses(!is_in_call);
}

static bool add_watch(struct command *command, const char *byte, bool is_near_an_end)
{
    static _Thread_local bool has_watched;
    struct os_watchpoint *point = count < MOST_WATCHES ? os_watch(byte) : NULL;
    if (!point)
        return false;
    watches[count++] = (struct watch){point, object_hold(command), is_near_an_end};
    if (!has_watched)
        os_before_exit_handlers(take_last_accesses);
    has_watched = true;
    return true;
}

/* The host may use bytes that an earlier map has given it. */
static bool is_only_mapping(const struct mapping *mapping)
{
    const struct mapping first = mapping_around(mapping->start);
    return first.count == 1 && first.start == mapping->start &&
           memcmp((const void *)first.made.frames, (const void *)mapping->made.frames,
                  sizeof first.made.frames) == 0;
}

/* Until it sets a user event that the command waits for, the host may use the memory. A callback's
 * thread may be the driver's, and go on to carry the command out. */
static bool can_tell(const struct command *command)
{
    if (running_callback() || (has_unseen_callbacks && os_thread_id() != os_process_id()))
        return false;
    HOLD_ORDER_LOCK;
    return !command->is_blocked;
}

/* It watches the first byte, and the middle of a long result or the end of a short one. */
void watch_result(struct call *call, struct command *command)
{
    const enum transfer_kind kind = call->function->transfer;
    if (!is_in_call || (kind != TRANSFER_READ && kind != TRANSFER_COPY && kind != TRANSFER_MAP))
        return;
    const struct transfer *transfer = call_transfer(call);
    const struct mapping *mapping = &transfer->mapping;
    const char *host = kind == TRANSFER_MAP ? mapping->start : transfer->to.host;
    const struct box box = kind == TRANSFER_MAP ? box_of_run(0, mapping->size) : transfer->to.box;
    if (!host || !box.width || !is_due(&command->object.made) || !can_tell(command) ||
        (kind == TRANSFER_MAP && !is_only_mapping(mapping)))
        return;
    if (!add_watch(command, host + box.start, true)) {
        if (!count)
            session->lacks_watchpoints = true;
        return;
    }
    if (kind == TRANSFER_MAP && transfer->from.kind == SIDE_IMAGE)
        return;
    if (box.width > (size_t)2 * OS_LONGEST_OVERREAD)
        add_watch(command, host + box.start + box.width / 2, false);
    else if (box.width > sizeof(cl_long))
        add_watch(command, host + box.start + box.width - 1, true);
}

/* The driver may carry a command out on this thread, in any call. */
static void follow_call(struct call *call)
{
    if (is_in_call) {
        call_continue(call);
        return;
    }
    is_in_call = true;
    if (count)
        take_accesses(true);
    call_continue(call);
    if (count)
        take_accesses(false);
    is_in_call = false;
}

static void forget_watches(void)
{
    count = 0;
}

/* A debugger needs the watchpoints itself. */
void observe_early_uses(void)
{
    if (!(session->settings.checks & GROUP_HAZARD) || session->settings.breaks)
        return;
    os_at_fork(NULL, NULL, forget_watches);
    HOOK_EACH(PHASE_AROUND, true, follow_call);
}
