#include "files/npy_stack.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/picture.h"
#include "files/scratch.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES (4 * MIB)

struct npy_stack {
    struct npy npy;
    size_t pages, rows, columns;
    struct scratch *sorted; // for Fortran order: one page after another, each column by column
};

// In Fortran order the file has each pixel's values on all pages together. Gathering one page would
// read the whole file, so all are gathered in one pass.
static void sort_into_pages(struct npy_stack *stack)
{
    const size_t pages = stack->pages, pixels = stack->rows * stack->columns;
    const size_t size = type_size(stack->npy.array.type);
    const size_t most = smaller(pixels, divide_up(BLOCK_BYTES, pages * size));
    struct array block = {stack->npy.array.type, .data = allocate(most * pages, size)};
    char *run = allocate(most, size);
    stack->sorted = scratch_open();
    progress_start("sorting the array");
    for (size_t first = 0; first < pixels; first += most) {
        const size_t count = smaller(most, pixels - first);
        npy_read_values(&stack->npy, &block, count * pages);
        for (size_t page = 0; page < pages; page++) {
            for (size_t i = 0; i < count; i++)
                memcpy(run + i * size, array_at(&block, i * pages + page), size);
            scratch_write(stack->sorted, (page * pixels + first) * size, run, count * size);
        }
        progress_add((double)count / (double)pixels);
    }
    progress_end();
    free(run);
    array_free(&block);
}

struct npy_stack *npy_stack_open(const char *path, size_t *pages)
{
    struct npy npy = npy_open(path);
    const size_t *shape = npy.array.shape;
    if (npy.array.rank != 3 || shape[2] <= MOST_CHANNELS || npy.array.is_complex) {
        input_close(&npy.input);
        return NULL;
    }
    if (!shape[0])
        fail("%s: the shape is %s, so the stack is empty", path, array_shape_text(&npy.array));
    picture_require_size(path, shape[1], shape[2]);
    npy_note_surplus(&npy);
    struct npy_stack *stack = allocate(1, sizeof *stack);
    *stack = (struct npy_stack){npy, shape[0], shape[1], shape[2], NULL};
    if (npy.is_fortran)
        sort_into_pages(stack);
    *pages = stack->pages;
    return stack;
}

struct array npy_stack_read(struct npy_stack *stack, size_t page)
{
    struct npy *npy = &stack->npy;
    struct array picture =
        picture_make(npy->input.path, npy->array.type, stack->rows, stack->columns, 1);
    picture.is_whole = npy->array.is_whole;
    const size_t pixels = array_elements(&picture), bytes = pixels * type_size(picture.type);
    if (stack->sorted) {
        scratch_read(stack->sorted, page * bytes, picture.data, bytes);
        npy_put_in_c_order(&picture);
    } else {
        input_seek(&npy->input, npy->data_offset + page * pixels * npy->encoding.width);
        npy_read_values(npy, &picture, pixels);
    }
    return picture;
}

void npy_stack_close(struct npy_stack *stack)
{
    scratch_close(stack->sorted);
    input_close(&stack->npy.input);
    free(stack);
}
