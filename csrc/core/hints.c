#ifdef __linux__
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): it declares madvise */
#include <sys/mman.h>
#endif

#include "hints.h"

void *sw_allocate_large(size_t count, size_t item_size) {
    char *items = sw_allocate(count, item_size);
#ifdef MADV_HUGEPAGE
    size_t page = (size_t)2 << 20, size = count * item_size;
    if (items && size >= 2 * page) {
        size_t skipped = page - (uintptr_t)items % page;
        madvise(items + skipped, (size - skipped) / page * page, MADV_HUGEPAGE);
    }
#endif
    return items;
}
