#include "debug/types.h"

#include "protocol/programs.h"
#include "report/print.h"

static const struct debug_type numbers[] = {
    {"char", 1, .number = VALUE_SIGNED},     {"uchar", 1, .number = VALUE_UNSIGNED},
    {"short", 2, .number = VALUE_SIGNED},    {"ushort", 2, .number = VALUE_UNSIGNED},
    {"int", 4, .number = VALUE_SIGNED},      {"uint", 4, .number = VALUE_UNSIGNED},
    {"long", 8, .number = VALUE_SIGNED},     {"ulong", 8, .number = VALUE_UNSIGNED},
    {"half", 2, .number = VALUE_HALF},       {"float", 4, .number = VALUE_FLOAT},
    {"double", 8, .number = VALUE_DOUBLE},   {"bool", 1, .number = VALUE_UNSIGNED},
    {"size_t", 8, .number = VALUE_UNSIGNED}, {"ptrdiff_t", 8, .number = VALUE_SIGNED}};

static void add_rows(struct types *types, const struct debug_type *rows, size_t count)
{
    text_add_bytes(&types->rows, rows, count * sizeof *rows);
    if (types->rows.failed)
        exit_with(EXIT_SETUP, "out of memory");
    types->manifest.types.rows = (const struct debug_type *)types->rows.bytes;
    types->manifest.types.count = types->rows.length / sizeof *rows;
}

bool types_follow(struct types *types, const struct manifest *original)
{
    const bool is_first = !types->rows.bytes;
    if (!is_first && (original->types.count != types->given ||
                      original->objects.count != types->manifest.objects.count ||
                      original->points.count != types->manifest.points.count))
        return false;
    types->manifest = *original;
    types->given = original->types.count;
    if (!is_first && types->given)
        memcpy(types->rows.bytes, original->types.rows, types->given * sizeof(struct debug_type));
    add_rows(types, original->types.rows, is_first ? types->given : 0);
    return true;
}

struct debug_type type_at(const struct types *types, uint32_t type)
{
    return type < types->manifest.types.count ? types->manifest.types.rows[type]
                                              : (struct debug_type){.name = "void"};
}

static uint32_t add_once(struct types *types, struct debug_type type)
{
    uint32_t index = (uint32_t)types->given;
    for (; index < types->manifest.types.count; index++) {
        const struct debug_type *row = &types->manifest.types.rows[index];
        if (row->kind == type.kind && row->name == type.name && row->element == type.element &&
            row->length == type.length && row->space == type.space)
            return index;
    }
    add_rows(types, &type, 1);
    return index;
}

static uint32_t add_number(struct types *types, struct debug_type number)
{
    number.kind = DEBUG_NUMBER;
    return add_once(types, number);
}

uint32_t number_type(struct types *types, enum value_type number, uint64_t size)
{
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i].number == number && numbers[i].size == size)
            return add_number(types, numbers[i]);
    return NO_INDEX;
}

uint32_t vector_type(struct types *types, uint32_t lane, uint64_t length)
{
    const uint64_t size = type_at(types, lane).size * (length == 3 ? 4 : length);
    return add_once(types, (struct debug_type){"", size, length, DEBUG_VECTOR, .element = lane});
}

uint32_t array_type(struct types *types, uint32_t element, uint64_t length)
{
    const uint64_t size = type_at(types, element).size * length;
    return add_once(types, (struct debug_type){"", size, length, DEBUG_ARRAY, .element = element});
}

uint32_t pointer_type(struct types *types, uint32_t pointee, enum space space)
{
    return add_once(types, (struct debug_type){"", sizeof(uint64_t), .kind = DEBUG_POINTER,
                                               .element = pointee, .space = space});
}

uint32_t type_named(struct types *types, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (!starts_with(name, numbers[i].name))
            continue;
        const char *lanes = name + strlen(numbers[i].name);
        if (!*lanes)
            return add_number(types, numbers[i]);
        if (word_in(lanes, "2 3 4 8 16"))
            return vector_type(types, add_number(types, numbers[i]), strtoul(lanes, NULL, 10));
    }
    for (uint32_t i = 0; i < types->given; i++)
        if (strcmp(type_at(types, i).name, name) == 0)
            return i;
    return NO_INDEX;
}

void add_type_name(struct text *out, const struct types *types, uint32_t index)
{
    struct debug_type type = type_at(types, index);
    SCOPED struct text lengths = {0};
    for (; type.kind == DEBUG_ARRAY && !*type.name; type = type_at(types, type.element))
        text_format(&lengths, "[%llu]", (unsigned long long)type.length);
    if (*type.name) {
        text_add(out, type.name);
    } else if (type.kind == DEBUG_VECTOR) {
        text_format(out, "%s%llu", type_at(types, type.element).name,
                    (unsigned long long)type.length);
    } else if (type.kind == DEBUG_POINTER) {
        if (type.space != SPACE_PRIVATE && type.space != SPACE_GENERIC)
            text_format(out, "%s ", space_word(type.space));
        add_type_name(out, types, type.element);
        text_add(out, " *");
    } else {
        text_add(out, "struct {...}");
    }
    text_format(out, "%s%s", lengths.length ? " " : "", text_string(&lengths));
}

bool is_floating(const struct debug_type *type)
{
    return type->number == VALUE_HALF || type->number == VALUE_FLOAT ||
           type->number == VALUE_DOUBLE;
}
