#include "trace/show.h"

#include "protocol/numbers.h"

#include <inttypes.h>

void show_number(struct text *out, const struct debug_type *type, const void *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, type->size);
    const uint64_t sign = type->number == VALUE_SIGNED ? UINT64_C(1) << (8 * type->size - 1) : 0;
    add_exact_value(out, (bits ^ sign) - sign, type->number);
}

static void show_formatted(struct text *out, const struct debug_type *type, uint64_t bits,
                           char format)
{
    const bool is_real = type->number != VALUE_SIGNED && type->number != VALUE_UNSIGNED;
    struct debug_type as = *type;
    if (format == 'x' || format == 'o') {
        text_format(out, format == 'x' ? "0x%" PRIx64 : "%#" PRIo64, bits);
    } else if (format == 't') {
        for (int bit = 63 - __builtin_clzll(bits | 1); bit >= 0; bit--)
            text_add(out, bits >> bit & 1 ? "1" : "0");
    } else {
        as.number = format == 'd' ? VALUE_SIGNED : format == 'u' ? VALUE_UNSIGNED : type->number;
        show_number(out, &as, &bits);
        if (format == 'c' && !is_real)
            text_format(out, (uint8_t)bits < 128 && isprint((uint8_t)bits) ? " '%c'" : " '\\%03o'",
                        (uint8_t)bits);
    }
}

void show_address(struct text *out, const struct manifest *manifest, uint32_t object,
                  int64_t offset, size_t size)
{
    SCOPED struct text name = {0};
    const struct debug_object *whole = &manifest->objects.rows[object];
    if (show_name(&name, manifest, object, offset, size) != NO_INDEX)
        text_format(out, "&%s", text_string(&name));
    else if (offset)
        text_format(out, "%s %c %" PRIu64 " bytes", whole->name, offset < 0 ? '-' : '+',
                    offset < 0 ? 0 - (uint64_t)offset : (uint64_t)offset);
    else
        text_add(out, whole->name);
}

void show_pointer(struct text *out, const struct trace *trace, size_t moment, enum space space,
                  uint64_t address, size_t size)
{
    uint32_t object;
    int64_t offset;
    const bool is_found = trace_resolve(trace, moment, space, address, &object, &offset);
    /* On a GPU, local memory may begin at 0. */
    if (!address && (!is_found || offset))
        text_add(out, "NULL");
    else if (!is_found)
        text_format(out, "%#" PRIx64, address);
    else
        show_address(out, trace->manifest, object, offset, size);
}

struct showing {
    struct text *out;
    const struct trace *trace;
    size_t moment;
    struct value_source source;
    size_t left; /* of the numbers that it may show */
    enum trace_knowledge worst;
};

static void show_scalar(struct showing *showing, const struct debug_type *type, int64_t offset)
{
    static const char *const words[] = {
        [TRACE_UNTOUCHED] = "<unset>", [TRACE_LOST] = "<dropped>", [TRACE_OUTSIDE] = "<outside>"};
    const struct manifest *manifest = showing->trace->manifest;
    uint64_t bits = 0;
    const enum trace_knowledge known =
        showing->source.read(showing->source.data, offset, type->size, &bits);
    showing->left--;
    showing->worst = known > showing->worst ? known : showing->worst;
    if (known != TRACE_KNOWN)
        text_add(showing->out, words[known]);
    else if (type->kind == DEBUG_NUMBER)
        show_formatted(showing->out, type, bits, showing->source.format);
    else
        show_pointer(showing->out, showing->trace, showing->moment, type->space, bits,
                     manifest->types.rows[type->element].size);
}

static void show(struct showing *showing, uint32_t index, int64_t offset)
{
    const struct manifest *manifest = showing->trace->manifest;
    const struct debug_type *type = &manifest->types.rows[index];
    const bool is_record = type->kind == DEBUG_RECORD;
    if (type->kind == DEBUG_OPAQUE) {
        text_format(showing->out, "<%s>", type->name);
        return;
    }
    if (type->kind == DEBUG_NUMBER || type->kind == DEBUG_POINTER) {
        show_scalar(showing, type, offset);
        return;
    }
    text_add(showing->out, type->kind == DEBUG_VECTOR ? "(" : "{");
    for (uint64_t i = 0; i < (is_record ? type->member_count : type->length); i++) {
        text_add(showing->out, i ? ", " : "");
        if (!showing->left) {
            text_add(showing->out, "...");
            break;
        }
        if (!is_record) {
            show(showing, type->element,
                 offset + (int64_t)(i * manifest->types.rows[type->element].size));
            continue;
        }
        const struct debug_member *member = &manifest->members.rows[type->first_member + i];
        text_format(showing->out, "%s%s", member->name, *member->name ? " = " : "");
        show(showing, (uint32_t)member->type, offset + (int64_t)member->offset);
    }
    text_add(showing->out, type->kind == DEBUG_VECTOR ? ")" : "}");
}

enum trace_knowledge show_value(struct text *out, const struct trace *trace, size_t moment,
                                uint32_t type, struct value_source source, int64_t offset,
                                size_t most)
{
    struct showing showing = {out, trace, moment, source, most ? most : 1, TRACE_KNOWN};
    show(&showing, type, offset);
    return showing.worst;
}

static enum trace_knowledge read_span(const void *data, int64_t offset, size_t size, void *bytes)
{
    const struct span *span = data;
    if ((uint64_t)offset > span->length || size > span->length - (uint64_t)offset)
        return TRACE_OUTSIDE;
    memcpy(bytes, span->bytes + offset, size);
    return TRACE_KNOWN;
}

struct value_source source_of_bytes(const struct span *bytes, char format)
{
    return (struct value_source){read_span, bytes, format};
}

struct part_of_trace {
    const struct trace *trace;
    size_t moment;
    uint32_t object;
};

static enum trace_knowledge read_part(const void *data, int64_t offset, size_t size, void *bytes)
{
    const struct part_of_trace *part = data;
    return trace_read(part->trace, part->moment, part->object, offset, size, bytes);
}

enum trace_knowledge show_part(struct text *out, const struct trace *trace, size_t moment,
                               uint32_t type, uint32_t object, int64_t offset, size_t most)
{
    const struct part_of_trace part = {trace, moment, object};
    return show_value(out, trace, moment, type, (struct value_source){read_part, &part, 0}, offset,
                      most);
}

/* Appends the index of the element that has `*offset`, which may be outside, and takes it off. */
static void name_element(struct text *out, int64_t size, int64_t *offset)
{
    const int64_t index = *offset / size - (*offset % size < 0);
    text_format(out, "[%" PRId64 "]", index);
    *offset -= index * size;
}

/* Of a union's members, one that the bytes fill comes first. */
static const struct debug_member *member_at(const struct manifest *manifest,
                                            const struct debug_type *record, int64_t offset,
                                            size_t size)
{
    const struct debug_member *found = NULL;
    for (uint32_t i = 0; i < record->member_count; i++) {
        const struct debug_member *member = &manifest->members.rows[record->first_member + i];
        const uint64_t own = manifest->types.rows[member->type].size;
        if ((uint64_t)offset - member->offset < own && (!found || own == size))
            found = member;
        if (found == member && own == size)
            break;
    }
    return found;
}

uint32_t show_name(struct text *out, const struct manifest *manifest, uint32_t object,
                   int64_t offset, size_t size)
{
    const struct debug_object *whole = &manifest->objects.rows[object];
    uint32_t index = whole->type;
    text_add(out, whole->name);
    if (whole->from == NO_INDEX && manifest->types.rows[index].size)
        name_element(out, (int64_t)manifest->types.rows[index].size, &offset);
    for (;;) {
        const struct debug_type *type = &manifest->types.rows[index];
        const int64_t each = type->kind == DEBUG_ARRAY || type->kind == DEBUG_VECTOR
                                 ? (int64_t)manifest->types.rows[type->element].size
                                 : 0;
        const struct debug_member *member =
            type->kind == DEBUG_RECORD ? member_at(manifest, type, offset, size) : NULL;
        if (!offset && type->size == size && size)
            return index;
        if (member) {
            text_format(out, "%s%s", *member->name ? "." : "", member->name);
            offset -= (int64_t)member->offset;
        } else if (each && type->kind == DEBUG_ARRAY) {
            name_element(out, each, &offset);
        } else if (each && offset >= 0 && (uint64_t)(offset / each) < type->length &&
                   size <= (size_t)each) {
            text_format(out, type->length <= 4 ? ".%c" : ".s%c",
                        (type->length <= 4 ? "xyzw" : "0123456789abcdef")[offset / each]);
            offset %= each;
        } else {
            return NO_INDEX;
        }
        index = member ? (uint32_t)member->type : type->element;
    }
}
