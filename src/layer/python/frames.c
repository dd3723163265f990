/* Each stack that a program has is decoded once, and kept. So a call costs a walk and a hash. */
#include "layer/python/frames.h"

#include "layer/objects/registry.h"
#include "os/python.h"
#include "os/thread.h"

#include <xxhash.h>

enum { MOST_FRAMES = 96, MOST_STACKS = 1 << 16 };

struct known_stack {
    uint64_t key;
    UT_hash_handle hh;
    struct script_stack stack;
    struct script_frame frames[];
};

static struct known_stack *known;
static struct os_lock lock;
OS_GUARD_FORKS(lock)

/* Code may be freed and other code take its address, so the names count too. */
static uint64_t key_of(const struct os_python_frame *frames, size_t count)
{
    uint64_t key = 0;
    for (const struct os_python_frame *at = frames; at < frames + count; at++) {
        const uintptr_t place[] = {(uintptr_t)at->code, at->position};
        key = XXH3_64bits_withSeed(place, sizeof place, key);
        key = XXH3_64bits_withSeed(at->file.characters, at->file.length * at->file.width, key);
        key = XXH3_64bits_withSeed(at->function.characters,
                                   at->function.length * at->function.width, key);
    }
    return key;
}

/* As UTF-8 and a NUL. A byte of a path that is not UTF-8 is U+DC00 more to Python. */
static void add_string(struct text *out, struct os_python_string string)
{
    for (size_t i = 0; i < string.length; i++) {
        uint32_t code = string.width == 1   ? ((const uint8_t *)string.characters)[i]
                        : string.width == 2 ? ((const uint16_t *)string.characters)[i]
                                            : ((const uint32_t *)string.characters)[i];
        code = code == OS_PYTHON_SEPARATOR ? '/' : code;
        const bool is_byte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
        const int more = is_byte ? 0 : 1 + (code >= 0x800) + (code >= 0x10000);
        unsigned char bytes[4] = {(unsigned char)(more ? 0xff80 >> more | code >> 6 * more : code)};
        for (int j = 1; j <= more; j++)
            bytes[j] = 0x80 | (code >> 6 * (more - j) & 0x3f);
        text_add_bytes(out, bytes, code ? 1 + (size_t)more : 0);
    }
    text_grow(out, 1);
}

/* What lies outside a test or a cell is the same for all, and no help. */
static bool runs_users_code(const char *file)
{
    return strstr(file, "/_pytest/") || strstr(file, "/IPython/core/") ||
           ends_with(file, "/unittest/case.py");
}

static struct known_stack *decode(const struct os_python_frame *frames, size_t count)
{
    SCOPED struct text names = {0};
    int lines[MOST_FRAMES];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t start = names.length;
        add_string(&names, frames[i].file);
        if (names.failed || (kept && runs_users_code(names.bytes + start)))
            break;
        lines[kept] = os_python_line(&frames[i]);
        if (lines[kept] < 1 || word_in(names.bytes + start, OS_PYTHON_OWN_FILE " <shim>")) {
            names.length = start;
            continue;
        }
        add_string(&names, frames[i].function);
        kept++;
    }
    const size_t size = sizeof(struct known_stack) + kept * sizeof(struct script_frame);
    struct known_stack *made = names.failed || !kept ? NULL : calloc(1, size + names.length);
    if (!made)
        return NULL;
    const char *name = memcpy((char *)made + size, names.bytes, names.length);
    made->stack = (struct script_stack){made->frames, kept};
    for (size_t i = 0; i < kept; i++) {
        const char *function = name + strlen(name) + 1;
        made->frames[i] = (struct script_frame){name, function, lines[i]};
        name = function + strlen(function) + 1;
    }
    return made;
}

static struct script_stack *find(uint64_t key)
{
    struct known_stack *found;
    OS_HOLD(&lock);
    HASH_FIND(hh, known, &key, sizeof key, found);
    return found ? &found->stack : NULL;
}

static struct script_stack *keep(uint64_t key, struct known_stack *made)
{
    OS_HOLD(&lock);
    if (made && HASH_COUNT(known) < MOST_STACKS) {
        made->key = key;
        HASH_ADD(hh, known, key, sizeof key, made);
        if (made->hh.tbl)
            return &made->stack;
    }
    free(made);
    return NULL;
}

void add_python_frames(struct stack *stack)
{
    struct os_python_frame frames[MOST_FRAMES];
    const size_t count = os_python_frames(frames, MOST_FRAMES);
    const uint64_t key = key_of(frames, count);
    struct script_stack *script = count ? find(key) : NULL;
    if (!count || (!script && !(script = keep(key, decode(frames, count)))))
        return;
    void *native[STACK_DEPTH] = {script};
    int kept = 1;
    for (; kept <= stack->count && kept < STACK_DEPTH && !os_is_in_python(stack->frames[kept - 1]);
         kept++)
        native[kept] = stack->frames[kept - 1];
    memcpy((void *)stack->frames, (const void *)native, sizeof native);
    stack->count = kept;
    stack->has_script = true;
}
