#include "tomography/slices.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/range.h"
#include "files/scratch.h"

#include <stdlib.h>

struct file {
    struct slices slices;
    struct picture_reader *reader;
    struct array first; // the first page, which all must be like; it has data until it is asked for
    struct scratch *projections; // one after another, as gray of the first's type
};

static struct array read_page(struct file *file, size_t page)
{
    const struct array *first = &file->first;
    if (!page && first->data) {
        const struct array taken = *first;
        file->first.data = NULL;
        return taken;
    }
    const struct array picture = picture_reader_read(file->reader, page);
    if (picture.shape[ROWS] != first->shape[ROWS] ||
        picture.shape[COLUMNS] != first->shape[COLUMNS])
        fail("%s: page %zu is %zux%zu, and the first is %zux%zu; a stack's pages must be alike",
             file->slices.path, page + 1, picture.shape[COLUMNS], picture.shape[ROWS],
             first->shape[COLUMNS], first->shape[ROWS]);
    if (picture.type != first->type)
        fail("%s: page %zu has other bits than the first; a stack's pages must be alike",
             file->slices.path, page + 1);
    return picture;
}

// A sinogram needs a row of every page, and a compressed page can only be decoded whole. So each is
// decoded once, into a file from which single rows can be read.
static void unpack_projections(struct file *file)
{
    file->projections = scratch_open();
    progress_start("reading the projections");
    for (size_t page = 0; page < file->reader->pages; page++) {
        struct array picture = read_page(file, page);
        picture_set_channels(&picture, 1);
        const size_t bytes = array_values(&picture) * type_size(picture.type);
        scratch_write(file->projections, page * bytes, picture.data, bytes);
        array_free(&picture);
        progress_add(1 / (double)file->reader->pages);
    }
    progress_end();
}

static struct array gather_sinogram(const struct file *file, size_t index)
{
    const struct slices *slices = &file->slices;
    struct array sinogram =
        picture_make(slices->path, file->first.type, slices->rows, slices->columns, 1);
    const size_t bytes = slices->columns * type_size(sinogram.type);
    for (size_t angle = 0; angle < slices->rows; angle++)
        scratch_read(file->projections, (angle * slices->count + index) * bytes,
                     picture_row(&sinogram, angle), bytes);
    return sinogram;
}

struct slices *slices_open(const char *path, enum page_kind kind)
{
    struct file *file = allocate(1, sizeof *file);
    file->reader = picture_reader_open(path, AS_SLICES);
    file->first = picture_reader_read(file->reader, 0);
    const size_t pages = file->reader->pages, high = file->first.shape[ROWS];
    const size_t rows = kind == PROJECTIONS ? pages : high, columns = file->first.shape[COLUMNS];
    if (kind == PROJECTIONS && pages == 1)
        fail("%s has one page, and --projections needs one for each angle", path);
    if (columns > LARGEST_SIDE || rows > (kind == PICTURES ? LARGEST_SIDE : MOST_PROJECTIONS))
        fail("%s: %zux%zu is too large; the limits are a side of %d and %d angles", path, columns,
             rows, LARGEST_SIDE, MOST_PROJECTIONS);
    file->slices = (struct slices){path, kind,    kind == PROJECTIONS ? high : pages,
                                   rows, columns, file->reader->is_stack};
    return &file->slices;
}

struct array slices_read(struct slices *slices, size_t index, double white)
{
    struct file *file = (struct file *)slices;
    if (slices->kind == PROJECTIONS && !file->projections)
        unpack_projections(file);
    struct array slice = file->projections ? gather_sinogram(file, index) : read_page(file, index);
    const bool is_scaled = white != AS_STORED && picture_reader_is_scaled(file->reader, &slice);
    array_convert_checked(&slice, F32, is_scaled ? white / type_white(slice.type) : 1,
                          slices->path);
    picture_set_channels(&slice, 1);
    return slice;
}

void slices_close(struct slices *slices)
{
    struct file *file = (struct file *)slices;
    scratch_close(file->projections);
    picture_reader_close(file->reader);
    array_free(&file->first);
    free(file);
}
