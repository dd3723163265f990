// Netpbm's PGM and PPM, in their binary and their plain forms.
#include "files/formats.h"

#include "common/messages.h"
#include "common/sizes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// A comment, from # to the end of its line, counts as white space.
static int next_character(struct input *input)
{
    int c = getc(input->stream);
    if (c == '#')
        while (c != '\n' && c != '\r' && c != EOF)
            c = getc(input->stream);
    return c;
}

// Reads a number and the one character after it, which goes to `after`.
static size_t read_number(struct input *input, const char *what, int *after)
{
    int c;
    while (isspace(c = next_character(input)))
        ;
    if (c == EOF)
        fail("%s: the file is truncated: it ends where %s should be", input->path, what);
    size_t number = 0;
    for (; isdigit(c); c = next_character(input))
        if ((number = 10 * number + (size_t)(c - '0')) > UINT32_MAX)
            fail("%s: %s is too large", input->path, what);
    if (c != EOF && !isspace(c))
        fail("%s: %s is not a whole number", input->path, what);
    *after = c;
    return number;
}

static void swap_bytes(uint16_t *to, const uint16_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = __builtin_bswap16(from[i]);
}

static void read_binary(struct input *input, struct array *picture, int after_header)
{
    const size_t count = array_values(picture), bytes = count * type_size(picture->type);
    // One character ends the header, but some Windows programs write two. The file's size tells.
    const size_t start = (size_t)ftello(input->stream);
    if (after_header == '\r' && input->size > start + bytes && getc(input->stream) != '\n')
        input_seek(input, start);
    input_read(input, picture->data, bytes);
    if (picture->type == U16)
        swap_bytes(picture->data, picture->data, count);
}

struct array read_pnm(struct input *input)
{
    char magic[4] = {0};
    input_read(input, magic, smaller(3, input->size));
    // A text editor may put a byte order mark before a plain file.
    input_seek(input, strcmp(magic, "\xEF\xBB\xBF") ? 0 : 3);
    input_read(input, magic, 2);
    if (magic[0] != 'P' || !magic[1] || !strchr("2356", magic[1]))
        fail("%s: it is not a PGM or PPM file, which starts with P2, P3, P5 or P6", input->path);
    const bool is_plain = magic[1] < '5';
    const size_t channels = magic[1] == '3' || magic[1] == '6' ? 3 : 1;

    int after;
    const size_t columns = read_number(input, "the width", &after);
    const size_t rows = read_number(input, "the height", &after);
    const size_t white = read_number(input, "the largest value", &after);
    if (white < 1 || white > UINT16_MAX)
        fail("%s: the largest value is %zu, and must be 1 to 65535", input->path, white);
    const enum type type = white > UINT8_MAX ? U16 : U8;
    picture_require_size(input->path, rows, columns);
    if (!is_plain)
        input_require(input, (double)(rows * columns * channels * type_size(type)));

    struct array picture = picture_make(input->path, type, rows, columns, channels);
    if (!is_plain)
        read_binary(input, &picture, after);
    const double scale = type_white(type) / (double)white;
    for (size_t i = 0, count = is_plain || scale != 1 ? array_values(&picture) : 0; i < count;
         i++) {
        const double value =
            is_plain ? (double)read_number(input, "a pixel", &after) : array_get(&picture, i);
        if (value > (double)white)
            fail("%s: a pixel is %.0f, and the header allows %zu", input->path, value, white);
        array_set(&picture, i, value * scale);
    }
    return picture;
}

void write_pnm(struct output *output, const struct array *picture)
{
    char *header =
        formatted("P%d\n%zu %zu\n%.0f\n", picture->shape[CHANNELS] == 3 ? 6 : 5,
                  picture->shape[COLUMNS], picture->shape[ROWS], type_white(picture->type));
    output_write(output, header, strlen(header));
    free(header);
    const size_t count = array_values(picture);
    if (picture->type == U8) {
        output_write(output, picture->data, count);
        return;
    }
    uint16_t *swapped = allocate(count, sizeof *swapped);
    swap_bytes(swapped, picture->data, count);
    output_write(output, swapped, count * sizeof *swapped);
    free(swapped);
}
