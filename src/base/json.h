/* Users' bytes as JSON, which holds only UTF-8, and short ways to read JSON back. */
#pragma once
#include "base/fields.h"

#include <jansson.h>

/* A JSON string of `bytes`, less those that are not UTF-8. */
json_t *json_text(struct span bytes);
json_t *json_textf(const char *format, ...) PRINTF_LIKE(1);

/* A member's value; "" or 0 where there is none. */
const char *string_at(const json_t *object, const char *key);
json_int_t integer_at(const json_t *object, const char *key);
#define flag_at(object, key) json_is_true(json_object_get(object, key))
#define items_at(object, key) json_array_size(json_object_get(object, key))

/* Declares `item`, and goes through an array, which may be NULL; or through the one at `key`. */
#define EACH_ITEM(item, array)                                                               \
    for (json_t *item##_array = (json_t *)(array), *item; item##_array; item##_array = NULL) \
        for (size_t item##_index = 0; (item = json_array_get(item##_array, item##_index));   \
             item##_index++)
#define EACH_AT(item, object, key) EACH_ITEM (item, json_object_get(object, key))

/* Appends `value` as JSON text, with json_dump's `flags`. */
void text_add_json(struct text *text, const json_t *value, size_t flags);
