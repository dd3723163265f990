#include "layer/suspect/contents.h"

/* An object with more runs than this is taken to hold anything. */
enum { MOST_RUNS = 256 };

/* Bytes that were written alike. A run begins where the one before it ends. */
struct run {
    size_t end;
    bool is_written;
    enum number_class class;
    json_t *writer; /* a reference, or NULL */
};

struct contents {
    struct object object;
    struct text runs; /* with none, it may hold anything */
    size_t generation;
};

struct os_lock contents_lock;

/* Rises when all is forgotten. */
static size_t generation;

static void clear(struct object *object)
{
    struct contents *contents = (struct contents *)object;
    EACH_IN (struct run, run, contents->runs)
        json_decref(run->writer);
    text_free(&contents->runs);
}

static const struct object_class contents_class = {.size = sizeof(struct contents),
                                                   .destroy = clear};

static void append(struct text *runs, struct run run)
{
    struct run *last = runs->length ? (struct run *)(runs->bytes + runs->length) - 1 : NULL;
    if (last && last->is_written == run.is_written && last->class == run.class &&
        (last->writer == run.writer || json_equal(last->writer, run.writer))) {
        last->end = run.end;
    } else if ((last = text_grow(runs, sizeof run))) {
        *last = run;
        json_incref(run.writer);
    }
}

static struct contents *contents_in(struct object **slot, bool starts_written)
{
    struct contents *contents = (struct contents *)*slot;
    if (!contents && (contents = object_new(&contents_class, NULL))) {
        *slot = &contents->object;
        append(&contents->runs, (struct run){SIZE_MAX, .is_written = starts_written});
    }
    if (contents && (contents->generation != generation || !contents->runs.length)) {
        clear(&contents->object);
        contents->generation = generation;
        append(&contents->runs, (struct run){SIZE_MAX, .is_written = true});
    }
    return contents;
}

/* A buffer that has an address can be written through that, as another object. */
struct slice slice_of_memory(struct memory *memory, struct byte_range range)
{
    size_t offset = 0;
    struct memory *whole = memory ? whole_of(memory, &offset) : NULL;
    if (!whole || whole->facts.type != CL_MEM_OBJECT_BUFFER || whole->address)
        return (struct slice){0};
    const bool is_given = whole->facts.flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR);
    return (struct slice){contents_in(&whole->contents, is_given),
                          memory->facts.axes
                              ? (struct byte_range){0, whole->facts.size}
                              : (struct byte_range){offset + range.start, offset + range.end}};
}

/* The host writes fine-grained memory with no call. */
struct slice slice_of_allocation(struct allocation *allocation, struct byte_range range)
{
    if (!allocation || allocation->kind == ALLOCATION_BUFFER ||
        allocation->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        return (struct slice){0};
    return (struct slice){contents_in(&allocation->contents, false), range};
}

/* Where a store may have missed some bytes, those that held something else may hold either. */
void note_numbers(struct slice slice, enum number_class class, json_t *writer, bool is_dense)
{
    struct text runs = {0};
    size_t start = 0;
    if (!slice.contents || slice.range.start >= slice.range.end)
        return;
    EACH_IN (const struct run, run, slice.contents->runs) {
        struct run part = *run;
        part.end = run->end < slice.range.start ? run->end : slice.range.start;
        if (start < slice.range.start)
            append(&runs, part);
        part =
            is_dense || !run->is_written || run->class == class ? (struct run){0, true, class,
                                                                               writer}
                                                                : (struct run){.is_written = true};
        part.end = run->end < slice.range.end ? run->end : slice.range.end;
        if (start < slice.range.end && run->end > slice.range.start)
            append(&runs, part);
        if (run->end > slice.range.end)
            append(&runs, *run);
        start = run->end;
    }
    clear(&slice.contents->object);
    slice.contents->runs = runs;
    if (runs.failed || runs.length > MOST_RUNS * sizeof(struct run))
        clear(&slice.contents->object);
}

void forget_all_contents(void)
{
    generation++;
}

const json_t *writer_of(struct slice slice, enum number_class class, bool is_dense)
{
    const json_t *writer = NULL;
    size_t start = 0;
    if (!slice.contents || slice.range.start >= slice.range.end)
        return NULL;
    EACH_IN (const struct run, run, slice.contents->runs) {
        const bool counts =
            run->is_written && start < slice.range.end && run->end > slice.range.start;
        if (counts && run->class != class && !is_dense)
            return NULL;
        if (counts && run->class == class && !writer)
            writer = run->writer;
        start = run->end;
    }
    return writer;
}
