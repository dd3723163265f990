/* Lists of byte strings, for data that need not be UTF-8, such as users' source and paths.
 *
 * A field is its length as a native 64-bit number, its bytes, and a NUL. A list is its fields end
 * to end, and can itself be a field. */
#pragma once
#include "base/text.h"

/* Bytes that someone else owns. Those of a field are followed by a NUL. */
struct span {
    const char *bytes;
    size_t length;
};

struct span span_of(const struct text *text);

/* Without the mark that some editors put first. */
struct span without_byte_order_mark(struct span text);

/* The first place in `within` that has the bytes of `part`, or NULL. */
const char *span_find(struct span within, struct span part);

void fields_add(struct text *list, struct span field);
void fields_add_string(struct text *list, const char *string);

/* Takes the first field off `list`. At the end, or at damage, `field` is empty and the result is
 * false. */
bool fields_take(struct span *list, struct span *field);

/* The same, where a missing field may read as an empty one. */
struct span fields_next(struct span *list);

/* Gives the fields as an array of strings that ends in NULL, which `room` holds; or NULL. */
const char **fields_array(struct span list, struct text *room);
