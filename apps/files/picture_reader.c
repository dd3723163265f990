#include "files/picture_reader.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/folder.h"
#include "files/formats.h"
#include "files/npy_stack.h"
#include "files/tiff_file.h"

#include <stdlib.h>

// At most one of the three kinds of stack is set.
struct file {
    struct picture_reader reader;
    struct tiff_reader *tiff;
    struct npy_stack *array;
    char **names;
};

static struct array read_array(const char *path)
{
    struct array picture = npy_read(path);
    const size_t channels = picture.rank == 3 ? picture.shape[CHANNELS] : picture.rank == 2;
    if (picture.is_complex)
        fail("%s: a picture cannot hold complex numbers", path);
    if (channels < 1 || channels > MOST_CHANNELS)
        fail("%s: the shape is %s; a picture has rows, columns and perhaps 1 to 4 channels", path,
             array_shape_text(&picture));
    picture_require_size(path, picture.shape[ROWS], picture.shape[COLUMNS]);
    picture.rank = 3;
    picture.shape[CHANNELS] = channels;
    return picture;
}

static struct array read_only_page(const char *path, struct icc *icc)
{
    const enum picture_format format = picture_format_of(path);
    if (format == NPY)
        return read_array(path);
    struct input input = input_open(path);
    if (!format)
        fail("%s: pictures are read from .png, .jpg, .tif, .pgm, .ppm, .bmp and .npy files only",
             path);
    const struct array picture = format == PNG    ? read_png(&input, icc)
                                 : format == JPEG ? read_jpeg(&input, icc)
                                 : format == BMP  ? read_bmp(&input)
                                                  : read_pnm(&input);
    input_close(&input);
    return picture;
}

static struct array read_from_folder(const char *path)
{
    struct picture_reader *reader = picture_reader_open(path, AS_SLICES);
    if (reader->pages > 1)
        fail("%s has %zu pages, and each file of a folder must have one", path, reader->pages);
    const struct array picture = picture_reader_read(reader, 0);
    picture_reader_close(reader);
    return picture;
}

struct picture_reader *picture_reader_open(const char *path, enum purpose purpose)
{
    struct file *file = allocate(1, sizeof *file);
    struct picture_reader *reader = &file->reader;
    *reader = (struct picture_reader){path, .pages = 1};
    if (purpose == AS_SLICES && is_folder(path))
        file->names = folder_list_pictures(path, &reader->pages);
    else if (picture_format_of(path) == TIFF_FILE)
        file->tiff = tiff_open(path, purpose == AS_SLICES, &reader->pages);
    else if (purpose == AS_SLICES && picture_format_of(path) == NPY)
        file->array = npy_stack_open(path, &reader->pages);
    reader->is_stack = reader->pages > 1 || file->array;
    return reader;
}

struct array picture_reader_read(struct picture_reader *reader, size_t page)
{
    const struct file *file = (const struct file *)reader;
    free(reader->icc.data);
    reader->icc = (struct icc){0};
    return file->tiff    ? tiff_read(file->tiff, page, &reader->icc)
           : file->array ? npy_stack_read(file->array, page)
           : file->names ? read_from_folder(file->names[page])
                         : read_only_page(reader->path, &reader->icc);
}

void picture_reader_close(struct picture_reader *reader)
{
    struct file *file = (struct file *)reader;
    if (file->tiff)
        tiff_close(file->tiff);
    if (file->array)
        npy_stack_close(file->array);
    for (size_t i = 0; file->names && i < reader->pages; i++)
        free(file->names[i]);
    free(file->names);
    free(reader->icc.data);
    free(file);
}

struct array picture_read(const char *path)
{
    struct picture_reader *reader = picture_reader_open(path, AS_PICTURES);
    const struct array picture = picture_reader_read(reader, 0);
    picture_reader_close(reader);
    return picture;
}

bool picture_reader_is_scaled(const struct picture_reader *reader, const struct array *picture)
{
    const struct file *file = (const struct file *)reader;
    return picture->type < F32 &&
           picture_format_of(file->names ? file->names[0] : reader->path) != NPY;
}
