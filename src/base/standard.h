/* The parts of the C library that nearly every file above os/ uses. */
#pragma once
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* To MinGW's GCC, plain `printf` is Microsoft's old one, which is not the one that it links. */
#ifdef __clang__
#define PRINTF_FORMAT printf
#else
#define PRINTF_FORMAT gnu_printf
#endif

#define PRINTF_LIKE(at) __attribute__((format(PRINTF_FORMAT, at, (at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
