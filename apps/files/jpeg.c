#include "files/formats.h"

#include "common/messages.h"
#include "common/sizes.h"

#include <jpeglib.h>
#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

// It needs jpeglib.h before it.
#include <jerror.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, ICC_MARKER = JPEG_APP0 + 2, LONGEST_MARKER = 0xFFFF };

static void on_error(j_common_ptr jpeg)
{
    const char *path = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_FILE_WRITE)
        fail_with_errno("cannot write %s", path);
    if (!jpeg->is_decompressor)
        fail("cannot write %s: %s", path, message);
    if (jpeg->err->msg_code == JERR_NO_SOI)
        fail("%s: it is not a JPEG file", path);
    fail("%s: the JPEG file cannot be read: %s", path, message);
}

// Where data is missing or damaged, libjpeg only warns, and makes up gray pixels.
static void on_message(j_common_ptr jpeg, int level)
{
    const char *path = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    if (level >= 0)
        return;
    jpeg->err->format_message(jpeg, message);
    switch (jpeg->err->msg_code) {
    case JWRN_JPEG_EOF:
        fail("%s: the file is truncated: it ends before the picture does", path);
    case JWRN_ADOBE_XFORM:
    case JWRN_BOGUS_ICC:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
        detail("libjpeg: %s", message);
        break;
    case JWRN_EXTRANEOUS_DATA: // some cameras pad their files so
        note("%s may be damaged: %s", path, message);
        break;
    default:
        fail("%s: the JPEG file is damaged: %s", path, message);
    }
}

static struct jpeg_error_mgr *handlers(struct jpeg_error_mgr *errors)
{
    jpeg_std_error(errors);
    errors->error_exit = on_error;
    errors->emit_message = on_message;
    return errors;
}

// The value of Exif's orientation tag, or 0.
static int find_orientation(const struct jpeg_decompress_struct *jpeg)
{
    int orientation = 0;
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker && !orientation;
         marker = marker->next) {
        if (marker->marker != EXIF_MARKER)
            continue;
        ExifData *exif = exif_data_new_from_data(marker->data, marker->data_length);
        if (!exif)
            fail("out of memory");
        const ExifEntry *entry =
            exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
        const ExifByteOrder order = exif_data_get_byte_order(exif);
        if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
            orientation = exif_get_short(entry->data, order);
        else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4)
            orientation = (int)exif_get_long(entry->data, order);
        exif_data_unref(exif);
    }
    return orientation;
}

// Adobe's programs store 255 for no ink, and mark their files.
static void inks_to_rgb(struct array *picture, bool is_inverted)
{
    uint8_t *values = picture->data;
    const int flip = is_inverted ? 0 : UINT8_MAX;
    for (size_t i = 0, count = array_values(picture); i < count; i += 4)
        for (size_t c = 0; c < 3; c++)
            values[i + c] = ((values[i + c] ^ flip) * (values[i + 3] ^ flip) + 127) / UINT8_MAX;
    picture_set_channels(picture, 3);
}

struct array read_jpeg(struct input *input, struct icc *icc)
{
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {handlers(&errors), .client_data = (void *)input->path};
    jpeg_create_decompress(&jpeg);
    jpeg_stdio_src(&jpeg, input->stream);
    jpeg_save_markers(&jpeg, EXIF_MARKER, LONGEST_MARKER);
    jpeg_save_markers(&jpeg, ICC_MARKER, LONGEST_MARKER);
    jpeg_read_header(&jpeg, TRUE);
    if (jpeg.out_color_space == JCS_UNKNOWN)
        fail("%s: the picture has %d channels, and is not gray, RGB or CMYK", input->path,
             jpeg.num_components);
    struct array picture = picture_make(input->path, U8, jpeg.image_height, jpeg.image_width,
                                        (size_t)jpeg.num_components);
    const int orientation = find_orientation(&jpeg);
    JOCTET *profile;
    unsigned profile_bytes;
    if (jpeg_read_icc_profile(&jpeg, &profile, &profile_bytes))
        *icc = (struct icc){profile, profile_bytes};

    jpeg_start_decompress(&jpeg);
    while (jpeg.output_scanline < jpeg.output_height)
        jpeg_read_scanlines(&jpeg, &(JSAMPROW){picture_row(&picture, jpeg.output_scanline)}, 1);
    if (jpeg.out_color_space == JCS_CMYK) {
        note("%s is CMYK, and is turned into RGB without a colour profile", input->path);
        inks_to_rgb(&picture, jpeg.saw_Adobe_marker);
    }
    jpeg_finish_decompress(&jpeg);
    jpeg_destroy_decompress(&jpeg);
    picture_turn_upright(&picture, orientation);
    return picture;
}

void write_jpeg(struct output *output, const struct array *picture, struct icc icc, int quality)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {handlers(&errors), .client_data = output->path};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, output->stream);
    jpeg.image_width = picture->shape[COLUMNS];
    jpeg.image_height = picture->shape[ROWS];
    jpeg.input_components = (int)picture->shape[CHANNELS];
    jpeg.in_color_space = jpeg.input_components == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg.optimize_coding = TRUE;
    // At a high quality, colour at half the resolution would be the largest error.
    if (quality >= 90)
        jpeg.comp_info->h_samp_factor = jpeg.comp_info->v_samp_factor = 1;

    jpeg_start_compress(&jpeg, TRUE);
    if (icc.bytes)
        jpeg_write_icc_profile(&jpeg, icc.data, icc.bytes);
    while (jpeg.next_scanline < jpeg.image_height)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){picture_row(picture, jpeg.next_scanline)}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
}
