#include "layer/shadows/bitmaps.h"

#include "base/json.h"
#include "finding/kinds.h"
#include "layer/unset/inspections.h"

static struct contents *contents_of(const struct bound *bound)
{
    if (bound->allocation)
        return (struct contents *)bound->allocation->contents;
    return portion_of(bound->memory).contents;
}

static struct byte_range range_of(const struct bound *bound, struct extent extent)
{
    return (struct byte_range){bound->place + extent.start, bound->place + extent.end};
}

static const struct reached *reached_by(const struct launch *launch, cl_uint index)
{
    return &launch->twin->targets.each[target_of_argument(index)];
}

static void write_allocations(cl_context context, const struct launch *sparing)
{
    struct text list = {0};
    svm_list(context, &list);
    const struct clsan_range *ranges = (const void *)list.bytes;
    for (size_t i = 0; i < list.length / sizeof *ranges; i++) {
        HELD struct allocation *allocation = svm_find(ranges[i].base);
        bool is_spared = !allocation;
        for (cl_uint j = 0; sparing && j < sparing->kernel->count; j++)
            is_spared |=
                sparing->arguments[j].allocation == allocation && !sparing->arguments[j].place;
        if (!is_spared)
            contents_write_all((struct contents *)allocation->contents);
    }
    text_free(&list);
}

/* Aliases must all keep up the one bitmap. */
static void want_bitmap(struct launch *launch, const struct bound *wanting)
{
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        if (launch->arguments[i].identity == wanting->identity && reached_by(launch, i)->mode) {
            launch->arguments[i].wants_bitmap = true;
            launch->shadows.unsets |= 1UL << target_of_argument(i);
        }
    }
}

/* A buffer needs its bitmap if the launch may read a hole, write into one unforeseeably, or copy
 * another buffer's holes into it. */
void plan_bitmaps(struct launch *launch)
{
    const struct targets *targets = &launch->twin->targets;
    uint64_t sources = 0;
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    launch->shadows.unsets |= 1UL << CLSAN_REGION_PRIVATE;
    if (targets->has_escapes && !targets->each[CLSAN_REGION_ESCAPED].is_opaque)
        launch->shadows.unsets |= 1UL << CLSAN_REGION_ESCAPED;
    const uint64_t others = launch->shadows.unsets;
    /* To follow the kernel's own unset values into a buffer that is set would cost most launches a
     * bitmap. `clsan compare` must know of them all, or it may blame a driver. */
    const bool follows_all = !launch->twin->has_run || session->settings.triage.is_trial ||
                             session->settings.is_exhaustive;
    contents_lock();
    if (targets->each[CLSAN_REGION_SVM].mode & CLSAN_WRITE ||
        targets->each[CLSAN_REGION_SVM].is_opaque)
        write_allocations(launch->twin->target.context, launch);
    for (cl_uint i = 0; i < launch->kernel->count; i++)
        if (reached_by(launch, i)->is_opaque)
            contents_write_all(contents_of(&launch->arguments[i]));
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        const struct bound *bound = &launch->arguments[i];
        const struct contents *contents = contents_of(bound);
        if (contents && ranges_meet(&contents->holes, range_of(bound, bound->footprint.read))) {
            want_bitmap(launch, bound);
            sources |= 1UL << target_of_argument(i);
        }
    }
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        struct bound *bound = &launch->arguments[i];
        const struct contents *contents = contents_of(bound);
        const struct reached *reached = reached_by(launch, i);
        if (!contents || contents->is_shared || reached->is_opaque)
            continue;
        bound->gets_holes = reached->carries & (sources | (follows_all ? others : 0));
        bound->is_filled =
            bound->footprint.written.is_dense && !(reached->carries & (sources | others));
        if (bound->gets_holes ||
            (!bound->is_filled &&
             ranges_meet(&contents->holes, range_of(bound, bound->footprint.written))))
            want_bitmap(launch, bound);
    }
    contents_unlock();
}

cl_int bind_bitmaps(struct launch *launch, cl_kernel kernel, cl_uint index, uint64_t unsets,
                    cl_command_queue queue)
{
    cl_int status = CL_SUCCESS;
    contents_lock();
    for (cl_uint i = 0; i < launch->kernel->count && status == CL_SUCCESS; i++) {
        struct bound *bound = &launch->arguments[i];
        struct contents *contents = bound->wants_bitmap ? contents_of(bound) : NULL;
        struct text waits = {0};
        if (contents && contents_ready(contents, &(struct order){.queue = queue}, &waits)) {
            driver.clRetainMemObject(bound->bitmap = contents->bitmap);
            if (contents->ready)
                driver.clRetainEvent(bound->ready = contents->ready);
            text_add_bytes(&launch->shadows.waits, waits.bytes, waits.length);
        } else if (contents && !order_is_in_doubt()) {
            launch->shadows.lacks_bitmap = true;
        }
        text_free(&waits);
        if (bound->is_global && unsets >> target_of_argument(i) & 1)
            status = driver.clSetKernelArg(kernel, index++, sizeof(cl_mem),
                                           bound->bitmap ? (const void *)&bound->bitmap : NULL);
    }
    contents_unlock();
    return status;
}

static void name_writer(struct contents *contents, const struct launch *launch, cl_uint index)
{
    const char *kernel = text_string(&launch->kernel->name);
    const size_t element = reached_by(launch, index)->element;
    contents->writer.length = 0;
    text_format(&contents->writer, "`%s` of kernel `%s`",
                string_at(json_array_get(twin_arguments(launch->twin, kernel), index), "name"),
                kernel);
    contents->element = element && !session->settings.triage.is_trial ? element : 1;
    contents->first_element = launch->arguments[index].place;
}

void note_writes(struct launch *launch, cl_command_queue queue)
{
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    contents_lock();
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        const struct bound *bound = &launch->arguments[i];
        const struct byte_range written = range_of(bound, bound->footprint.written);
        struct contents *contents =
            reached_by(launch, i)->mode & CLSAN_WRITE ? contents_of(bound) : NULL;
        if (!contents)
            continue;
        const bool has_bitmap = bound->bitmap && bound->bitmap == contents->bitmap;
        if (has_bitmap && bound->gets_holes) {
            ranges_add(&contents->holes, written);
            contents->generation++;
        } else if (has_bitmap && bound->is_filled) {
            ranges_remove(&contents->holes, written);
        } else if (!has_bitmap) {
            contents_write(contents, written);
        }
        if (!contents->holes.list.length) {
            contents_write_all(contents);
            continue;
        }
        name_writer(contents, launch, i);
        if (has_bitmap)
            inspect_after(contents, queue, launch->ran);
    }
    contents_unlock();
}

void note_unseen_writes(struct kernel *kernel, cl_command_queue queue)
{
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    if (!kernel) {
        writes_unseen = true;
        return;
    }
    pthread_mutex_lock(&kernel->lock);
    contents_lock();
    for (cl_uint i = 0; i < kernel->count; i++)
        contents_write_all(portion_of(kernel->arguments[i].memory).contents);
    write_allocations(QUERY(cl_context, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), NULL);
    contents_unlock();
    pthread_mutex_unlock(&kernel->lock);
}
