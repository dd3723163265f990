/* The work-items of a captured launch. */
#pragma once
#include "base/json.h"

/* Entry `dimension` of the capture's "global", "local" or "offset", as a kernel would see it. */
uint64_t range_size(const json_t *capture, const char *member, uint64_t dimension);

size_t range_dimensions(const json_t *capture);

/* Reads global ids such as `3`, `3,4`, `3 4` or `(3, 4)`. Those left out are the first of their
 * dimensions. False if they are not those of a work-item; `problem` then says why. */
bool read_item(const json_t *capture, const char *text, uint64_t item[3], struct text *problem);

/* "(3, 4)" */
void add_item(struct text *out, const json_t *capture, const uint64_t item[3]);

/* "64x16", with the offset if there is one. */
void add_range(struct text *out, const json_t *capture);
