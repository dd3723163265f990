/* Stacks the layer on the program's OpenCL loaders, whatever their files are called. Each address
 * of a loader's function that the program gets is swapped for one that leads through the layer. */
#pragma once
#include <stdbool.h>
#include <windows.h>

/* For the modules that were there before clsan. If one is a driver, the program may have objects
 * that the layer would not know, and so nothing is swapped. */
void notice_first_modules(const HMODULE *modules, size_t count);

/* Whether that is so. */
bool is_too_late(void);

/* The first gives whether the module is a loader. Both run under the system's loader's lock. */
bool notice_module(HMODULE module);
void forget_module(HMODULE module);

/* What to give the program in place of a function, which is mostly that function. */
void *through_layer(void *function);

/* For what GetProcAddress has found. A loader that is linked into the program shows itself so. */
void notice_lookup(const char *name, void *found, void *caller);
