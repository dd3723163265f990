/* Memory at a moment. A trace has only what its work-item touched; the capture has the rest of each
 * buffer as it was before the launch, and after it. */
#pragma once
#include "debug/debuggee.h"

enum { LARGEST_VECTOR = 16 * sizeof(double) };

/* Values that were read, and may be out of date. All but the count is about the first. */
struct doubt {
    bool is_wanted; /* set it to begin, since looking for them takes time */
    size_t count;
    uint32_t object;
    int64_t offset;
    size_t size;
    bool is_untouched;
    enum {
        DOUBT_READ_LATER,
        DOUBT_LEFT,
        DOUBT_NO_RESULTS,
        DOUBT_BARRIERS,
        DOUBT_DROPPED,
        DOUBT_SHARED
    } reason;
    unsigned char other[LARGEST_VECTOR]; /* what is read later, or is left */
};

void map_buffers(struct debuggee *debuggee);
void unmap_buffers(struct debuggee *debuggee);

/* As trace_read, for up to a vector. */
enum trace_knowledge read_memory(const struct debuggee *debuggee, size_t moment, uint32_t object,
                                 int64_t offset, size_t size, void *bytes, struct doubt *doubt);

/* As show_part. */
enum trace_knowledge add_memory(struct text *out, const struct debuggee *debuggee, size_t moment,
                                uint32_t type, uint32_t object, int64_t offset, char format,
                                size_t most, struct doubt *doubt);

/* Appends a sentence on why those bytes have no value. */
void add_lack(struct text *out, const struct debuggee *debuggee, enum trace_knowledge knowledge,
              uint32_t object, int64_t offset, size_t size);

/* Appends a line that is safe to show, if there is a doubt. */
void add_doubt(struct text *out, const struct debuggee *debuggee, size_t moment,
               const struct doubt *doubt);
