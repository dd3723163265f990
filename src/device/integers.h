/* Integers that have the same widths in C and in OpenCL C. */
#pragma once

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
typedef unsigned char clsan_u8;
typedef unsigned int clsan_u32;
typedef unsigned long clsan_u64;
#else
#include <stdint.h>
typedef uint8_t clsan_u8;
typedef uint32_t clsan_u32;
typedef uint64_t clsan_u64;
#endif
