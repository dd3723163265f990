/* How the results of two runs of a capture differ. */
#include "capture/capture.h"
#include "capture/types.h"
#include "compare/comparison.h"
#include "os/memory.h"

#include <math.h>

/* One integer in this many may be off by one. */
enum { ROUNDED_SHARE = 16, SAMPLES = 4096 };

struct field {
    const json_t *layout, *member;
    size_t stride, offset, count, size;
    char letter;
    double typical; /* magnitude */
};

struct tally {
    struct difference difference;
    unsigned long long compared, off_by_one; /* values; the second are integers */
    size_t first_at;                         /* the offset in this memory object of `first` */
    size_t memory;
    bool uses_floats;
};

static struct span map_results(const struct comparison *comparison, const struct replay *replay,
                               size_t index)
{
    const json_t *memory = item_at(comparison->capture, "memory", index);
    const size_t size = (size_t)integer_at(memory, "size");
    json_auto_t *numbered = json_pack("{so}", "file", json_sprintf("%zu", index));
    const int file = replay->device < 0 ? capture_open_file(comparison->folder.bytes,
                                                            json_object_get(memory, "after"))
                                        : capture_open_file(replay->folder.bytes, numbered);
    struct os_status status;
    const bool is_whole = file >= 0 && os_stream_status(file, &status) && status.size == size;
    const void *bytes = is_whole ? os_map(file, size, false) : NULL;
    os_close(file);
    return (struct span){bytes, bytes ? size : 0};
}

static uint64_t bits_at(const char *bytes, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return bits;
}

static double real_of(uint64_t bits, size_t size)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {bits};
    if (size > 2)
        return size == sizeof(float) ? value.single : value.wide;
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double magnitude = exponent == 31
                                 ? (fraction ? NAN : INFINITY)
                                 : ldexp(exponent ? fraction + 1024 : 2 * fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

/* A number's place among all of its type, so that neighbours differ by one. */
static uint64_t rank_of(uint64_t bits, const struct field *field)
{
    const uint64_t sign = 1ULL << (8 * field->size - 1);
    if (field->letter != 'f')
        return field->letter == 'i' ? bits ^ sign : bits;
    return bits & sign ? sign - (bits ^ sign) : sign + bits;
}

/* The geometric mean, which a few huge values do not move. An error that is small beside it is
 * what is left where terms of that size cancel. */
static double typical_magnitude(struct span data, const struct field *field)
{
    const size_t values = data.length / field->stride * field->count;
    double exponents = 0, count = 0;
    for (size_t i = 0; i < values; i += values / SAMPLES | 1) {
        const size_t at =
            i / field->count * field->stride + field->offset + i % field->count * field->size;
        const double value = fabs(real_of(bits_at(data.bytes + at, field->size), field->size));
        if (value > 0 && value < 1e30) {
            exponents += log2(value);
            count++;
        }
    }
    return count > 0 ? exp2(exponents / count) : 0;
}

static enum likeness likeness_of(double found, double expected, const struct field *field)
{
    const double share = field->size == 2 ? 0x1p-7 : field->size == 4 ? 0x1p-13 : 0x1p-40;
    const double flushed = field->size == 2 ? 0x1p-14 : field->size == 4 ? 0x1p-126 : 0x1p-1022;
    if (isnan(found) && isnan(expected))
        return LIKE_SAME;
    const double allowed = fmax(share * fmax(fabs(expected), field->typical), flushed);
    return isfinite(expected) && fabs(found - expected) <= allowed ? LIKE_ROUNDED : LIKE_APART;
}

bool is_within_rounding(const char *found, const char *expected, size_t size)
{
    return likeness_of(real_of(bits_at(found, size), size), real_of(bits_at(expected, size), size),
                       &(struct field){.size = size}) != LIKE_APART;
}

static void add_value(struct text *words, uint64_t bits, const struct field *field)
{
    const uint64_t sign = 1ULL << (8 * field->size - 1);
    if (field->letter == 'f')
        text_format(words, "%.*g", field->size == 8 ? 17 : 9, real_of(bits, field->size));
    else if (field->letter == 'i')
        text_format(words, "%lld", (long long)((bits ^ sign) - sign));
    else
        text_format(words, "%llu", (unsigned long long)bits);
}

static void describe(struct difference *difference, const struct field *field, size_t at,
                     const uint64_t bits[2], unsigned long long distance)
{
    SCOPED struct text words = text_new("%s[%zu]%s", string_at(field->layout, "name"),
                                        at / field->stride, string_at(field->member, "name"));
    if (field->count > 1)
        text_format(&words, "[%zu]", (at % field->stride - field->offset) / field->size);
    text_add(&words, " is ");
    add_value(&words, bits[0], field);
    text_add(&words, ", not ");
    add_value(&words, bits[1], field);
    text_format(&words, " (%s", string_at(field->layout, "type"));
    if (field->letter == 'f' && distance)
        text_format(&words, ", %llu ULP%s", distance, plural(distance));
    snprintf(difference->first, sizeof difference->first, "%s)", text_string(&words));
}

static void count_difference(struct tally *tally, const struct field *field, size_t at,
                             const uint64_t bits[2])
{
    struct difference *difference = &tally->difference;
    const uint64_t one = rank_of(bits[0], field), other = rank_of(bits[1], field);
    unsigned long long distance = one > other ? one - other : other - one;
    enum likeness likeness = tally->uses_floats && distance == 1 ? LIKE_ROUNDED : LIKE_APART;
    if (field->letter == 'f') {
        const double found = real_of(bits[0], field->size),
                     expected = real_of(bits[1], field->size);
        likeness = likeness_of(found, expected, field);
        distance = isnan(found) || isnan(expected) ? 0 : distance;
        difference->most_ulps = distance > difference->most_ulps ? distance : difference->most_ulps;
    } else {
        tally->off_by_one += likeness == LIKE_ROUNDED;
    }
    difference->count += likeness != LIKE_SAME;
    if (likeness > difference->likeness ||
        (likeness && likeness == difference->likeness && at < tally->first_at)) {
        difference->likeness = likeness;
        tally->first_at = difference->offset = at;
        difference->memory = tally->memory;
        difference->size = field->size;
        describe(difference, field, at, bits, distance);
    }
}

static void compare_memory(struct tally *tally, const json_t *layout, struct span found,
                           struct span expected)
{
    tally->first_at = 0;
    EACH_AT (member, layout, "fields") {
        struct field field = {layout,
                              member,
                              (size_t)integer_at(layout, "size"),
                              (size_t)integer_at(member, "offset"),
                              (size_t)integer_at(member, "count"),
                              (size_t)scalar_bytes(string_at(member, "type")),
                              *string_at(member, "type"),
                              0};
        field.typical = field.letter == 'f' ? typical_magnitude(expected, &field) : 0;
        for (size_t start = field.offset; start < found.length; start += field.stride) {
            for (size_t i = 0, at = start; i < field.count && at + field.size <= found.length;
                 i++, at += field.size) {
                const uint64_t bits[] = {bits_at(found.bytes + at, field.size),
                                         bits_at(expected.bytes + at, field.size)};
                tally->compared++;
                if (bits[0] != bits[1])
                    count_difference(tally, &field, at, bits);
            }
        }
    }
}

struct difference compare_results(const struct comparison *comparison, const struct replay *found,
                                  const struct replay *expected)
{
    struct tally tally = {.uses_floats = comparison->uses_floats};
    for (size_t i = 0; i < items_at(comparison->capture, "memory"); i++) {
        const struct span both[] = {map_results(comparison, found, i),
                                    map_results(comparison, expected, i)};
        json_auto_t *layout = memory_layout(comparison->capture, i);
        tally.memory = i;
        if (both[0].bytes && both[1].bytes &&
            memcmp(both[0].bytes, both[1].bytes, both[0].length) != 0)
            compare_memory(&tally, layout, both[0], both[1]);
        for (size_t j = 0; j < COUNT_OF(both); j++)
            if (both[j].bytes)
                os_unmap(both[j].bytes, both[j].length);
    }
    if (tally.off_by_one > 1 && tally.off_by_one > tally.compared / ROUNDED_SHARE)
        tally.difference.likeness = LIKE_APART;
    return tally.difference;
}
