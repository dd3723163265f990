/* The processor's watchpoints, which see one thread read or write a byte. They send no signal and
 * change nothing. A thread can have only a few, and a system may allow none. */
#pragma once
#include <stdbool.h>

struct os_watchpoint;

/* For this thread, outside system calls; or NULL. The child of a fork must forget it. */
struct os_watchpoint *os_watch(const void *byte);
void os_unwatch(struct os_watchpoint *watchpoint);

/* Takes the oldest access that has not been taken, and gives the address just past its instruction;
 * or NULL. It costs no system call. */
void *os_next_access(struct os_watchpoint *watchpoint);

/* Whether the code may read bytes that it was not asked for, as the C library's functions for
 * strings do, by up to OS_LONGEST_OVERREAD on either side. Its memcpy does not. */
enum { OS_LONGEST_OVERREAD = 256 };
bool os_may_overread(void *code);
