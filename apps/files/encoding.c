#include "files/encoding.h"

#include "common/sizes.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as little-endian");

enum type encoding_type(struct encoding encoding)
{
    if (encoding.kind == 'u' && encoding.width <= 2)
        return encoding.width == 1 ? U8 : U16;
    return encoding.width <= (encoding.kind == 'f' ? 4 : 2) ? F32 : F64;
}

bool encoding_is(struct encoding encoding, enum type type)
{
    return !encoding.is_swapped && encoding.width == type_size(type) &&
           encoding.kind == (type < F32 ? 'u' : 'f');
}

static double from_half(unsigned bits)
{
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

double encoding_decode(struct encoding encoding, const unsigned char *bytes)
{
    union {
        unsigned char bytes[sizeof(long double)];
        uint64_t whole;
        float narrow;
        double wide;
        long double widest;
    } value = {0};
    const size_t width = encoding.width, unused = 64 - 8 * smaller(width, 8);
    for (size_t i = 0; i < width; i++)
        value.bytes[i] = bytes[encoding.is_swapped ? width - 1 - i : i];
    if (encoding.kind == 'i')
        return (double)((int64_t)(value.whole << unused % 64) >> unused % 64);
    if (encoding.kind != 'f')
        return (double)value.whole;
    return width == 2   ? from_half((unsigned)value.whole)
           : width == 4 ? value.narrow
           : width == 8 ? value.wide
                        : (double)value.widest;
}
