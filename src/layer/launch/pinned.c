#include "layer/launch/pinned.h"

#include "os/thread.h"

#include <utlist.h>

enum { SMALLEST = 4096, MOST_BYTES = 8 << 20 };

/* It maps on a queue of its own, which no event of the program's can hold up. */
struct pinned_pool {
    struct device_context on;
    cl_command_queue queue;
    size_t bytes, users;
    struct pinned *idle;
    struct pinned_pool *next;
};

static struct os_lock pinned_lock = OS_RECURSIVE_LOCK;
static struct pinned_pool *pools;

static struct pinned_pool *pool_for(struct device_context on)
{
    struct pinned_pool *pool;
    LL_FOREACH (pools, pool)
        if (pool->on.context == on.context && pool->on.device == on.device)
            return pool;
    if ((pool = calloc(1, sizeof *pool))) {
        pool->on = on;
        pool->queue = driver.clCreateCommandQueue(on.context, on.device, 0, NULL);
        LL_PREPEND(pools, pool);
    }
    return pool;
}

static struct pinned *block_new(struct pinned_pool *pool, size_t size)
{
    struct pinned *block =
        pool->queue && pool->bytes + size <= MOST_BYTES ? malloc(sizeof *block) : NULL;
    cl_mem buffer =
        block ? driver.clCreateBuffer(pool->on.context, CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL)
              : NULL;
    char *bytes =
        buffer ? driver.clEnqueueMapBuffer(pool->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                           0, size, 0, NULL, NULL, NULL)
               : NULL;
    if (bytes) {
        *block = (struct pinned){bytes, size, buffer, pool, NULL};
        pool->bytes += size;
        return block;
    }
    RELEASE(buffer);
    free(block);
    return NULL;
}

struct pinned *pinned_take(struct device_context on, size_t size)
{
    if (!is_nvidias(on.device))
        return NULL;
    size_t rounded = SMALLEST;
    while (rounded < size)
        rounded *= 2;
    struct pinned *block = NULL;
    OS_HOLD(&pinned_lock);
    struct pinned_pool *pool = pool_for(on);
    if (pool)
        LL_SEARCH_SCALAR(pool->idle, block, size, rounded);
    if (block)
        LL_DELETE(pool->idle, block);
    else if (pool)
        block = block_new(pool, rounded);
    if (block)
        pool->users++;
    return block;
}

void pinned_give_back(struct pinned *block)
{
    OS_HOLD(&pinned_lock);
    LL_PREPEND(block->pool->idle, block);
    block->pool->users--;
}

static void pool_free(struct pinned_pool *pool)
{
    struct pinned *block, *next;
    LL_FOREACH (pool->idle, block)
        driver.clEnqueueUnmapMemObject(pool->queue, block->buffer, block->bytes, 0, NULL, NULL);
    if (pool->queue) {
        driver.clFinish(pool->queue);
        driver.clReleaseCommandQueue(pool->queue);
    }
    LL_FOREACH_SAFE (pool->idle, block, next) {
        driver.clReleaseMemObject(block->buffer);
        free(block);
    }
    free(pool);
}

void free_idle_pinned(cl_context context)
{
    OS_HOLD(&pinned_lock);
    for (struct pinned_pool **link = &pools, *pool; (pool = *link);) {
        if (pool->on.context == context && !pool->users) {
            *link = pool->next;
            pool_free(pool);
        } else {
            link = &pool->next;
        }
    }
}
