/* Threads and locks, for code that is a guest in the user's process. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is a free lock, and none needs destroying. To free a lock in the child of a fork,
 * assign it its initial value. */
struct os_lock {
    uint64_t native[6];
    bool is_recursive; /* its holder may take it again */
    unsigned depth;
    atomic_uintptr_t holder;
};

#define OS_RECURSIVE_LOCK {.is_recursive = true}

/* Gives the lock, once this thread has it. */
struct os_lock *os_lock(struct os_lock *lock);
void os_unlock(struct os_lock *lock);

/* As a statement: holds the lock until the end of the scope, on every way out of it. */
#define OS_HOLD(lock) \
    __attribute__((cleanup(os_unlock_held), unused)) struct os_lock *const held = os_lock(lock)

static inline void os_unlock_held(struct os_lock *const *held)
{
    os_unlock(*held);
}

/* False if another thread holds it for all that time, which may be 0. */
bool os_try_lock(struct os_lock *lock, unsigned milliseconds);

/* All zeros to begin. */
struct os_once {
    uint64_t native;
};

/* Runs `function` at the first call. Other threads wait until it has returned. */
void os_once(struct os_once *once, void (*function)(void));

/* Tells the live threads apart, and is never 0. It costs no system call. */
uintptr_t os_thread_key(void);

/* The number that the system's tools show for this thread. */
int os_thread_id(void);

/* The threads of this process, or 0 if the system will not say. */
size_t os_thread_count(void);

/* Starts a thread that takes none of the program's signals, and that nobody waits for. */
bool os_start_thread(void (*function)(void));

/* Runs `function` to its end on a stack of that size. */
bool os_run_on_stack(void (*function)(void), size_t bytes);

/* As atexit, but other threads are sure to be still running. */
void os_at_exit(void (*function)(void));

/* On the main thread, has `function` run when that ends or calls exit, before every exit handler.
 * On any other it does nothing. */
void os_before_exit_handlers(void (*function)(void));

/* Sets what runs before a fork, and after it on each side. Any may be NULL. */
void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* Has a fork wait for a file's static lock, so that the child does not find it taken for ever. */
#define OS_GUARD_FORKS(lock)                                    \
    static void take_##lock(void)                               \
    {                                                           \
        os_lock(&(lock));                                       \
    }                                                           \
    static void give_##lock(void)                               \
    {                                                           \
        os_unlock(&(lock));                                     \
    }                                                           \
    __attribute__((constructor)) static void guard_##lock(void) \
    {                                                           \
        os_at_fork(take_##lock, give_##lock, give_##lock);      \
    }
