/* A kernel may reach only the SVM allocations that are its arguments, or that are declared to it
 * with clSetKernelExecInfo. */
#pragma once
#include "device/records.h"
#include "layer/objects/kernel.h"

/* The flags of a range that is neither. No allocation's own flags forbid both kinds of access. */
enum { RANGE_UNDECLARED = CLSAN_READ | CLSAN_WRITE };

/* Gives those flags to the others among the ranges of svm_list. The caller has the kernel's lock.
 */
void mark_undeclared(const struct kernel *kernel, struct text *ranges);
