#include "debug/value.h"

#include "debug/arithmetic.h"

enum { MOST_LANES = 16 };

void abandon(struct evaluation *evaluation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(evaluation->problem, sizeof evaluation->problem, format, arguments);
    va_end(arguments);
    longjmp(evaluation->escape, 1);
}

/* Frees the text, which the jump would leave behind. */
static _Noreturn void abandon_with(struct evaluation *evaluation, struct text *problem)
{
    snprintf(evaluation->problem, sizeof evaluation->problem, "%s", text_string(problem));
    text_free(problem);
    longjmp(evaluation->escape, 1);
}

void abandon_for_type(struct evaluation *evaluation, const char *lead, uint32_t type)
{
    struct text problem = text_new("%s `", lead);
    add_type_name(&problem, types_of(evaluation), type);
    text_add(&problem, "`.");
    abandon_with(evaluation, &problem);
}

static void read_bytes(struct evaluation *evaluation, struct value from, size_t size, void *bytes)
{
    struct debuggee *debuggee = evaluation->debuggee;
    const enum trace_knowledge knowledge =
        evaluation->is_dry ? TRACE_KNOWN
                           : read_memory(debuggee, evaluation->moment, from.object, from.offset,
                                         size, bytes, &evaluation->doubt);
    if (knowledge == TRACE_KNOWN)
        return;
    struct text problem = {0};
    add_lack(&problem, debuggee, knowledge, from.object, from.offset, size);
    evaluation->lack = knowledge == TRACE_UNTOUCHED ? LACKS_VALUE
                       : knowledge == TRACE_LOST    ? LACKS_DROPPED
                                                    : LACKS_NOTHING;
    abandon_with(evaluation, &problem);
}

static struct value loaded_pointer(struct evaluation *evaluation, struct value from)
{
    const struct debug_type type = type_of(evaluation, from);
    struct value pointer = {.type = from.type};
    uint64_t address = 0;
    read_bytes(evaluation, from, type.size, &address);
    if (!address || !trace_resolve(evaluation->debuggee->trace, evaluation->moment, type.space,
                                   address, &pointer.object, &pointer.offset)) {
        pointer.object = NO_INDEX;
        pointer.offset = (int64_t)address;
    }
    return pointer;
}

struct value loaded(struct evaluation *evaluation, struct value value)
{
    const struct debug_type type = type_of(evaluation, value);
    if (!value.is_lvalue)
        return value;
    if (type.kind == DEBUG_ARRAY) {
        value.type = type.element;
        return address_of(evaluation, value);
    }
    if (type.kind == DEBUG_POINTER)
        return loaded_pointer(evaluation, value);
    if ((type.kind != DEBUG_NUMBER && type.kind != DEBUG_VECTOR) || type.size > LARGEST_VECTOR)
        abandon_for_type(evaluation, "Cannot compute with a value of type", value.type);
    /* Three lanes take the room of four. */
    read_bytes(evaluation, value,
               type.kind == DEBUG_VECTOR && type.length == 3 ? type.size / 4 * 3 : type.size,
               value.bytes);
    value.is_lvalue = false;
    return value;
}

struct value address_of(struct evaluation *evaluation, struct value value)
{
    const struct manifest *manifest = &types_of(evaluation)->manifest;
    if (!value.is_lvalue)
        abandon(evaluation, "Only what is in memory has an address.");
    const enum space space =
        value.object == NO_INDEX ? SPACE_GENERIC : manifest->objects.rows[value.object].space;
    value.type = pointer_type(types_of(evaluation), value.type, space);
    value.is_lvalue = false;
    return value;
}

struct value pointee_of(struct evaluation *evaluation, struct value pointer)
{
    pointer = loaded(evaluation, pointer);
    if (type_of(evaluation, pointer).kind != DEBUG_POINTER)
        abandon_for_type(evaluation, "A pointer or an array is needed, not", pointer.type);
    if (pointer.object == NO_INDEX && !evaluation->is_dry)
        abandon(evaluation, "The address %#llx is in none of the launch's objects.",
                (unsigned long long)pointer.offset);
    pointer.type = type_of(evaluation, pointer).element;
    pointer.is_lvalue = true;
    return pointer;
}

/* It also looks into anonymous members. */
static bool step_into_member(const struct types *types, struct value *value, const char *name)
{
    const struct debug_type type = type_at(types, value->type);
    for (uint32_t i = 0; type.kind == DEBUG_RECORD && i < type.member_count; i++) {
        const struct debug_member *member = &types->manifest.members.rows[type.first_member + i];
        struct value inner = *value;
        inner.type = (uint32_t)member->type;
        inner.offset = (int64_t)((uint64_t)inner.offset + member->offset);
        if (*member->name ? strcmp(member->name, name) == 0
                          : step_into_member(types, &inner, name)) {
            *value = inner;
            return true;
        }
    }
    return false;
}

/* Gives how many lanes a name picks from a vector of that length; 0 if it is no such name. */
static size_t pick_lanes(const char *name, size_t length, size_t lanes[MOST_LANES])
{
    size_t count = 0;
    if (word_in(name, "lo hi even odd")) {
        const size_t half = (length + 1) / 2;
        for (; count < half && count < MOST_LANES; count++)
            lanes[count] = word_in(name, "lo hi") ? count + (*name == 'h' ? half : 0)
                                                  : 2 * count + (*name == 'o');
    } else {
        const bool is_numbered = tolower((unsigned char)*name) == 's';
        const char *letters = is_numbered ? "0123456789abcdef" : *name >= 'w' ? "xyzw" : "rgba";
        for (name += is_numbered; *name; name++) {
            const char *at = strchr(letters, is_numbered ? tolower((unsigned char)*name) : *name);
            if (!at || count == MOST_LANES)
                return 0;
            lanes[count++] = (size_t)(at - letters);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (lanes[i] >= length)
            return 0;
    return count <= 4 || count % 8 == 0 ? count : 0;
}

static struct value lane_of(struct evaluation *evaluation, struct value vector, size_t lane)
{
    vector.type = type_of(evaluation, vector).element;
    const size_t size = type_of(evaluation, vector).size;
    vector.offset = (int64_t)((uint64_t)vector.offset + lane * size);
    memmove(vector.bytes, vector.bytes + lane * size, size);
    return vector;
}

struct value member_of(struct evaluation *evaluation, struct value value, const char *name)
{
    /* As in gdb, `p.x` may stand for `p->x`. */
    if (type_of(evaluation, value).kind == DEBUG_POINTER)
        value = pointee_of(evaluation, value);
    const struct debug_type type = type_of(evaluation, value);
    size_t lanes[MOST_LANES];
    const size_t count = type.kind == DEBUG_VECTOR ? pick_lanes(name, type.length, lanes) : 0;
    if (step_into_member(types_of(evaluation), &value, name))
        return value;
    if (!count) {
        char lead[LONGEST_TOKEN + 32];
        snprintf(lead, sizeof lead, "There is no `%s` in", name);
        abandon_for_type(evaluation, lead, value.type);
    }
    if (count == 1)
        return lane_of(evaluation, value, lanes[0]);
    struct value picked = {.type = vector_type(types_of(evaluation), type.element, count)};
    const size_t size = type_at(types_of(evaluation), type.element).size;
    for (size_t i = 0; i < count; i++) {
        const struct value lane = loaded(evaluation, lane_of(evaluation, value, lanes[i]));
        memcpy(picked.bytes + i * size, lane.bytes, size);
    }
    return picked;
}

struct value element_of(struct evaluation *evaluation, struct value value, struct value index)
{
    const struct debug_type type = type_of(evaluation, value);
    if (type.kind != DEBUG_VECTOR)
        return pointee_of(evaluation, binary_operation(evaluation, "+", value, index));
    const uint64_t lane = (uint64_t)integer_of(evaluation, index);
    if (lane >= type.length && !evaluation->is_dry)
        abandon_for_type(evaluation, "There is no such lane in", value.type);
    return lane_of(evaluation, value, lane < type.length ? lane : 0);
}

struct value repeated(struct evaluation *evaluation, struct value first, struct value count)
{
    const int64_t length = integer_of(evaluation, count);
    if (!first.is_lvalue)
        abandon(evaluation, "Only what is in memory can stand before `@`.");
    if ((length < 1 || length > INT32_MAX) && !evaluation->is_dry)
        abandon(evaluation, "The count after `@` is %lld, and must be from 1 to %d.",
                (long long)length, INT32_MAX);
    first.type = array_type(types_of(evaluation), first.type, (uint64_t)length);
    return first;
}
