#include "layer/hazards/storage.h"

#include "layer/hazards/findings.h"

enum { MOST_USES = 64 };

static void destroy(struct object *object)
{
    struct storage *storage = (struct storage *)object;
    EACH_IN (struct use, use, storage->uses)
        object_drop(use->command);
    text_free(&storage->uses);
}

static const struct object_class storage_class = {.size = sizeof(struct storage),
                                                  .destroy = destroy};

struct storage *storage_in(struct object **slot, const struct object *owner, int kind, size_t base)
{
    HOLD_ORDER_LOCK;
    struct storage *storage = *slot ? NULL : object_new(&storage_class, NULL);
    if (storage) {
        storage->object.made = owner ? owner->made : (struct stack){0};
        storage->kind = kind;
        storage->base = base;
        *slot = &storage->object;
    }
    return (struct storage *)*slot;
}

void add_use(struct command *command, struct use use)
{
    struct use *room = use.storage && use.box.width ? text_grow(&command->uses, sizeof use) : NULL;
    if (!room)
        return;
    *room = use;
    room->command = command;
    object_hold(use.storage);
}

void drop_uses(struct text *uses)
{
    EACH_IN (struct use, use, *uses)
        object_drop(use->storage);
    text_free(uses);
}

static bool surely_meets(const struct use *whole, const struct use *other)
{
    return whole->extent == TOUCHES_ALL &&
           (other->extent == TOUCHES_ALL ||
            (other->extent == TOUCHES_SOME && box_covers(&whole->box, &other->box)));
}

/* Whether all that races with the older use would race with the newer, which follows it. */
static bool subsumes(const struct use *newer, const struct use *older)
{
    return newer->writes >= older->writes &&
           (newer->extent == TOUCHES_ALL
                ? box_covers(&newer->box, &older->box)
                : newer->extent == older->extent && boxes_equal(&newer->box, &older->box));
}

/* What is wrong with an unmap has been said of its map. Two maps that overlap break a rule of the
 * call. */
static bool may_race(const struct use *use, const struct use *older)
{
    return (use->writes || older->writes) && use->role != USE_UNMAP &&
           !(use->role == USE_MAP && older->role == USE_MAP) && boxes_meet(&use->box, &older->box);
}

/* A device may let launches share unified memory through atomics, with no flag to say so. */
static bool may_be_atomic(const struct use *use, const struct use *older)
{
    return use->storage->kind == STORAGE_UNIFIED && use->command->names.length &&
           older->command->names.length;
}

static bool closes(const struct use *use, const struct use *older)
{
    return use->role == USE_UNMAP && older->role == USE_MAP && use->writes == older->writes &&
           boxes_equal(&use->box, &older->box);
}

/* The oldest goes, and an open mapping only if there is nothing else. */
static void make_room(struct text *list)
{
    struct use *uses = (struct use *)list->bytes;
    size_t oldest = 0;
    while (oldest + 1 < MOST_USES && uses[oldest].role == USE_MAP)
        oldest++;
    object_drop(uses[oldest].command);
    memmove(&uses[oldest], &uses[oldest + 1], (MOST_USES - 1 - oldest) * sizeof *uses);
    list->length -= sizeof *uses;
}

void enter_use(const struct use *use)
{
    struct text *list = &use->storage->uses;
    struct use *kept = (struct use *)list->bytes;
    const struct use *conflict = NULL;
    bool is_certain = false, has_closed = false;
    EACH_IN (struct use, older, *list) {
        const bool is_open = older->role == USE_MAP;
        const bool is_before = !is_open && command_precedes(older->command, use->command);
        const bool is_closed = !has_closed && closes(use, older);
        has_closed |= is_closed;
        if (is_closed || (!is_open && is_known_complete(older->command)) ||
            (is_before && subsumes(use, older))) {
            object_drop(older->command);
            continue;
        }
        *kept = *older;
        if (!is_before && !is_certain && may_race(use, kept)) {
            conflict = kept;
            is_certain = (surely_meets(use, conflict) || surely_meets(conflict, use)) &&
                         !may_be_atomic(use, conflict);
        }
        kept++;
    }
    list->length = list->bytes ? (size_t)((char *)kept - list->bytes) : 0;
    if (conflict && session->settings.checks & GROUP_HAZARD)
        defer_race(use, conflict, is_certain);
    if (list->length == MOST_USES * sizeof *use)
        make_room(list);
    struct use *room = text_grow(list, sizeof *use);
    if (room) {
        *room = *use;
        object_hold(use->command);
    }
}

void mark_uses_complete(struct object *storage)
{
    if (!storage)
        return;
    EACH_IN (struct use, use, ((struct storage *)storage)->uses)
        mark_complete(use->command);
}
