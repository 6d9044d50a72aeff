#include "base/thread_pool.h"

int sw_pool_size(int threads) {
    int size = threads > 0 ? threads : sw_processor_count();
    return size < 1 ? 1 : size > SW_MAX_WORKERS ? SW_MAX_WORKERS : size;
}

sw_thread_pool sw_pool_of(int threads) {
    return (sw_thread_pool){.size = sw_pool_size(threads),
                            .lock = SW_NEW_LOCK,
                            .has_tasks = SW_NEW_SIGNAL,
                            .is_done = SW_NEW_SIGNAL};
}

/* The lock is held on entry and on return. */
static void take_tasks(sw_thread_pool *pool, int worker) {
    while (pool->next < pool->count) {
        size_t task = pool->next++;
        sw_release(&pool->lock);
        pool->task(pool->job, task, worker);
        sw_acquire(&pool->lock);
        if (--pool->unfinished == 0 && worker > 0) {
            sw_wake_all(&pool->is_done);
        }
    }
}

static void run_worker(void *argument) {
    sw_thread_pool *pool = argument;
    sw_acquire(&pool->lock);
    int worker = ++pool->numbered;
    while (!pool->is_stopping) {
        if (pool->next < pool->count) {
            take_tasks(pool, worker);
        } else {
            sw_await(&pool->has_tasks, &pool->lock);
        }
    }
    sw_release(&pool->lock);
}

static void start_threads(sw_thread_pool *pool, size_t task_count) {
    while (pool->started + 1 < pool->size && (size_t)pool->started + 1 < task_count) {
        sw_thread_task *task = &pool->threads[pool->started];
        *task = (sw_thread_task){.run = run_worker, .argument = pool};
        if (sw_start_thread(task)) {
            pool->started++;
        } else {
            pool->size = pool->started + 1;
        }
    }
}

void sw_pool_run(sw_thread_pool *pool, sw_task_function *task, void *job, size_t count) {
    if (!pool || pool->size == 1 || count < 2) {
        for (size_t i = 0; i < count; i++) {
            task(job, i, 0);
        }
        return;
    }
    start_threads(pool, count);
    sw_acquire(&pool->lock);
    pool->task = task;
    SW_ASSERT(pool->unfinished == 0 && !pool->is_stopping);
    pool->job = job;
    pool->next = 0;
    pool->count = pool->unfinished = count;
    sw_wake_all(&pool->has_tasks);
    take_tasks(pool, 0);
    while (pool->unfinished > 0) {
        sw_await(&pool->is_done, &pool->lock);
    }
    sw_release(&pool->lock);
}

void sw_pool_stop(sw_thread_pool *pool) {
    sw_acquire(&pool->lock);
    pool->is_stopping = true;
    sw_wake_all(&pool->has_tasks);
    sw_release(&pool->lock);
    while (pool->started > 0) {
        sw_join_thread(&pool->threads[--pool->started]);
    }
}

typedef struct {
    sw_batch *batch;
    void *job;
    size_t count, size;
} batches;

static void run_batch(void *job, size_t task, int worker) {
    (void)worker;
    const batches *all = job;
    size_t begin = task * all->size, end = begin + all->size;
    all->batch(all->job, begin, end < all->count ? end : all->count);
}

void sw_in_batches(sw_batch *batch, void *job, size_t count, size_t size) {
    sw_thread_pool pool = sw_pool_of(count > size ? 0 : 1);
    sw_pool_run(&pool, run_batch, &(batches){batch, job, count, size}, (count + size - 1) / size);
    sw_pool_stop(&pool);
}
