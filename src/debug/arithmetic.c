#include "debug/arithmetic.h"

#include "protocol/numbers.h"

#include <math.h>

#define COMPARISONS "< <= > >= == !="

/* A scalar, or one lane. An integer's bits are extended as its type has it. */
struct number {
    struct debug_type type;
    uint64_t bits;
    double real;
};

static bool is_sign(const char *sign, const char *other)
{
    return strcmp(sign, other) == 0;
}

static uint32_t lane_type(struct evaluation *evaluation, struct value value)
{
    const struct debug_type type = type_of(evaluation, value);
    if (type.kind != DEBUG_NUMBER && type.kind != DEBUG_VECTOR)
        abandon_for_type(evaluation, "A number is needed, not", value.type);
    return type.kind == DEBUG_VECTOR ? type.element : value.type;
}

static size_t lane_count(struct evaluation *evaluation, struct value value)
{
    const struct debug_type type = type_of(evaluation, value);
    return type.kind == DEBUG_VECTOR ? type.length : 1;
}

static struct number number_in(struct evaluation *evaluation, struct value value, size_t lane)
{
    struct number number = {.type = type_at(types_of(evaluation), lane_type(evaluation, value))};
    const size_t size = number.type.size;
    const uint64_t sign = (uint64_t)1 << (8 * size - 1);
    memcpy(&number.bits, value.bytes + (lane_count(evaluation, value) > 1 ? lane * size : 0), size);
    if (is_floating(&number.type))
        number.real = real_in(number.bits, number.type.number);
    else if (number.type.number == VALUE_SIGNED)
        number.bits = (number.bits ^ sign) - sign;
    return number;
}

static void put_real(unsigned char *bytes, size_t size, double real)
{
    const float single = (float)real;
    memcpy(bytes, size == sizeof single ? (const void *)&single : &real, size);
}

struct value integer_value(struct evaluation *evaluation, const char *type, uint64_t bits)
{
    struct value value = {.type = type_named(types_of(evaluation), type)};
    memcpy(value.bytes, &bits, sizeof bits);
    return value;
}

struct value real_value(struct evaluation *evaluation, const char *type, double number)
{
    struct value value = {.type = type_named(types_of(evaluation), type)};
    put_real(value.bytes, type_of(evaluation, value).size, number);
    return value;
}

int64_t integer_of(struct evaluation *evaluation, struct value value)
{
    value = loaded(evaluation, value);
    const struct number number = number_in(evaluation, value, 0);
    if (is_floating(&number.type) || lane_count(evaluation, value) > 1)
        abandon_for_type(evaluation, "An integer is needed, not", value.type);
    return (int64_t)number.bits;
}

static bool is_nonzero(struct number number)
{
    return is_floating(&number.type) ? number.real != 0 : number.bits != 0;
}

bool is_true(struct evaluation *evaluation, struct value value)
{
    value = loaded(evaluation, value);
    if (type_of(evaluation, value).kind == DEBUG_POINTER)
        return value.object != NO_INDEX || value.offset;
    if (lane_count(evaluation, value) > 1)
        abandon_for_type(evaluation, "A condition must be a scalar, not", value.type);
    return is_nonzero(number_in(evaluation, value, 0));
}

/* An integer goes straight to `float`, since the way through `double` would round twice. */
static double as_real(struct number from, size_t size)
{
    if (is_floating(&from.type))
        return from.real;
    if (from.type.number == VALUE_SIGNED)
        return size == sizeof(float) ? (float)(int64_t)from.bits : (double)(int64_t)from.bits;
    return size == sizeof(float) ? (float)from.bits : (double)from.bits;
}

static uint64_t as_integer(struct evaluation *evaluation, struct number from, uint32_t to)
{
    const struct debug_type type = type_at(types_of(evaluation), to);
    if (strcmp(type.name, "bool") == 0)
        return is_nonzero(from);
    if (!is_floating(&from.type))
        return from.bits;
    const bool is_signed = type.number == VALUE_SIGNED;
    const double whole = trunc(from.real), limit = ldexp(1, 8 * (int)type.size - is_signed);
    if (whole >= (is_signed ? -limit : 0) && whole < limit)
        return is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    if (!evaluation->is_dry)
        abandon_for_type(evaluation, "Devices differ on a number that does not fit", to);
    return 0;
}

static struct value converted_pointer(struct evaluation *evaluation, struct value value,
                                      uint32_t type)
{
    if (type_of(evaluation, value).kind != DEBUG_POINTER) {
        value.offset = integer_of(evaluation, value);
        value.object = NO_INDEX;
    }
    value.type = type;
    return value;
}

struct value converted(struct evaluation *evaluation, struct value value, uint32_t type)
{
    struct value result = {.type = type};
    value = loaded(evaluation, value);
    if (type_of(evaluation, result).kind == DEBUG_POINTER)
        return converted_pointer(evaluation, value, type);
    const uint32_t lane = lane_type(evaluation, result);
    const struct debug_type to = type_at(types_of(evaluation), lane);
    const size_t lanes = lane_count(evaluation, result), given = lane_count(evaluation, value);
    if (to.number == VALUE_HALF || (given > 1 && given != lanes))
        abandon_for_type(evaluation, "Cannot convert that to", type);
    for (size_t i = 0; i < lanes; i++) {
        const struct number from = number_in(evaluation, value, i);
        const uint64_t bits = is_floating(&to) ? 0 : as_integer(evaluation, from, lane);
        if (is_floating(&to))
            put_real(result.bytes + i * to.size, to.size, as_real(from, to.size));
        else
            memcpy(result.bytes + i * to.size, &bits, to.size);
    }
    return result;
}

/* The lanes of a vector are not promoted. */
static uint32_t promoted_type(struct evaluation *evaluation, struct value value)
{
    struct types *types = types_of(evaluation);
    const struct debug_type type = type_at(types, lane_type(evaluation, value));
    const size_t lanes = lane_count(evaluation, value);
    const uint32_t lane = type.number == VALUE_HALF ? type_named(types, "float")
                          : type.size < 4 && lanes == 1
                              ? type_named(types, "int")
                              : number_type(types, type.number, type.size);
    return lanes > 1 ? vector_type(types, lane, lanes) : lane;
}

static uint64_t rank_of(struct debug_type type)
{
    return (is_floating(&type) ? 100 : 0) + 2 * type.size + (type.number == VALUE_UNSIGNED);
}

uint32_t common_type(struct evaluation *evaluation, struct value left, struct value right)
{
    const struct types *types = types_of(evaluation);
    const uint32_t one = promoted_type(evaluation, left), other = promoted_type(evaluation, right);
    const bool left_has_lanes = lane_count(evaluation, left) > 1;
    if (!left_has_lanes && lane_count(evaluation, right) == 1)
        return rank_of(type_at(types, one)) >= rank_of(type_at(types, other)) ? one : other;
    const uint32_t vector = left_has_lanes ? one : other;
    const struct debug_type lane = type_at(types, type_at(types, vector).element),
                            second = type_at(types, left_has_lanes ? other : one);
    if (second.kind == DEBUG_VECTOR ? one != other : is_floating(&second) && !is_floating(&lane))
        abandon_for_type(evaluation, "The other operand does not fit", vector);
    return vector;
}

/* `order` is negative, zero or positive; or a NaN, if the operands have none. */
static bool holds(const char *sign, double order)
{
    if (is_sign(sign, "!="))
        return order != 0;
    return (*sign == '<' && order < 0) || (*sign == '>' && order > 0) ||
           (sign[1] == '=' && order == 0);
}

static double order_of(struct number left, struct number right)
{
    if (is_floating(&left.type))
        return left.real == right.real ? 0 : left.real - right.real;
    const uint64_t bias = left.type.number == VALUE_SIGNED ? (uint64_t)1 << 63 : 0;
    return (left.bits + bias > right.bits + bias) - (left.bits + bias < right.bits + bias);
}

static uint64_t divide(struct evaluation *evaluation, bool gives_remainder, struct number left,
                       struct number right)
{
    if (!right.bits && !evaluation->is_dry)
        abandon(evaluation, "Division by zero.");
    if (!right.bits)
        return 0;
    if (left.type.number != VALUE_SIGNED)
        return gives_remainder ? left.bits % right.bits : left.bits / right.bits;
    const int64_t dividend = (int64_t)left.bits, divisor = (int64_t)right.bits;
    if (divisor == -1)
        return gives_remainder ? 0 : -left.bits;
    return (uint64_t)(gives_remainder ? dividend % divisor : dividend / divisor);
}

/* OpenCL C takes the count of a shift modulo the width. */
static uint64_t combine_integers(struct evaluation *evaluation, char sign, struct number left,
                                 struct number right)
{
    const uint64_t one = left.bits, other = right.bits, count = other & (8 * left.type.size - 1);
    switch (sign) {
    case '+':
        return one + other;
    case '-':
        return one - other;
    case '*':
        return one * other;
    case '&':
        return one & other;
    case '|':
        return one | other;
    case '^':
        return one ^ other;
    case '<':
        return one << count;
    case '>':
        return left.type.number == VALUE_SIGNED ? (uint64_t)((int64_t)one >> count) : one >> count;
    default:
        return divide(evaluation, sign == '%', left, right);
    }
}

/* A `double` has digits enough that rounding it gives the `float` operation's own result. */
static double combine_reals(char sign, double one, double other)
{
    return sign == '+'   ? one + other
           : sign == '-' ? one - other
           : sign == '*' ? one * other
                         : one / other;
}

/* Of vectors it gives -1 in each lane for which it holds. */
static struct value compare_numbers(struct evaluation *evaluation, const char *sign,
                                    struct value left, struct value right)
{
    struct types *types = types_of(evaluation);
    const size_t lanes = lane_count(evaluation, left),
                 size = lanes > 1 ? type_at(types, lane_type(evaluation, left)).size : 4;
    const uint32_t lane = number_type(types, VALUE_SIGNED, size);
    struct value result = {.type = lanes > 1 ? vector_type(types, lane, lanes) : lane};
    for (size_t i = 0; i < lanes; i++)
        if (holds(sign, order_of(number_in(evaluation, left, i), number_in(evaluation, right, i))))
            memset(result.bytes + i * size, lanes > 1 ? 0xff : 1, lanes > 1 ? size : 1);
    return result;
}

static struct value number_operation(struct evaluation *evaluation, const char *sign,
                                     struct value left, struct value right)
{
    const bool is_shift = word_in(sign, "<< >>");
    struct value result = {.type = is_shift ? promoted_type(evaluation, left)
                                            : common_type(evaluation, left, right)};
    const uint32_t lane = lane_type(evaluation, is_shift ? right : result);
    const struct debug_type judged = type_at(types_of(evaluation), lane);
    left = converted(evaluation, left, result.type);
    right = converted(evaluation, right, result.type);
    if (word_in(sign, COMPARISONS))
        return compare_numbers(evaluation, sign, left, right);
    for (size_t i = 0; i < lane_count(evaluation, result); i++) {
        const struct number one = number_in(evaluation, left, i),
                            other = number_in(evaluation, right, i);
        unsigned char *bytes = result.bytes + i * one.type.size;
        if (!is_floating(&one.type) && !is_floating(&judged)) {
            const uint64_t bits = combine_integers(evaluation, *sign, one, other);
            memcpy(bytes, &bits, one.type.size);
        } else if (word_in(sign, "+ - * /")) {
            put_real(bytes, one.type.size, combine_reals(*sign, one.real, other.real));
        } else {
            abandon(evaluation, "`%s` takes only integers.", sign);
        }
    }
    return result;
}

static uint64_t stride_of(struct evaluation *evaluation, struct value pointer)
{
    const uint64_t size = type_at(types_of(evaluation), type_of(evaluation, pointer).element).size;
    return size ? size : 1;
}

static struct value pointer_operation(struct evaluation *evaluation, const char *sign,
                                      struct value left, struct value right)
{
    if (type_of(evaluation, left).kind != DEBUG_POINTER && is_sign(sign, "+"))
        return pointer_operation(evaluation, sign, right, left);
    if (type_of(evaluation, right).kind != DEBUG_POINTER && word_in(sign, "+ -")) {
        const uint64_t bytes =
            (uint64_t)integer_of(evaluation, right) * stride_of(evaluation, left);
        left.offset = (int64_t)((uint64_t)left.offset + (*sign == '+' ? bytes : -bytes));
        return left;
    }
    if (type_of(evaluation, left).kind != DEBUG_POINTER || !word_in(sign, "- " COMPARISONS))
        abandon(evaluation, "`%s` does not take a pointer there.", sign);
    right = converted_pointer(evaluation, right, left.type);
    const bool is_one_object = left.object == right.object || evaluation->is_dry;
    const int64_t bytes = (int64_t)((uint64_t)left.offset - (uint64_t)right.offset);
    if (!is_one_object && !word_in(sign, "== !="))
        abandon(evaluation, "These pointers are into different objects.");
    if (is_sign(sign, "-"))
        return integer_value(evaluation, "long",
                             (uint64_t)(bytes / (int64_t)stride_of(evaluation, left)));
    return integer_value(evaluation, "int", holds(sign, is_one_object ? (double)bytes : NAN));
}

struct value binary_operation(struct evaluation *evaluation, const char *sign, struct value left,
                              struct value right)
{
    left = loaded(evaluation, left);
    right = loaded(evaluation, right);
    const bool has_pointer = type_of(evaluation, left).kind == DEBUG_POINTER ||
                             type_of(evaluation, right).kind == DEBUG_POINTER;
    return (has_pointer ? pointer_operation : number_operation)(evaluation, sign, left, right);
}

/* To multiply by -1 keeps the sign of a zero right, as taking it from 0 would not. */
struct value unary_operation(struct evaluation *evaluation, char sign, struct value value)
{
    value = loaded(evaluation, value);
    if (sign == '!')
        return binary_operation(evaluation, "==", value, integer_value(evaluation, "int", 0));
    value = converted(evaluation, value, promoted_type(evaluation, value));
    const struct debug_type lane = type_at(types_of(evaluation), lane_type(evaluation, value));
    if (sign == '~' && is_floating(&lane))
        abandon(evaluation, "`~` takes only integers.");
    return sign == '+' ? value
                       : number_operation(evaluation, sign == '-' ? "*" : "^", value,
                                          integer_value(evaluation, "int", UINT64_MAX));
}
