#include "os/common/locks.h"

/* Only the holder can see its own key there, so no order between threads is needed. */
static bool enter_again(struct os_lock *lock)
{
    if (!lock->is_recursive ||
        atomic_load_explicit(&lock->holder, memory_order_relaxed) != os_thread_key())
        return false;
    lock->depth++;
    return true;
}

static void set_holder(struct os_lock *lock, uintptr_t holder)
{
    atomic_store_explicit(&lock->holder, holder, memory_order_relaxed);
}

struct os_lock *os_lock(struct os_lock *lock)
{
    if (enter_again(lock))
        return lock;
    os_native_lock(lock);
    if (lock->is_recursive)
        set_holder(lock, os_thread_key());
    return lock;
}

void os_unlock(struct os_lock *lock)
{
    if (lock->depth) {
        lock->depth--;
        return;
    }
    if (lock->is_recursive)
        set_holder(lock, 0);
    os_native_unlock(lock);
}

bool os_try_lock(struct os_lock *lock, unsigned milliseconds)
{
    if (enter_again(lock))
        return true;
    const bool is_taken = os_native_try_lock(lock, milliseconds);
    if (is_taken && lock->is_recursive)
        set_holder(lock, os_thread_key());
    return is_taken;
}
