// How a file stores one number.
#pragma once

#include "files/array.h"

struct encoding {
    char kind;       // as in NumPy: b for boolean, u for unsigned, i for signed, f for floating
    size_t width;    // in bytes
    bool is_swapped; // big-endian
};

// uint8 and uint16 keep their types. The rest become F32 where that loses nothing, or else F64.
enum type encoding_type(struct encoding encoding);

// Whether the bytes are already those of `type`.
bool encoding_is(struct encoding encoding, enum type type);

double encoding_decode(struct encoding encoding, const unsigned char *bytes);
