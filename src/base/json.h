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
#define item_at(object, key, index) json_array_get(json_object_get(object, key), index)
#define set_integer(object, key, n) json_object_set_new(object, key, json_integer((json_int_t)(n)))
#define set_flag(object, key) json_object_set_new(object, key, json_true())

/* Declares `item`, and goes through an array, which may be NULL; or through the one at `key`. */
#define EACH_ITEM(item, array)                                                               \
    for (json_t *item##_array = (json_t *)(array), *item; item##_array; item##_array = NULL) \
        for (size_t item##_index = 0; (item = json_array_get(item##_array, item##_index));   \
             item##_index++)
#define EACH_AT(item, object, key) EACH_ITEM (item, json_object_get(object, key))

/* The same for an object's members. */
#define EACH_MEMBER(key, value, object)                                                \
    for (json_t *value##_object = (json_t *)(object), *value; value##_object;          \
         value##_object = NULL)                                                        \
        for (const char *key = json_object_iter_key(json_object_iter(value##_object)); \
             key && (value = json_object_iter_value(json_object_key_to_iter(key)));    \
             key = json_object_iter_key(                                               \
                 json_object_iter_next(value##_object, json_object_key_to_iter(key))))

/* Appends `value` as JSON text, with json_dump's `flags`. */
void text_add_json(struct text *text, const json_t *value, size_t flags);
