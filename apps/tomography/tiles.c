#include "tomography/tiles.h"

#include "common/buffers.h"
#include "common/device.h"
#include "common/errors.h"
#include "common/messages.h"
#include "common/sizes.h"

#include <math.h>

size_t tile_rows(size_t columns, size_t rows, size_t least, bool image)
{
    size_t most = device_share(5) / (columns * sizeof(float));
    if (image) {
        if (!DEVICE_INFO(device.id, CL_DEVICE_IMAGE_SUPPORT, cl_bool))
            fail("%s has no images; leave out --images", device.name);
        const size_t widest = DEVICE_INFO(device.id, CL_DEVICE_IMAGE2D_MAX_WIDTH, size_t);
        if (columns > widest)
            fail("images on %s are at most %zu wide, and this needs %zu; leave out --images",
                 device.name, widest, columns);
        most = smaller(most, DEVICE_INFO(device.id, CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_t));
    }
    if (most < least)
        fail("%s has too little memory for rows of %zu pixels", device.name, columns);
    return smaller(rows, most);
}

cl_mem image_make(size_t columns, size_t rows)
{
    const cl_image_format format = {CL_R, CL_FLOAT};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = columns,
                                 .image_height = rows};
    cl_int status;
    cl_mem image = clCreateImage(device.context, CL_MEM_READ_ONLY, &format, &shape, NULL, &status);
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
        fail("%s has no images of single floats; leave out --images", device.name);
    check(status, "make an image");
    return image;
}

void directions_write(cl_mem buffer, size_t first, size_t count, double step)
{
    cl_float2 directions[MOST_ANGLES];
    for (size_t i = 0; i < count; i++) {
        const double angle = M_PI * (double)(first + i) * step;
        directions[i] = (cl_float2){{(float)cos(angle), (float)sin(angle)}};
    }
    buffer_write(buffer, directions, count * sizeof *directions);
}
