/* Small values, kept for the whole run by the hash of their key. Values of different sizes never
 * share a key. */
#pragma once
#include "base/fields.h"

/* Leaves `value` alone if there is none. */
bool table_get(struct span key, void *value, size_t size);
void table_put(struct span key, const void *value, size_t size);

#define KEY_OF(...) \
    ((struct span){(const char *)(uint64_t[]){__VA_ARGS__}, sizeof(uint64_t[]){__VA_ARGS__}})
