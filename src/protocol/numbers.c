#include "protocol/numbers.h"

#include "base/json.h"

#include <math.h>

double real_in(uint64_t bits, enum value_type type)
{
    enum { HALF_EXPONENT = 0x7c00, FLOAT_EXPONENT = 0x7f800000 };
    /* A half's bits, moved into a float's, lack only a factor. */
    uint32_t word =
        (uint32_t)(type == VALUE_HALF ? (bits & 0x8000) << 16 | (bits & 0x7fff) << 13 : bits);
    word |= type == VALUE_HALF && (bits & HALF_EXPONENT) == HALF_EXPONENT ? FLOAT_EXPONENT : 0;
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &word, sizeof narrow);
    return type == VALUE_DOUBLE ? wide : type == VALUE_FLOAT ? narrow : narrow * 0x1p112;
}

static bool is_real(enum value_type type)
{
    return type == VALUE_HALF || type == VALUE_FLOAT || type == VALUE_DOUBLE;
}

void add_value(struct text *out, uint64_t bits, enum value_type type)
{
    if (type == VALUE_NONE)
        text_add(out, "...");
    else if (is_real(type))
        text_format(out, "%g", real_in(bits, type));
    else
        text_format(out, type == VALUE_SIGNED ? "%lld" : "%llu", (long long)bits);
}

/* Jansson writes a decimal point whatever the program's locale. */
void add_exact_value(struct text *out, uint64_t bits, enum value_type type)
{
    enum { FEWEST_DIGITS = 6, MOST_DIGITS = 17 };
    const double value = real_in(bits, type);
    if (!is_real(type) || !isfinite(value)) {
        add_value(out, bits, type);
        return;
    }
    json_auto_t *number = json_real(value);
    SCOPED struct text digits = {0};
    for (unsigned count = FEWEST_DIGITS; count <= MOST_DIGITS; count++) {
        text_free(&digits);
        text_add_json(&digits, number, JSON_ENCODE_ANY | JSON_REAL_PRECISION(count));
        json_auto_t *again = json_loads(text_string(&digits), JSON_DECODE_ANY, NULL);
        const double read = json_real_value(again);
        if (type == VALUE_HALF || (type == VALUE_FLOAT ? (float)read : read) == value)
            break;
    }
    text_add(out, text_string(&digits));
}

void add_sizes(struct text *out, const size_t sizes[3], size_t count)
{
    for (size_t i = 0; i < count && i < 3; i++)
        text_format(out, "%s%zu", i ? "x" : "", sizes[i]);
}
