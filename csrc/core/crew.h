/* Threads that share numbered tasks. A crew lives within one call into the core, so no thread is
 * left when Blender forks, unloads the add-on or quits. No result may depend on who did what. */
#ifndef SW_CREW_H
#define SW_CREW_H

#include "base.h"
#include "system_threads.h"

/* Memory's bandwidth leaves nothing for more to do. */
enum { SW_MAX_WORKERS = 8 };

typedef void sw_task(void *job, size_t task, int worker);

typedef struct {
    int size; /* the most workers, the caller among them */
    int started, numbered;
    sw_errand errands[SW_MAX_WORKERS];
    sw_lock lock;
    sw_signal has_tasks, is_done;
    sw_task *task;
    void *job;
    size_t next, count, unfinished;
    bool is_dismissed;
} sw_crew;

/* One for each processor if `threads` is 0. */
int sw_crew_size(int threads);

/* Starts no thread until there is work. It must not be moved after its first run. */
sw_crew sw_crew_of(int threads);
void sw_crew_dismiss(sw_crew *crew);

/* Returns when all are done. The caller is worker 0, and does all if `crew` is NULL or no thread
 * will start. */
void sw_crew_run(sw_crew *crew, sw_task *task, void *job, size_t count);

/* About a millisecond of searches in a tree. */
enum { SW_QUERY_BATCH = 2048 };

typedef void sw_batch(void *job, size_t begin, size_t end);

/* Covers 0 to `count` in batches of `size`, on every processor if there are several batches. */
void sw_in_batches(sw_batch *batch, void *job, size_t count, size_t size);

#endif
