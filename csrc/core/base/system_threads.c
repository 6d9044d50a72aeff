#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): it declares sched_getaffinity */

#include "base/system_threads.h"

#include <stddef.h>

#ifdef _WIN32

#include <process.h>
#include <windows.h>

static unsigned __stdcall run_task(void *argument) {
    sw_thread_task *task = argument;
    task->run(task->argument);
    return 0;
}

bool sw_start_thread(sw_thread_task *task) {
    task->thread = (void *)_beginthreadex(NULL, 0, run_task, task, 0, NULL);
    return task->thread != NULL;
}

void sw_join_thread(sw_thread_task *task) {
    WaitForSingleObject(task->thread, INFINITE);
    CloseHandle(task->thread);
}

void sw_acquire(sw_lock *lock) { AcquireSRWLockExclusive((PSRWLOCK)lock); }
void sw_release(sw_lock *lock) { ReleaseSRWLockExclusive((PSRWLOCK)lock); }
void sw_await(sw_signal *signal, sw_lock *lock) {
    SleepConditionVariableSRW((PCONDITION_VARIABLE)signal, (PSRWLOCK)lock, INFINITE, 0);
}
void sw_wake_all(sw_signal *signal) { WakeAllConditionVariable((PCONDITION_VARIABLE)signal); }

int sw_processor_count(void) {
    DWORD_PTR allowed = 0, all = 0;
    int count = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all)) {
        for (; allowed; allowed &= allowed - 1) {
            count++;
        }
    }
    /* The mask is empty if the process spans several processor groups. */
    return count ? count : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

#else

#include <sched.h>
#include <unistd.h>

static void *run_task(void *argument) {
    sw_thread_task *task = argument;
    task->run(task->argument);
    return NULL;
}

bool sw_start_thread(sw_thread_task *task) {
    return pthread_create(&task->thread, NULL, run_task, task) == 0;
}

void sw_join_thread(sw_thread_task *task) { pthread_join(task->thread, NULL); }

void sw_acquire(sw_lock *lock) { pthread_mutex_lock(lock); }
void sw_release(sw_lock *lock) { pthread_mutex_unlock(lock); }
void sw_await(sw_signal *signal, sw_lock *lock) { pthread_cond_wait(signal, lock); }
void sw_wake_all(sw_signal *signal) { pthread_cond_broadcast(signal); }

int sw_processor_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

#endif
