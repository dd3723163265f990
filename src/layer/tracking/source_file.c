#include "layer/tracking/source_file.h"

#include "base/files.h"
#include "os/module.h"
#include "os/preloaded/opened.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

/* Programs read in text mode, trim the end, or add a line that defeats a cache. None of that moves
 * a line of code. */
static bool holds(struct span file, struct span source)
{
    size_t i = 0, j = 0;
    while (file.length && isspace((unsigned char)file.bytes[file.length - 1]))
        file.length--;
    for (; i < file.length && j < source.length; i++, j++) {
        i += file.bytes[i] == '\r';
        j += source.bytes[j] == '\r';
        if (file.bytes[i] != source.bytes[j])
            return false;
    }
    return i && i >= file.length &&
           (j >= source.length || !memchr(source.bytes + j, '{', source.length - j));
}

static bool is_file_of(const char *path, struct span source)
{
    enum { LONGEST_ADDITION = 1024 };
    struct os_status status;
    struct text file = {0};
    const bool found =
        os_path_status(path, &status) && status.size &&
        status.size + LONGEST_ADDITION >= source.length &&
        read_file(path, source.length + source.length / 4 + 16, &file) &&
        holds(without_byte_order_mark(span_of(&file)), without_byte_order_mark(source));
    text_free(&file);
    return found;
}

void find_source_file(struct span source, struct text *path)
{
    const int saved = errno;
    const struct opened *opened = os_find_symbol(OPENED_SYMBOL);
    const unsigned newest = opened ? opened->count : 0;
    /* Looking at a file opens it, which takes the place of the oldest. */
    for (unsigned age = 1; age <= newest && age <= OPENED_KEPT / 2 && !path->length; age++) {
        char name[OPENED_LONGEST + 1] = {0};
        memcpy(name, opened->paths[(newest - age) % OPENED_KEPT], OPENED_LONGEST);
        if (is_file_of(name, source))
            text_add(path, name);
    }
    errno = saved;
}
