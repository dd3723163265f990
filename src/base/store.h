/* The cache: values found by the hash of their key, one file each, in a folder that any number of
 * processes share. A file is a 128-bit checksum of its name and its value, and then the value. One
 * that is damaged or misnamed reads as missing, and one that cannot be written is forgotten. */
#pragma once
#include "base/fields.h"

/* `category` is a word that keeps apart keys with different meanings. */
bool store_get(const char *folder, const char *category, struct span key, struct text *value);
void store_put(const char *folder, const char *category, struct span key, struct span value);

/* When an entry was last added or removed. */
int64_t store_last_change(const char *folder);

/* Removes the entries that were used longest ago until at most `limit` bytes are left. */
void store_trim(const char *folder, size_t limit);
