#include "layer/objects/locks.h"

struct os_lock objects_lock, launch_lists_lock, timing_lock;

OS_GUARD_FORKS(objects_lock)
OS_GUARD_FORKS(launch_lists_lock)
OS_GUARD_FORKS(timing_lock)
