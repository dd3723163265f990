/* Does what a function of include/clsan.h asks. */
#pragma once
#include <clsan.h>

clsan_annotate_function annotate;
