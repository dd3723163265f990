#include "rewrite/lower/twin.h"

#include "device/records.h"
#include "protocol/rewriting.h"
#include "rewrite/source/locate.h"

/* More than there will ever be passes. */
enum { STAGES = 64 };

const void *grown(const void *rows, size_t count, size_t size, const void *row)
{
    char *room = (char *)rows;
    if ((count & (count - 1)) == 0) {
        room = arena_array(count ? count * 2 : 1, size);
        if (count)
            memcpy(room, rows, count * size);
    }
    memcpy(room + count * size, row, size);
    return room;
}

unsigned number_of(struct twin *twin, const char *key, size_t next)
{
    void **slot = slot_named(&twin->numbers, key);
    if (!*slot)
        *(unsigned *)(*slot = NEW(unsigned)) = (unsigned)next;
    return *(unsigned *)*slot;
}

static const char *or_empty(const char *string)
{
    return string ? string : "";
}

/* Sites that are told alike share their rows. */
static unsigned add_messages(struct twin *twin, const struct fault_message *messages, size_t count)
{
    struct text key = {0};
    for (const struct fault_message *one = messages; one < messages + count; one++)
        text_format(&key, "message %s\n%s\n%s\n%s\n%s\n", one->kind, or_empty(one->wording),
                    or_empty(one->text), or_empty(one->label), or_empty(one->hint));
    const unsigned first = number_of(twin, arena_keep(&key).bytes, twin->manifest.messages.count);
    for (size_t i = 0; i < count && first + i == twin->manifest.messages.count; i++)
        ADD_ROW(twin->manifest.messages, &messages[i]);
    return first;
}

/* Of two sites at one node, the later pass's is met first: it has put its code around
 * the other's. */
unsigned add_site(struct twin *twin, const struct node *node, const struct fault_message *messages,
                  size_t count, struct site facts)
{
    if (twin->manifest.sites.count >= CLSAN_MOST_SITES)
        give_up("it has more than %u places to check", CLSAN_MOST_SITES);
    facts.place = locate(node->unit, node->first, node->last);
    facts.function = node->owner ? node->owner->index : NO_INDEX;
    facts.node = node->index;
    facts.order = node->order * STAGES + (STAGES - 1 - twin->stage);
    while (is_expression(node) && node->parent && is_expression(node->parent))
        node = node->parent;
    facts.expression = node->order;
    facts.messages = count ? add_messages(twin, messages, count) : 0;
    facts.message_count = (uint32_t)count;
    return ADD_ROW(twin->manifest.sites, &facts);
}

unsigned add_place(struct twin *twin, const struct node *node, const char *operation)
{
    return add_site(twin, node, NULL, 0, (struct site){.operation = operation});
}

void add_gap(struct twin *twin, const struct node *node, const char *reason)
{
    const struct gap gap = {reason, add_place(twin, node, NULL)};
    ADD_ROW(twin->manifest.gaps, &gap);
}

void add_definition(struct twin *twin, const char *key, struct ir *definition)
{
    const size_t next = (size_t)twin->definitions->count;
    if (number_of(twin, arena_format("definition %s", key), next) == next)
        ir_add(twin->definitions, definition);
}

void define_macro(struct twin *twin, const char *name, struct ir *value)
{
    add_definition(twin, name, ir_new(IR_DEFINE, device_name(name), 1, &value));
}

static const char *definition_by(const char *name, const struct alternative *alternatives)
{
    struct text text = {0};
    for (const struct alternative *next = alternatives;; next++) {
        if (next->condition)
            text_format(&text, "#%s %s\n", next == alternatives ? "if" : "elif", next->condition);
        else
            text_add(&text, "#else\n");
        text_format(&text, "#define %s%s\n", name, next->definition);
        if (!next->condition)
            return arena_format("%s#endif", arena_keep(&text).bytes);
    }
}

const char *choose_macro(struct twin *twin, const struct alternative *alternatives)
{
    const size_t next = (size_t)twin->definitions->count;
    const unsigned number = number_of(twin, definition_by("?", alternatives), next);
    const char *name = arena_format("__CLSAN_FORM%u", number);
    if (number == next)
        ir_add(twin->definitions, ir_name(definition_by(name, alternatives)));
    return name;
}

const char *name_for_type(const char *stem, const struct type *type)
{
    char *name = arena_format("%s_%s", stem, type->plain->name);
    for (char *space; (space = strchr(name, ' '));)
        *space = '_';
    return name;
}

void enable_type(struct twin *twin, const struct type *type)
{
    const struct type *lane = lane_type(type);
    const char *extension = arena_format("cl_khr_fp%lld", lane->size * 8);
    if (lane->kind == TYPE_FLOAT && lane->size != sizeof(float))
        add_definition(twin, extension, ir_new(IR_PRAGMA, extension, 0, NULL));
}

enum value_type value_type_of(const struct type *type)
{
    const struct type *lane = lane_type(type);
    if (lane->kind == TYPE_FLOAT)
        return lane->size == 2 ? VALUE_HALF : lane->size == 4 ? VALUE_FLOAT : VALUE_DOUBLE;
    return lane->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
}

struct ir *ir_proved(int claim)
{
    return claim == NO_CLAIM ? ir_int(0) : ir_name(arena_format(PROVED_MACRO "%d", claim));
}
