/* What a trace knows of objects: their names, their addresses and their bytes. */
#include "trace/index.h"

enum { WIDEST_EVENT = 8, PIECE = 64, NEAR = 1 << 16 };

int compare_touches(const void *left, const void *right)
{
    const struct touch_entry *a = left, *b = right;
    if (a->object != b->object)
        return a->object > b->object ? 1 : -1;
    if (a->offset != b->offset)
        return a->offset > b->offset ? 1 : -1;
    return (a->event > b->event) - (a->event < b->event);
}

static const struct placement *latest_of(const struct trace *trace, uint32_t object)
{
    return (const struct placement *)trace->index->latest.bytes + 2 * (size_t)object;
}

struct touch_entry key_of(const struct trace *trace, uint32_t object, int64_t offset)
{
    if (is_argument(trace->manifest, object) &&
        trace->manifest->objects.rows[object].space != SPACE_LOCAL)
        return (struct touch_entry){
            ALL_ARGUMENTS, 0, (int64_t)(latest_of(trace, object)->address + (uint64_t)offset)};
    return (struct touch_entry){object, 0, offset};
}

uint64_t trace_object_size(const struct trace *trace, uint32_t object)
{
    const struct manifest *manifest = trace->manifest;
    return is_argument(manifest, object)
               ? latest_of(trace, object)->size
               : manifest->types.rows[manifest->objects.rows[object].type].size;
}

/* The first that is not less than `key`. */
static const struct touch_entry *touch_from(const struct trace *trace, struct touch_entry key)
{
    const struct touch_entry *low = (const void *)trace->index->touches.bytes;
    for (size_t count = trace->index->touches.length / sizeof *low; count;) {
        const size_t half = count / 2;
        const bool is_less = compare_touches(low + half, &key) < 0;
        low += is_less ? half + 1 : 0;
        count = is_less ? count - half - 1 : half;
    }
    return low;
}

/* The one before `touch` if it has the key's object and offset; else NULL. */
static const struct touch_entry *earlier(const struct trace *trace, const struct touch_entry *touch,
                                         struct touch_entry key)
{
    return touch != (const void *)trace->index->touches.bytes && touch[-1].object == key.object &&
                   touch[-1].offset == key.offset
               ? touch - 1
               : NULL;
}

/* What the events before this moment say of an object may have changed in the gap. */
static size_t trusted_from(const struct trace *trace, size_t moment, uint32_t object)
{
    const struct trace_index *index = trace->index;
    const enum space space = trace->manifest->objects.rows[object].space;
    if (!index->resumption || moment <= index->gap || space == SPACE_CONSTANT)
        return 0;
    if (index->full_tables & 1 || (index->full_tables && latest_of(trace, object)->size))
        return index->resumption;
    return space == SPACE_GLOBAL ? index->resumption : 0;
}

/* Gives each of up to PIECE bytes 1 + the latest event that has it, or 0. An offset mostly has
 * events of one size, so a few of them are enough to look at. */
static void find_events(const struct trace *trace, size_t moment, struct touch_entry start,
                        size_t size, size_t *events)
{
    for (int64_t shift = 1 - WIDEST_EVENT; shift < (int64_t)size; shift++) {
        const struct touch_entry key = {start.object, (uint32_t)moment, start.offset + shift};
        const struct touch_entry *touch = touch_from(trace, key);
        for (int tries = 0, widest = 0;
             widest < WIDEST_EVENT && tries < PIECE && (touch = earlier(trace, touch, key));
             tries++) {
            const int width = trace->events[touch->event].size;
            for (int64_t at = shift + widest; at < shift + width && at < (int64_t)size; at++)
                if (at >= 0 && events[at] <= touch->event)
                    events[at] = touch->event + 1;
            widest = width > widest ? width : widest;
        }
    }
}

static enum trace_knowledge read_piece(const struct trace *trace, size_t moment, uint32_t object,
                                       int64_t offset, size_t size, unsigned char *bytes)
{
    const struct touch_entry start = key_of(trace, object, offset),
                             declarations = {object, (uint32_t)moment, DECLARATIONS};
    const struct touch_entry *declared =
        earlier(trace, touch_from(trace, declarations), declarations);
    const size_t born = declared ? declared->event : 0,
                 trusted = trusted_from(trace, moment, object);
    enum trace_knowledge worst = TRACE_KNOWN;
    size_t events[PIECE] = {0};
    find_events(trace, moment, start, size, events);
    for (size_t i = 0; i < size; i++) {
        if (events[i] > born && events[i] > trusted) {
            const struct trace_event *event = &trace->events[events[i] - 1];
            const int64_t at =
                start.offset + (int64_t)i - key_of(trace, event->object, event->offset).offset;
            bytes[i] = (unsigned char)(event->bytes >> 8 * at);
        } else if (worst < TRACE_LOST) {
            worst = trusted > born ? TRACE_LOST : TRACE_UNTOUCHED;
        }
    }
    return worst;
}

enum trace_knowledge trace_read(const struct trace *trace, size_t moment, uint32_t object,
                                int64_t offset, size_t size, void *bytes)
{
    const uint64_t whole = trace_object_size(trace, object);
    enum trace_knowledge worst = TRACE_KNOWN;
    if (offset < 0 || (uint64_t)offset > whole || size > whole - (uint64_t)offset)
        return TRACE_OUTSIDE;
    for (size_t done = 0; done < size; done += PIECE) {
        const enum trace_knowledge known =
            read_piece(trace, moment, object, offset + (int64_t)done,
                       size - done < PIECE ? size - done : PIECE, (unsigned char *)bytes + done);
        worst = known > worst ? known : worst;
    }
    return worst;
}

const struct placement *nearest_placement(const struct manifest *manifest,
                                          const struct placement *placements, enum space space,
                                          uint64_t address, uint64_t reach)
{
    const struct placement *best = NULL;
    uint64_t least = 0;
    for (size_t i = 0; i < manifest->objects.count; i++) {
        const struct placement *one = &placements[2 * i + (space == SPACE_GENERIC)];
        const enum space own = manifest->objects.rows[i].space;
        if (!one->size || (space != SPACE_GENERIC && space != own))
            continue;
        const uint64_t distance = address < one->address ? one->address - address + 1
                                  : address - one->address < one->size
                                      ? 0
                                      : address - one->address - one->size + 1;
        /* Literals lie among private and constant variables, and have no object. */
        const bool is_near =
            distance <= reach && (distance <= 1 || is_argument(manifest, i) || own == SPACE_LOCAL);
        if (is_near &&
            (!best || distance < least ||
             (distance == least && own == SPACE_PRIVATE && one->moment >= best->moment))) {
            best = one;
            least = distance;
        }
    }
    return best;
}

bool trace_resolve(const struct trace *trace, size_t moment, enum space space, uint64_t address,
                   uint32_t *object, int64_t *offset)
{
    SCOPED struct text room = {0};
    struct placement *then = text_grow(&room, trace->index->latest.length);
    if (!then)
        return false;
    EACH_IN (const struct placement, one, trace->index->placements)
        if (one->moment <= moment)
            then[2 * (size_t)one->object + one->is_generic] = *one;
    const struct placement *found = nearest_placement(trace->manifest, then, space, address, NEAR);
    if (found) {
        *object = found->object;
        *offset = (int64_t)(address - found->address);
    }
    return found;
}

uint32_t trace_lookup(const struct manifest *manifest, uint32_t point, const char *name)
{
    const struct debug_point *here = &manifest->points.rows[point];
    const struct debug_object *objects = manifest->objects.rows;
    uint32_t best = NO_INDEX;
    for (uint32_t i = 0; i < manifest->objects.count; i++) {
        const struct debug_object *one = &objects[i];
        if (is_argument(manifest, i) || strcmp(one->name, name) != 0)
            continue;
        if (one->function == NO_INDEX ? best == NO_INDEX
                                      : one->function == here->function &&
                                            one->from <= here->token && here->token <= one->until &&
                                            (best == NO_INDEX || one->from >= objects[best].from))
            best = i;
    }
    return best;
}

bool trace_is_visible(const struct manifest *manifest, uint32_t point, uint32_t object)
{
    return trace_lookup(manifest, point, manifest->objects.rows[object].name) == object;
}
