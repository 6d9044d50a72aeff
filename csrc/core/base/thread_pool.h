/* A thread pool that runs numbered tasks. A pool lives within one call into the core, so no thread
 * is left when Blender forks, unloads the add-on or quits. No result may depend on which thread
 * ran a task. */
#ifndef SW_THREAD_POOL_H
#define SW_THREAD_POOL_H

#include "base/base.h"
#include "base/system_threads.h"

/* More workers gain nothing: memory bandwidth is the limit. */
enum { SW_MAX_WORKERS = 8 };

typedef void sw_task_function(void *job, size_t task, int worker);

typedef struct {
    int size; /* the maximum number of workers, including the caller */
    int started, numbered;
    sw_thread_task threads[SW_MAX_WORKERS];
    sw_lock lock;
    sw_signal has_tasks, is_done;
    sw_task_function *task;
    void *job;
    size_t next, count, unfinished;
    bool is_stopping;
} sw_thread_pool;

/* The number of workers: one for each processor if `threads` is 0. */
int sw_pool_size(int threads);

/* Starts no thread until there is work. It must not be moved after its first run. */
sw_thread_pool sw_pool_of(int threads);
void sw_pool_stop(sw_thread_pool *pool);

/* Returns when all tasks are done. The caller is worker 0, and runs them all if `pool` is NULL or
 * no thread can be started. */
void sw_pool_run(sw_thread_pool *pool, sw_task_function *task, void *job, size_t count);

/* About a millisecond of searches in a tree, and of arithmetic on an array's rows. */
enum { SW_QUERY_BATCH = 2048, SW_PASS_BATCH = 131072 };

typedef void sw_batch(void *job, size_t begin, size_t end);

/* Covers 0 to `count` in batches of `size`, on every processor if there are several batches. */
void sw_in_batches(sw_batch *batch, void *job, size_t count, size_t size);

#endif
