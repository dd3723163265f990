/* How a loader that ignores layers is made to take clsan's.
 *
 * The dynamic linker asks the audit library about each library that it is about to load. For an
 * OpenCL loader without layers, that gives it the shim instead. The shim exports the same
 * functions, loads the original and the layer, and stacks one on the other. The shim is known by
 * the original's path, so it asks for both by the first two names here, and the audit library fills
 * in the paths. */
#pragma once

#define ORIGINAL_LOADER "clsan-original-loader"
#define OWN_LAYER "clsan-own-layer"
#define SHIM_FILE "libclsan-loader.so"
#define LAYER_FILE "libclsan-layer.so"
