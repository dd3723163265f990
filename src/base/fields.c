#include "base/fields.h"

struct span span_of(const struct text *text)
{
    return (struct span){text_string(text), text->length};
}

struct span without_byte_order_mark(struct span text)
{
    const size_t mark = text.length >= 3 && starts_with(text.bytes, "\xef\xbb\xbf") ? 3 : 0;
    return (struct span){text.bytes + mark, text.length - mark};
}

const char *span_find(struct span within, struct span part)
{
    for (size_t at = 0; at + part.length <= within.length; at++)
        if (!part.length || (within.bytes[at] == *part.bytes &&
                             memcmp(within.bytes + at, part.bytes, part.length) == 0))
            return within.bytes + at;
    return NULL;
}

void fields_add(struct text *list, struct span field)
{
    const uint64_t length = field.length;
    text_add_bytes(list, &length, sizeof length);
    text_add_bytes(list, field.bytes, field.length);
    text_add_bytes(list, "", 1);
}

void fields_add_string(struct text *list, const char *string)
{
    fields_add(list, (struct span){string, strlen(string)});
}

bool fields_take(struct span *list, struct span *field)
{
    uint64_t length;
    *field = (struct span){"", 0};
    if (list->length <= sizeof length)
        return false;
    memcpy(&length, list->bytes, sizeof length);
    if (length >= list->length - sizeof length || list->bytes[sizeof length + length])
        return false;
    *field = (struct span){list->bytes + sizeof length, length};
    list->bytes += sizeof length + length + 1;
    list->length -= sizeof length + length + 1;
    return true;
}

struct span fields_next(struct span *list)
{
    struct span field;
    fields_take(list, &field);
    return field;
}

const char **fields_array(struct span list, struct text *room)
{
    for (struct span field; fields_take(&list, &field);)
        text_add_bytes(room, (const void *)&field.bytes, sizeof field.bytes);
    return text_grow(room, sizeof(char *)) ? (const char **)room->bytes : NULL;
}
