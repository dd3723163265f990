/* Loads and stores, of private variables and of constant tables.
 *
 * A twin drops a write that is out of bounds, or lets it stray if its pointer has lost its
 * provenance. So only an access that is plainly inside says what a variable holds. */
#include "rewrite/analysis/symbolic/executor.h"
#include "rewrite/front/parse.h"

/* A larger variable may always be unset, and a lookup among more elements gives an unknown. */
enum { MOST_FOLLOWED_BYTES = 2048, MOST_CHOICES = 32 };

struct bytes {
    long long start, end;
};

static bool may_be_private(enum space space)
{
    return space == SPACE_PRIVATE || space == SPACE_GENERIC;
}

static bool has_slot(const struct storage *storage)
{
    return storage && storage->variable && storage->slot != NO_SLOT;
}

/* The bytes of its variable that an access cannot leave. Gives false if it has other limits too. */
static bool find_window(const struct terms *terms, struct address address, struct bytes *window)
{
    bool is_all = true;
    wide start;
    *window = (struct bytes){0, address.storage->size};
    for (const struct member_array *array = address.within; array; array = array->outer) {
        if (is_constant_term(terms, array->start, &start) && start >= window->start &&
            start + array->size <= window->end)
            *window = (struct bytes){(long long)start, (long long)start + array->size};
        else
            is_all = false;
    }
    return is_all;
}

/* Whether it is a known place inside its variable. Else `reached` has all that it may reach. */
static bool is_plain(const struct terms *terms, const struct location *location,
                     struct bytes *reached)
{
    wide offset, is_valid = 1;
    if (!find_window(terms, location->address, reached)) {
        *reached = (struct bytes){0, location->address.storage->size};
        return false;
    }
    if (!is_constant_term(terms, location->address.offset, &offset) ||
        (location->is_valid && !is_constant_term(terms, location->is_valid, &is_valid)) ||
        !is_valid || offset < reached->start || offset + location->type->size > reached->end)
        return false;
    *reached = (struct bytes){(long long)offset, (long long)offset + location->type->size};
    return true;
}

static void note_read(struct executor *executor, const struct storage *storage, struct bytes bytes)
{
    const struct contents *contents = executor->state.slots[storage->slot];
    if (!contents || (contents->unset && memchr(contents->unset + bytes.start, true,
                                                (size_t)(bytes.end - bytes.start))))
        storage->variable->is_set_when_read = false;
}

static void replace(struct executor *executor, const struct storage *storage, struct bytes bytes,
                    struct value value, bool sets)
{
    const struct contents **slot = &executor->state.slots[storage->slot];
    const long long size = bytes.end - bytes.start;
    const bool is_all = size == storage->size;
    if (!*slot && !(sets && is_all))
        return;
    struct contents now = *slot ? **slot : (struct contents){.size = storage->size};
    const bool unsets_less =
        sets && now.unset && memchr(now.unset + bytes.start, true, (size_t)size);
    if (*slot && !now.value.count && !value.count && !unsets_less)
        return;
    executor->effort += (size_t)now.value.count / 4;
    now.value = is_all ? value : with_part(now.value, bytes.start, size, value);
    if (unsets_less) {
        bool *unset = (bool *)arena_string((const char *)now.unset, (size_t)now.size);
        memset(unset + bytes.start, false, (size_t)size);
        now.unset = memchr(unset, true, (size_t)now.size) ? unset : NULL;
        executor->effort += (size_t)now.size / 128;
    }
    *slot = COPY_OF(now);
}

static bool can_be_pointed_at(const struct variable *variable)
{
    return variable->is_address_taken || variable->type->kind == TYPE_ARRAY ||
           variable->type->kind == TYPE_RECORD;
}

static void reach_any(struct executor *executor, bool reads, bool writes)
{
    executor->effort += executor->live.count / 8;
    LIST_EACH (const struct storage, storage, executor->live) {
        const struct bytes all = {0, storage->size};
        /* One that is not declared yet cannot be reached. */
        if (!can_be_pointed_at(storage->variable) || !executor->state.slots[storage->slot])
            continue;
        if (reads)
            note_read(executor, storage, all);
        if (writes)
            replace(executor, storage, all, (struct value){0}, false);
    }
}

void expose_variables(struct executor *executor)
{
    reach_any(executor, true, true);
}

void declare(struct executor *executor, struct variable *variable, const struct value *value)
{
    const struct storage *storage = storage_of(executor, variable);
    const long long size = storage->size;
    if (!has_slot(storage) || !executor->state.is_alive)
        return;
    const bool is_unset = !value && size <= MOST_FOLLOWED_BYTES;
    variable->is_set_when_read &= size <= MOST_FOLLOWED_BYTES;
    executor->state.slots[storage->slot] =
        NEW_WITH(struct contents, value ? *value : (struct value){0},
                 is_unset ? memset(arena_array((size_t)size, 1), true, (size_t)size) : NULL, size);
}

/* A `case` can jump past a declaration, so each counts as made, and as unset. */
void forget_declared_in(struct executor *executor, const struct node *statement)
{
    executor->effort += statement->owner->locals.count / 8;
    LIST_EACH (struct variable, variable, statement->owner->locals)
        if (variable->token >= statement->first && variable->token <= statement->last)
            declare(executor, variable, NULL);
}

static struct value table_of(struct executor *executor, struct variable *variable)
{
    void **known = slot_at(&executor->tables, variable);
    if (!*known) {
        struct value *table = *known = NEW(struct value);
        struct node *initial =
            variable->type->size <= MOST_FOLLOWED_BYTES ? static_initial(variable) : NULL;
        if (initial)
            *table = evaluate_initial(executor, initial, variable->type);
    }
    return *(struct value *)*known;
}

static unsigned choose_among(struct terms *terms, const unsigned *choices, long long count,
                             unsigned offset, long long start, long long stride,
                             struct number_type type)
{
    const long long half = count / 2, middle = start + half * stride;
    if (count == 1)
        return *choices;
    return make_term(
        terms, TERM_SELECT, type, less(terms, offset, constant_term(terms, middle)),
        choose_among(terms, choices, half, offset, start, stride, type),
        choose_among(terms, choices + half, count - half, offset, middle, stride, type));
}

/* One of the integers at `start`, `start + stride` and so on, by its offset; or 0. Of many
 * constants only the least and the greatest are kept. */
static unsigned look_up(struct executor *executor, struct value value, const struct type *type,
                        unsigned offset, struct bytes window, long long stride)
{
    struct terms *terms = executor->terms;
    const long long count = (window.end - window.start - type->size) / stride + 1;
    struct interval range = {FAR, -FAR};
    unsigned choices[MOST_CHOICES] = {0};
    wide constant;
    executor->effort += (size_t)value.count / 4;
    for (long long i = 0; i < count; i++) {
        if (count > value.count || !scalar_at(value, window.start + i * stride, type))
            return 0;
        const unsigned term = choices[i % MOST_CHOICES] =
            term_in(terms, value, window.start + i * stride, type);
        if (!is_constant_term(terms, term, &constant) && count > MOST_CHOICES)
            return 0;
        range = (struct interval){least(range.low, constant), most(range.high, constant)};
    }
    if (count <= MOST_CHOICES)
        return choose_among(terms, choices, count, offset, window.start, stride,
                            number_type_of(type));
    const unsigned above = up_to(terms, constant_term(terms, range.high - range.low));
    return converted(terms,
                     make_term(terms, TERM_ADD, exact_type, constant_term(terms, range.low), above),
                     number_type_of(type));
}

/* An integer or a vector of them, from a place that is not a constant. */
static struct value load_anywhere(struct executor *executor, const struct location *location,
                                  struct value value)
{
    struct terms *terms = executor->terms;
    const struct type *type = location->type, *lane = lane_type(type);
    const unsigned offset = location->address.offset;
    unsigned lanes[COUNT_OF(location->lanes.from)] = {0};
    struct bytes window;
    if (!value.count || !is_number(lane) || !find_window(terms, location->address, &window) ||
        window.end - window.start < type->size)
        return (struct value){0};
    const unsigned low_bits =
        make_term(terms, TERM_AND, offset_type, offset, constant_term(terms, type->size - 1));
    unsigned is_inside = both(
        terms, is_within(terms, offset, (struct interval){window.start, window.end - type->size}),
        equal(terms, low_bits, constant_term(terms, window.start % type->size)));
    is_inside = location->is_valid ? both(terms, location->is_valid, is_inside) : is_inside;
    for (int i = 0; i < most(type->length, 1); i++) {
        const long long shift = i * lane->size;
        const unsigned found =
            look_up(executor, part_of(value, shift, window.end), lane, offset,
                    (struct bytes){window.start, window.end - type->size + lane->size}, type->size);
        if (found)
            lanes[i] = make_term(terms, TERM_SELECT, number_type_of(lane), is_inside, found,
                                 any_term(terms, number_type_of(lane)));
    }
    return lanes_value(type, lanes);
}

/* An integer that is not known gets an unknown, which it then keeps. */
static struct value load_plainly(struct executor *executor, const struct location *location,
                                 struct value whole, struct bytes bytes)
{
    const struct type *type = location->type;
    const struct storage *storage = location->address.storage;
    const struct value value = part_of(whole, bytes.start, type->size);
    unsigned lanes[COUNT_OF(location->lanes.from)] = {0};
    bool is_new = false;
    executor->effort += (size_t)whole.count / 32;
    if (type->kind == TYPE_POINTER)
        return scalar_at(value, 0, type) ? (struct value){1, scalar_at(value, 0, type)}
                                         : (struct value){0};
    if (!is_followed(lane_type(type)))
        return type->kind == TYPE_RECORD ? value : (struct value){0};
    for (int i = 0; i < most(type->length, 1); i++) {
        is_new |= !scalar_at(value, i * lane_type(type)->size, lane_type(type));
        lanes[i] = lane_in(executor->terms, value, type, i);
    }
    if (is_new && has_slot(storage))
        replace(executor, storage, bytes, lanes_value(type, lanes), false);
    return lanes_value(type, lanes);
}

static void note_lanes_read(struct executor *executor, const struct location *location,
                            struct bytes bytes)
{
    const struct type *type = location->type;
    const struct lanes *lanes = &location->lanes;
    if (type->kind != TYPE_VECTOR)
        note_read(executor, location->address.storage, bytes);
    for (int i = 0; type->kind == TYPE_VECTOR && i < (lanes->count ? lanes->count : type->length);
         i++) {
        const long long start =
            bytes.start + (lanes->count ? lanes->from[i] : i) * type->element->size;
        note_read(executor, location->address.storage,
                  (struct bytes){(long long)least(start, bytes.end),
                                 (long long)least(start + type->element->size, bytes.end)});
    }
}

static struct value load_object(struct executor *executor, const struct location *location)
{
    const struct storage *storage = location->address.storage;
    struct bytes bytes = {0};
    const bool is_known =
        storage && storage->variable && is_plain(executor->terms, location, &bytes);
    struct value whole = {0};
    if (!is_known && (!storage || location->may_stray) && may_be_private(location->space))
        reach_any(executor, true, false);
    if (has_slot(storage)) {
        const struct contents *contents = executor->state.slots[storage->slot];
        whole = contents ? contents->value : whole;
        if (is_known)
            note_lanes_read(executor, location, bytes);
        else
            note_read(executor, storage, bytes);
    } else if (storage && storage->variable && location->space == SPACE_CONSTANT &&
               !is_made_of(location->type, TYPE_FLOAT)) {
        whole = table_of(executor, storage->variable);
    }
    /* `volatile` only keeps the compiler away: nothing else can change these two kinds of memory.
     */
    if (!storage || (location->type->kind == TYPE_VECTOR && location->type->length > MOST_LANES))
        return (struct value){0};
    return is_known ? load_plainly(executor, location, whole, bytes)
                    : load_anywhere(executor, location, whole);
}

struct value load(struct executor *executor, const struct location *location)
{
    const struct value value =
        executor->state.is_alive ? load_object(executor, location) : (struct value){0};
    struct value lanes = {0};
    for (int i = 0; i < location->lanes.count && value.count; i++) {
        const long long size = location->type->element->size;
        lanes =
            with_part(lanes, i * size, size, part_of(value, location->lanes.from[i] * size, size));
    }
    return location->lanes.count ? lanes : value;
}

void store(struct executor *executor, const struct location *location, struct value value)
{
    const struct storage *storage = location->address.storage;
    struct bytes bytes = {0};
    if (!executor->state.is_alive)
        return;
    const bool is_known =
        storage && storage->variable && is_plain(executor->terms, location, &bytes);
    if (!is_known && (!storage || location->may_stray) && may_be_private(location->space))
        reach_any(executor, false, true);
    if (!has_slot(storage))
        return;
    if (!is_known || !location->lanes.count)
        replace(executor, storage, bytes, is_known ? value : (struct value){0}, is_known);
    for (int i = 0; is_known && i < location->lanes.count; i++) {
        const long long size = location->type->element->size,
                        start = bytes.start + location->lanes.from[i] * size;
        if (start < bytes.end)
            replace(executor, storage, (struct bytes){start, start + size},
                    part_of(value, i * size, size), true);
    }
}
