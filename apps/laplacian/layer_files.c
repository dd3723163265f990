#include "laplacian/layer_files.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "common/timing.h"
#include "files/input.h"
#include "files/picture_reader.h"
#include "files/range.h"

#include <stdlib.h>
#include <string.h>

char *layer_path(const char *path, size_t layer)
{
    const char *dot = strrchr(path, '.');
    const int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    return formatted("%.*s-%zu%s", stem, path, layer, path + stem);
}

static void move_channel(struct layer *layer, struct array *picture, size_t channel, bool to_device)
{
    const size_t channels = picture->shape[CHANNELS];
    struct array plane = *picture;
    plane.shape[CHANNELS] = 1;
    const size_t apart = channels > 1 ? array_elements(&plane) : 0;
    if (apart)
        array_allocate(&plane);
    if (to_device) {
        for (size_t i = 0; i < apart; i++)
            array_set(&plane, i, array_get(picture, i * channels + channel));
        layer_write(layer, plane.data);
    } else {
        layer_read(layer, plane.data);
        for (size_t i = 0; i < apart; i++)
            array_set(picture, i * channels + channel, array_get(&plane, i));
    }
    if (apart)
        array_free(&plane);
}

size_t layers_build(struct machine *machine, struct array *layers, bool laplacian)
{
    struct array picture = layers[0];
    const size_t channels = picture.shape[CHANNELS];
    struct pyramid pyramid = pyramid_make(machine, picture.shape[COLUMNS], picture.shape[ROWS]);
    for (size_t i = 0; i < pyramid.count; i++)
        layers[i] = picture_make("a layer", picture.type, pyramid.layers[i].height,
                                 pyramid.layers[i].width, channels);
    machine->share_of_pixel = 0.75 / (double)array_values(&picture);
    while (another_round())
        for (size_t channel = 0; channel < channels; channel++) {
            move_channel(pyramid.layers, &picture, channel, true);
            pyramid_gaussian(machine, &pyramid);
            if (laplacian)
                pyramid_to_laplacian(machine, &pyramid);
            for (size_t i = 0; i < pyramid.count; i++)
                move_channel(&pyramid.layers[i], &layers[i], channel, false);
        }
    pyramid_release(&pyramid);
    array_free(&picture);
    return pyramid.count;
}

size_t layers_read(const char *path, struct array *layers)
{
    if (!has_extension(path, "npy"))
        misuse("%s: only .npy files keep a Laplacian pyramid well enough to collapse it", path);
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        char *name = layer_path(path, i);
        layers[i] = picture_read(name);
        array_require_finite(&layers[i], name);
        const size_t *full = layers[0].shape, *shape = layers[i].shape;
        const size_t wanted[] = {layer_side(full[ROWS], i), layer_side(full[COLUMNS], i),
                                 full[CHANNELS]};
        if (memcmp(shape, wanted, sizeof wanted) != 0)
            fail("%s: the shape is %s, and layer %zu must be (%zu, %zu, %zu)", name,
                 array_shape_text(&layers[i]), i, wanted[0], wanted[1], wanted[2]);
        count = layer_count(full[COLUMNS], full[ROWS]);
        free(name);
    }
    return count;
}

void layers_collapse(struct machine *machine, struct array *layers)
{
    struct array picture = array_like(layers, layers->type, false);
    struct pyramid pyramid = pyramid_make(machine, picture.shape[COLUMNS], picture.shape[ROWS]);
    while (another_round())
        for (size_t channel = 0; channel < picture.shape[CHANNELS]; channel++) {
            for (size_t i = 0; i < pyramid.count; i++)
                move_channel(&pyramid.layers[i], &layers[i], channel, true);
            pyramid_collapse(machine, &pyramid);
            move_channel(pyramid.layers, &picture, channel, false);
        }
    pyramid_release(&pyramid);
    array_free(layers);
    layers[0] = picture;
}
