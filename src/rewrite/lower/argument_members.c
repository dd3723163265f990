/* Says where the numbers in a kernel's arguments lie, so that a finding can show their values. */
#include "rewrite/lower/lower.h"

/* More than a finding shows of one argument. */
enum { MOST_MEMBERS = 32 };

/* `member` has the name, the parameter and the offset. The table is to end at row `end`. */
static void add_within(struct manifest *manifest, struct argument_member member,
                       const struct type *type, size_t end)
{
    if (manifest->argument_members.count >= end)
        return;
    const bool has_elements = type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY;
    const struct type *element = has_elements ? type->element : type;
    struct argument_member inner = member;
    if (element->kind == TYPE_INTEGER || element->kind == TYPE_FLOAT) {
        member.count = has_elements ? (uint32_t)type->length : 1;
        member.size = (uint16_t)element->size;
        member.type = (uint16_t)value_type_of(element);
        ADD_ROW(manifest->argument_members, &member);
    } else if (has_elements) {
        for (long long i = 0; i < type->length && i < MOST_MEMBERS; i++) {
            inner.name = arena_format("%s[%lld]", member.name, i);
            inner.offset = member.offset + (uint32_t)(i * element->size);
            add_within(manifest, inner, element, end);
        }
    } else if (type->kind == TYPE_RECORD) {
        LIST_EACH (const struct field, field, *type->fields) {
            inner.name = arena_format("%s%s%s", member.name,
                                      *member.name && *field->name ? "." : "", field->name);
            inner.offset = member.offset + (uint32_t)field->offset;
            if (field->offset >= 0)
                add_within(manifest, inner, field->type, end);
        }
    }
}

void add_argument_members(struct manifest *manifest, unsigned number, const struct type *type)
{
    add_within(manifest, (struct argument_member){"", .parameter = number}, type,
               manifest->argument_members.count + MOST_MEMBERS);
}
