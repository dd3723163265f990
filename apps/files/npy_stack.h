// A .npy array of pages, rows and columns, read a page at a time.
#pragma once

#include "files/npy.h"

struct npy_stack;

// NULL if the array is no stack: it lacks three axes, or its last could be a picture's channels.
struct npy_stack *npy_stack_open(const char *path, size_t *pages);
struct array npy_stack_read(struct npy_stack *stack, size_t page);
void npy_stack_close(struct npy_stack *stack);
