#ifdef __linux__
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): it declares madvise */
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "base/hints.h"

void *sw_reallocate_large(void *old, size_t count, size_t item_size) {
    char *items = sw_reallocate(old, count, item_size);
#ifdef MADV_HUGEPAGE
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = count * item_size;
    if (items && size >= (size_t)4 << 20) { /* the whole block, or a later realloc has to copy */
        size_t before = (uintptr_t)items % page;
        madvise(items - before, before + size, MADV_HUGEPAGE);
    }
#endif
    return items;
}
