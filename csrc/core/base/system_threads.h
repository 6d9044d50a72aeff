/* The few thread operations that a pool needs, on Windows and on POSIX. */
#ifndef SW_SYSTEM_THREADS_H
#define SW_SYSTEM_THREADS_H

#include <stdbool.h>

#ifdef _WIN32
/* Windows' own types are one pointer each. <windows.h> is left out: it defines `near`. */
typedef void *sw_thread, *sw_lock, *sw_signal;
#define SW_NEW_LOCK NULL
#define SW_NEW_SIGNAL NULL
#else
#include <pthread.h>
typedef pthread_t sw_thread;
typedef pthread_mutex_t sw_lock;
typedef pthread_cond_t sw_signal;
#define SW_NEW_LOCK PTHREAD_MUTEX_INITIALIZER
#define SW_NEW_SIGNAL PTHREAD_COND_INITIALIZER
#endif

/* Must not be moved or freed until the thread is joined. */
typedef struct {
    void (*run)(void *argument);
    void *argument;
    sw_thread thread;
} sw_thread_task;

bool sw_start_thread(sw_thread_task *task);
void sw_join_thread(sw_thread_task *task);

void sw_acquire(sw_lock *lock);
void sw_release(sw_lock *lock);
void sw_await(sw_signal *signal, sw_lock *lock);
void sw_wake_all(sw_signal *signal);

/* Of those that this process may use. */
int sw_processor_count(void);

#endif
