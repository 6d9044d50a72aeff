#include "crew.h"

int sw_crew_size(int threads) {
    int size = threads > 0 ? threads : sw_processor_count();
    return size < 1 ? 1 : size > SW_MAX_WORKERS ? SW_MAX_WORKERS : size;
}

sw_crew sw_crew_of(int threads) {
    return (sw_crew){.size = sw_crew_size(threads),
                     .lock = SW_NEW_LOCK,
                     .has_tasks = SW_NEW_SIGNAL,
                     .is_done = SW_NEW_SIGNAL};
}

/* The lock is held on entry and on return. */
static void take_tasks(sw_crew *crew, int worker) {
    while (crew->next < crew->count) {
        size_t task = crew->next++;
        sw_release(&crew->lock);
        crew->task(crew->job, task, worker);
        sw_acquire(&crew->lock);
        if (--crew->unfinished == 0 && worker > 0) {
            sw_wake_all(&crew->is_done);
        }
    }
}

static void serve(void *argument) {
    sw_crew *crew = argument;
    sw_acquire(&crew->lock);
    int worker = ++crew->numbered;
    while (!crew->is_dismissed) {
        if (crew->next < crew->count) {
            take_tasks(crew, worker);
        } else {
            sw_await(&crew->has_tasks, &crew->lock);
        }
    }
    sw_release(&crew->lock);
}

static void hire(sw_crew *crew, size_t task_count) {
    while (crew->started + 1 < crew->size && (size_t)crew->started + 1 < task_count) {
        sw_errand *errand = &crew->errands[crew->started];
        *errand = (sw_errand){.run = serve, .argument = crew};
        if (sw_start_errand(errand)) {
            crew->started++;
        } else {
            crew->size = crew->started + 1;
        }
    }
}

void sw_crew_run(sw_crew *crew, sw_task *task, void *job, size_t count) {
    if (!crew || crew->size == 1 || count < 2) {
        for (size_t i = 0; i < count; i++) {
            task(job, i, 0);
        }
        return;
    }
    hire(crew, count);
    sw_acquire(&crew->lock);
    crew->task = task;
    crew->job = job;
    crew->next = 0;
    crew->count = crew->unfinished = count;
    sw_wake_all(&crew->has_tasks);
    take_tasks(crew, 0);
    while (crew->unfinished > 0) {
        sw_await(&crew->is_done, &crew->lock);
    }
    sw_release(&crew->lock);
}

void sw_crew_dismiss(sw_crew *crew) {
    sw_acquire(&crew->lock);
    crew->is_dismissed = true;
    sw_wake_all(&crew->has_tasks);
    sw_release(&crew->lock);
    while (crew->started > 0) {
        sw_join_errand(&crew->errands[--crew->started]);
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
    sw_crew crew = sw_crew_of(count > size ? 0 : 1);
    sw_crew_run(&crew, run_batch, &(batches){batch, job, count, size}, (count + size - 1) / size);
    sw_crew_dismiss(&crew);
}
