/* The buffer in which a tracing twin records what chosen work-items do. This file is both C and
 * OpenCL C. */
#pragma once
#include "device/integers.h"

#define CLSAN_MOST_TRACED 8
