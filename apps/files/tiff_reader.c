#include "files/tiff_file.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/input.h"
#include "files/tiff_page.h"

#include <stdlib.h>
#include <string.h>

struct page {
    uint64_t directory; // its offset in the file
    struct tiff_request request;
};

struct tiff_reader {
    TIFF *tiff;
    const char *path;
    struct page *pages;
    size_t count;
};

static int on_error(TIFF *tiff, void *path, const char *module, const char *format, va_list list)
{
    (void)tiff;
    char message[256];
    vsnprintf(message, sizeof message, format, list);
    // libtiff skips a tag with a value that it does not allow, such as an orientation of 0.
    if (module && !strcmp(module, "_TIFFVSetField")) {
        detail("libtiff: %s", message);
        return true;
    }
    fail("%s: the TIFF file is truncated or damaged: %s", (const char *)path, message);
}

// Most warnings are about tags that are not used here, but two decoders only warn of bad data.
static int on_warning(TIFF *tiff, void *path, const char *module, const char *format, va_list list)
{
    char message[256];
    if (module && !strcmp(module, "JPEGLib"))
        return on_error(tiff, path, module, format, list);
    vsnprintf(message, sizeof message, format, list);
    if (module && !strncmp(module, "Fax", strlen("Fax")))
        note("%s may be damaged: %s", (const char *)path, message);
    else
        detail("libtiff: %s", message);
    return true;
}

static TIFF *open_file(const char *path)
{
    struct input input = input_open(path);
    char order[3] = {0};
    input_read(&input, order, smaller(2, input.size));
    input_close(&input);
    if (strcmp(order, "II") != 0 && strcmp(order, "MM") != 0)
        fail("%s: it is not a TIFF file", path);
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, (void *)path);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, (void *)path);
    // Without the m, libtiff maps the file, and all that was read stays in memory.
    TIFF *tiff = TIFFOpenExt(path, "rm", options);
    TIFFOpenOptionsFree(options);
    if (!tiff)
        fail("%s: the TIFF file is damaged: it has no page", path);
    return tiff;
}

// What ImageJ and tifffile say of the whole file, in the first page's description.
struct description {
    bool is_imagej;
    size_t pages, channels; // 0 if it does not say
};

static size_t number_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

static struct description read_description(TIFF *tiff)
{
    const char *text = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    if (!strncmp(text, "ImageJ=", strlen("ImageJ=")))
        return (struct description){true, number_after(text, "\nimages="),
                                    number_after(text, "\nchannels=")};
    const bool is_unlisted = strstr(text, "\"truncated\": true");
    return (struct description){.pages = is_unlisted ? number_after(text, "\"shape\": [") : 0};
}

static void add_page(struct tiff_reader *reader, struct page page)
{
    if (!reader->count || reader->count == power_below(reader->count)) {
        struct page *more = realloc(reader->pages, (2 * reader->count + 1) * sizeof page);
        if (!more)
            fail("out of memory");
        reader->pages = more;
    }
    reader->pages[reader->count++] = page;
}

static void list_pages(struct tiff_reader *reader, bool as_slices, bool ignores_palette)
{
    TIFF *tiff = reader->tiff;
    do {
        uint32_t role = 0;
        TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &role);
        if (role & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))
            continue;
        // tifffile stores a stack of three or four slices as the planes of one RGB page.
        const bool by_plane = as_slices &&
                              tiff_short(tiff, TIFFTAG_PHOTOMETRIC, 0) <= PHOTOMETRIC_RGB &&
                              tiff_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
        const size_t planes = by_plane ? tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) : 1;
        if (planes > 1 && !reader->count)
            note("%s: the %zu planes of a page are taken as pages, not as colours", reader->path,
                 planes);
        for (size_t plane = 0; plane < planes; plane++)
            add_page(reader, (struct page){TIFFCurrentDirOffset(tiff),
                                           {reader->path, ignores_palette, by_plane, plane, 0}});
    } while (!TIFFLastDirectory(tiff) && TIFFReadDirectory(tiff));
    if (!TIFFLastDirectory(tiff))
        fail("%s: the TIFF file is damaged after page %zu", reader->path, reader->count);
    if (!reader->count)
        fail("%s: its pages are only previews, as in a camera's raw file; develop it first",
             reader->path);
}

static void go_to(struct tiff_reader *reader, const struct page *page)
{
    if (TIFFCurrentDirOffset(reader->tiff) != page->directory &&
        !TIFFSetSubDirectory(reader->tiff, page->directory))
        fail("%s: the TIFF file is damaged", reader->path);
}

// A stack that is too large for TIFF's offsets has a directory only for its first page.
static void add_unlisted_pages(struct tiff_reader *reader, size_t announced)
{
    TIFF *tiff = reader->tiff;
    struct page page = reader->pages[0];
    go_to(reader, &page);
    const unsigned photometric = tiff_short(tiff, TIFFTAG_PHOTOMETRIC, 0);
    const bool is_plain = tiff_short(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_NONE &&
                          tiff_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_CONTIG &&
                          !TIFFIsTiled(tiff) &&
                          (photometric <= PHOTOMETRIC_RGB || page.request.ignores_palette);
    uint32_t rows = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &rows);
    const double page_bytes = (double)rows * (double)TIFFScanlineSize64(tiff);
    const double room =
        (double)TIFFGetSizeProc(tiff)(TIFFClientdata(tiff)) - (double)TIFFGetStrileOffset(tiff, 0);
    if (reader->count > 1 || !is_plain || (double)announced * page_bytes > room) {
        // Programs that save part of a stack often keep its description.
        note("%s: its description announces %zu pages, and only %zu can be read", reader->path,
             announced, reader->count);
        return;
    }
    while (++page.request.pages_after < announced)
        add_page(reader, page);
}

struct tiff_reader *tiff_open(const char *path, bool as_slices, size_t *pages)
{
    struct tiff_reader *reader = allocate(1, sizeof *reader);
    *reader = (struct tiff_reader){open_file(path), .path = path};
    const struct description description = read_description(reader->tiff);
    const unsigned photometric = tiff_short(reader->tiff, TIFFTAG_PHOTOMETRIC, 1);
    const bool is_unsigned = tiff_short(reader->tiff, TIFFTAG_SAMPLEFORMAT, 0) == SAMPLEFORMAT_UINT;
    if (photometric == PHOTOMETRIC_MINISWHITE && (as_slices || !is_unsigned))
        note("%s says that 0 is white; its values are %s", path,
             is_unsigned ? "inverted, so that 0 is black" : "kept as they are");
    if (photometric == PHOTOMETRIC_SEPARATED)
        note("%s is CMYK, and is turned into RGB without a colour profile", path);
    if (description.channels > 1)
        note("%s has %zu channels, and each is taken as a page", path, description.channels);

    list_pages(reader, as_slices, as_slices && description.is_imagej);
    if (description.pages > reader->count)
        add_unlisted_pages(reader, description.pages);
    *pages = reader->count;
    return reader;
}

struct array tiff_read(struct tiff_reader *reader, size_t page, struct icc *icc)
{
    go_to(reader, &reader->pages[page]);
    uint32_t bytes;
    const void *profile;
    if (TIFFGetField(reader->tiff, TIFFTAG_ICCPROFILE, &bytes, &profile))
        *icc = icc_copy(profile, bytes);
    return tiff_decode(reader->tiff, reader->pages[page].request);
}

void tiff_close(struct tiff_reader *reader)
{
    TIFFClose(reader->tiff);
    free(reader->pages);
    free(reader);
}
