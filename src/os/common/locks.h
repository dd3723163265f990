/* The system's own lock in a struct os_lock, which its holder cannot take again. */
#pragma once
#include "os/thread.h"

void os_native_lock(struct os_lock *lock);
void os_native_unlock(struct os_lock *lock);
bool os_native_try_lock(struct os_lock *lock, unsigned milliseconds);
