/* Values of a kernel's types, as text. */
#pragma once
#include "trace/trace.h"

/* A number of that type: an integer in decimal, and else the fewest digits that give it back. */
void show_number(struct text *out, const struct debug_type *type, const void *bytes);

/* Where the bytes of a value come from. It leaves those that it does not know as they are. */
struct value_source {
    enum trace_knowledge (*read)(const void *data, int64_t offset, size_t size, void *bytes);
    const void *data;
    char format; /* 0, or one of gdb's letters in "xdutoc"; all but `c` show a float's bits */
};

/* One that has just those bytes, which must outlast it. */
struct value_source source_of_bytes(const struct span *bytes, char format);

/* The value at `offset` of a source: `7`, `(1, 2.5)`, `{x = 1, y = <unset>}`, `{1, 2, ...}`,
 * `&picture[12]`, `NULL`. Of its numbers it shows the first `most`. Pointers are resolved at that
 * moment. Gives the worst of what is known of the numbers that it shows. */
enum trace_knowledge show_value(struct text *out, const struct trace *trace, size_t moment,
                                uint32_t type, struct value_source source, int64_t offset,
                                size_t most);

/* The same for a part of an object, as the trace has it at that moment. */
enum trace_knowledge show_part(struct text *out, const struct trace *trace, size_t moment,
                               uint32_t type, uint32_t object, int64_t offset, size_t most);

/* Names the bytes at `offset` of an object as the user would: `out[12]`, `cell.size`, `v.y`. It
 * stops at the first part that `size` bytes fill, and gives that part's type; or NO_INDEX if they
 * fill none, and then the name is that of the least part that holds their start. */
uint32_t show_name(struct text *out, const struct manifest *manifest, uint32_t object,
                   int64_t offset, size_t size);

/* A pointer to `size` bytes at that offset of an object. */
void show_address(struct text *out, const struct manifest *manifest, uint32_t object,
                  int64_t offset, size_t size);

/* A pointer's value, to elements of `size` bytes. */
void show_pointer(struct text *out, const struct trace *trace, size_t moment, enum space space,
                  uint64_t address, size_t size);
