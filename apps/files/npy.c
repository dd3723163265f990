#include "files/npy.h"

#include "common/messages.h"
#include "common/sizes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char magic[6] = "\x93NUMPY";

static _Noreturn void fail_header(const struct npy *npy, const char *part)
{
    fail("%s: the .npy header is damaged: it has no valid %s", npy->input.path, part);
}

// The header is a Python dictionary. This finds the text of a key's value.
static const char *value_of(const struct npy *npy, const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found || !(found = strchr(found, ':')))
        fail_header(npy, key);
    return found + 1 + strspn(found + 1, " ");
}

static void parse_type(struct npy *npy, const char *text)
{
    if (*text != '\'' && *text != '"')
        fail("%s: the array holds records, not plain numbers", npy->input.path);
    const char order = *++text;
    text += order && strchr("<>|=", order);
    npy->array.is_complex = *text == 'c';
    const char kind = (char)(npy->array.is_complex ? 'f' : *text);
    const size_t width = *text ? strtoull(text + 1, NULL, 10) >> npy->array.is_complex : 0;
    const size_t widest = kind == 'f' ? sizeof(long double) : 8;
    if (!kind || !strchr("buif", kind) || width < 1u + (kind == 'f') || width > widest ||
        width != power_below(width))
        fail("%s: the array does not hold numbers: its type is `%.*s`", npy->input.path,
             (int)smaller(strcspn(text, "'\""), 16), text);
    npy->encoding = (struct encoding){kind, width, order == '>'};
    npy->array.is_whole = kind != 'f';
    npy->array.type = encoding_type(npy->encoding);
}

static void parse_shape(struct npy *npy, const char *text)
{
    struct array *array = &npy->array;
    if (*text++ != '(')
        fail_header(npy, "shape");
    double values = array->is_complex ? 2 : 1, span = 1;
    // Python 2 wrote an L after a number.
    for (char *end; *(text += strspn(text, " ,L")) != ')'; text = end) {
        if (!isdigit((unsigned char)*text))
            fail_header(npy, "shape");
        if (array->rank == MOST_AXES)
            fail("%s: the array has more than %d axes", npy->input.path, MOST_AXES);
        const size_t length = array->shape[array->rank++] = strtoull(text, &end, 10);
        values *= (double)length;
        span *= (double)larger(length, 1);
    }
    input_require(&npy->input, values * (double)npy->encoding.width);
    if (span > 1e15)
        fail_header(npy, "shape");
}

struct npy npy_open(const char *path)
{
    struct npy npy = {.input = input_open(path)};
    unsigned char start[8] = {0};
    input_read(&npy.input, start, smaller(sizeof start, npy.input.size));
    if (memcmp(start, magic, sizeof magic) != 0)
        fail("%s: it is not a .npy file%s", path,
             memcmp(start, "PK", 2) ? "" : ", but an archive such as numpy.savez writes");
    if (start[6] > 3)
        fail("%s: version %d of the .npy format is not known", path, start[6]);
    uint32_t length = 0;
    const size_t length_bytes = start[6] < 2 ? 2 : 4;
    input_read(&npy.input, &length, length_bytes);
    if (length > MIB)
        fail_header(&npy, "length");
    char *header = allocate(length + 1, 1);
    input_read(&npy.input, header, length);
    npy.data_offset = sizeof start + length_bytes + length;

    parse_type(&npy, value_of(&npy, header, "descr"));
    parse_shape(&npy, value_of(&npy, header, "shape"));
    npy.is_fortran = *value_of(&npy, header, "fortran_order") == 'T' && npy.array.rank > 1;
    free(header);
    return npy;
}

void npy_note_surplus(const struct npy *npy)
{
    const size_t end = npy->data_offset + array_values(&npy->array) * npy->encoding.width;
    if (npy->input.size > end)
        note(
            "%s: %zu bytes after the array are left out; the file holds more arrays, or its header "
            "was never finished",
            npy->input.path, npy->input.size - end);
}

void npy_read_values(struct npy *npy, struct array *into, size_t count)
{
    const size_t width = npy->encoding.width;
    if (encoding_is(npy->encoding, into->type)) {
        input_read(&npy->input, into->data, count * width);
        return;
    }
    unsigned char block[1 << 16];
    for (size_t done = 0, now; done < count; done += now) {
        now = smaller(count - done, sizeof block / width);
        input_read(&npy->input, block, now * width);
        for (size_t i = 0; i < now; i++)
            array_set(into, done + i, encoding_decode(npy->encoding, block + i * width));
    }
}

void npy_put_in_c_order(struct array *array)
{
    struct array made = array_like(array, array->type, array->is_complex);
    const size_t size = type_size(array->type) << array->is_complex;
    size_t index[MOST_AXES] = {0}, stride[MOST_AXES] = {0}, from = 0;
    for (int axis = 0; axis < array->rank; axis++)
        stride[axis] = axis ? stride[axis - 1] * array->shape[axis - 1] : size;
    for (size_t to = 0, count = array_elements(array); to < count; to++) {
        memcpy((char *)made.data + to * size, (char *)array->data + from, size);
        for (int axis = array->rank; axis-- > 0;) {
            from += stride[axis];
            if (++index[axis] < array->shape[axis])
                break;
            from -= index[axis] * stride[axis];
            index[axis] = 0;
        }
    }
    array_free(array);
    *array = made;
}

struct array npy_read(const char *path)
{
    struct npy npy = npy_open(path);
    npy_note_surplus(&npy);
    struct array array = npy.array;
    array_allocate(&array);
    npy_read_values(&npy, &array, array_values(&array));
    input_close(&npy.input);
    if (npy.is_fortran)
        npy_put_in_c_order(&array);
    return array;
}

struct output *npy_create(const char *path)
{
    if (!has_extension(path, "npy"))
        misuse("%s: this result is an array, so the name must end in .npy", path);
    return output_open(path);
}

void npy_write_header(struct output *output, const struct array *array)
{
    enum { START = 10, FIXED_TEXT = 64, AXIS_TEXT = 22, ALIGNMENT = 64 };
    char *shape = array_shape_text(array);
    char *text = formatted("{'descr': '<%c%zu', 'fortran_order': False, 'shape': %s, }",
                           array->is_complex ? 'c' : 'f',
                           type_size(array->type) << array->is_complex, shape);
    const uint16_t length =
        round_up(START + FIXED_TEXT + AXIS_TEXT * (size_t)array->rank, ALIGNMENT) - START;
    char *padded = formatted("%-*s\n", length - 1, text);
    output_write(output, magic, sizeof magic);
    output_write(output, (char[]){1, 0}, 2);
    output_write(output, &length, sizeof length);
    output_write(output, padded, length);
    free(padded);
    free(text);
    free(shape);
}

void npy_write(struct output *output, const struct array *array)
{
    npy_write_header(output, array);
    output_write(output, array->data, array_values(array) * type_size(array->type));
}
