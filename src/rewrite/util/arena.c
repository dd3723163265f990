#include "rewrite/util/arena.h"

#include "base/files.h"
#include "os/process.h"

enum { BLOCK_SIZE = 1 << 20, GRAIN = 16 };

_Noreturn void give_up(const char *format, ...)
{
    struct text reason = {0}, reply = {0};
    TEXT_ADD_ARGUMENTS(&reason, format);
    fields_add_string(&reply, "no");
    fields_add(&reply, span_of(&reason));
    os_exit_at_once(!write_all(OS_OUTPUT, span_of(&reply)));
}

void *arena_array(size_t count, size_t size)
{
    static char *block;
    static size_t room;
    if (size && count > SIZE_MAX / 2 / size)
        give_up("the rewriter ran out of memory");
    const size_t bytes = (count * size + GRAIN) / GRAIN * GRAIN;
    if (bytes > room) {
        room = bytes > BLOCK_SIZE ? bytes : BLOCK_SIZE;
        block = calloc(1, room);
        if (!block)
            give_up("the rewriter ran out of memory");
    }
    room -= bytes;
    return block + room;
}

char *arena_string(const char *bytes, size_t length)
{
    return memcpy(arena_array(length + 1, 1), bytes, length);
}

struct span arena_keep(struct text *text)
{
    if (text->failed)
        give_up("the rewriter ran out of memory");
    const struct span kept = {arena_string(text_string(text), text->length), text->length};
    text_free(text);
    return kept;
}

struct span arena_json(const json_t *value)
{
    struct text text = {0};
    text_add_json(&text, value, JSON_COMPACT);
    return arena_keep(&text);
}

char *arena_format(const char *format, ...)
{
    struct text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    return (char *)arena_keep(&text).bytes;
}

void list_add(struct list *list, const void *item)
{
    const size_t count = list->count;
    if ((count & (count - 1)) == 0) {
        void **items = (void **)arena_array(count ? count * 2 : 1, sizeof *items);
        for (size_t i = 0; i < count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = (void *)item;
}
