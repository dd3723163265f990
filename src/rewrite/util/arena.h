/* Memory that lasts as long as the rewriter does, which is for one request, and the way out when a
 * request cannot be met. */
#pragma once
#include "base/json.h"

/* Replies that there can be no twin, and why, and exits. */
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

/* Zeroed, and never NULL. */
void *arena_array(size_t count, size_t size);
#define NEW(type) ((type *)arena_array(1, sizeof(type)))

/* The same with a value: NEW_WITH(struct pair, 1, .second = 2). */
#define NEW_WITH(type, ...) ((type *)memcpy(NEW(type), &(type){__VA_ARGS__}, sizeof(type)))

/* A copy of a variable. */
#define COPY_OF(variable) ((void *)arena_string((const char *)&(variable), sizeof(variable)))

char *arena_string(const char *bytes, size_t length);
char *arena_format(const char *format, ...) PRINTF_LIKE(1);

/* Moves a finished text into the arena. */
struct span arena_keep(struct text *text);

/* A JSON value as compact text. */
struct span arena_json(const json_t *value);

/* A growable array of pointers. Zero-initialise one to begin. */
struct list {
    void **items;
    size_t count;
};

void list_add(struct list *list, const void *item);

/* Adds several, none of which is NULL. */
#define LIST_ADD_ALL(list, ...)                                                     \
    for (const void **added = (const void *[]){__VA_ARGS__, NULL}; *added; added++) \
    list_add(list, *added)

/* Sees the items that are added while it runs. */
#define LIST_EACH(type, item, list)                                                              \
    for (size_t item##_index = 0, item##_more = 1; item##_more; item##_more = 0)                 \
        for (type * item; item##_index < (list).count && (item = (list).items[item##_index], 1); \
             item##_index++)
