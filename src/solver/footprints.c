#include "solver/footprints.h"

#include "device/records.h"

#include <stdlib.h>
#include <string.h>

/* Comparing each write with each access takes the square of this. */
enum { MOST_COMPARED = 512 };

/* A touch, in one launch. */
struct shape {
    const struct touch_claim *touch;
    struct form form;
    struct id_box box; /* of the work-items that may pass its guards */
    wide start, end;   /* inside its argument */
    int64_t length;
    bool is_certain; /* each work-item in the box makes it */
};

struct launch {
    const struct problem *problem;
    const struct range *range;
    const struct given *arguments;
    const struct interval *values;
    const struct form *forms;
};

/* A box is exact only where each axis is told by its global id alone, or by the other two. */
static bool is_exact(const struct shape *shape, const struct range *range)
{
    const struct id_box whole = whole_box(range);
    bool matters[IDS];
    for (int i = 0; i < IDS; i++)
        matters[i] = shape->form.per[i] || shape->box.low[i] || shape->box.high[i] != whole.high[i];
    for (int i = 0; i < 3; i++)
        if ((matters[ID_LOCAL + i] || matters[ID_GROUP + i]) &&
            (matters[ID_GLOBAL + i] || range->global[i] % range->local[i]))
            return false;
    return shape->form.is_known && !shape->form.run_count;
}

static struct shape shape_of(const struct launch *launch, const struct touch_claim *touch)
{
    struct shape shape = {touch, launch->forms[touch->term], whole_box(launch->range),
                          .length = touch->length, .is_certain = touch->is_certain};
    shape.is_certain &=
        apply_guards(launch->problem, launch->forms, launch->range, touch->guards, &shape.box);
    shape.is_certain &= is_exact(&shape, launch->range);
    const struct interval values = launch->values[touch->term];
    const struct interval span = shape.form.is_known ? span_in(&shape.form, &shape.box) : values;
    shape.start = most(0, most(span.low, values.low));
    shape.end = least(launch->arguments[touch->argument].value,
                      least(span.high, values.high) + touch->length);
    shape.end = is_empty_box(&shape.box) ? 0 : shape.end;
    return shape;
}

struct axis {
    int64_t stride, steps;
    bool is_id;
};

static int by_stride(const void *left, const void *right)
{
    const struct axis *a = left, *b = right;
    return a->stride != b->stride ? (a->stride > b->stride) - (a->stride < b->stride)
                                  : a->is_id - b->is_id;
}

/* The ways in which a form moves, from the smallest stride up. */
static size_t list_axes(const struct form *form, const struct id_box *box, struct axis *axes)
{
    size_t count = 0;
    for (int i = 0; i < IDS; i++)
        if (form->per[i] && box->high[i] > box->low[i])
            axes[count++] = (struct axis){llabs(form->per[i]), box->high[i] - box->low[i], true};
    for (int i = 0; i < form->run_count; i++)
        axes[count++] = (struct axis){form->runs[i].stride, form->runs[i].steps, false};
    qsort(axes, count, sizeof *axes, by_stride);
    return count;
}

static bool is_dense(const struct shape *shape)
{
    struct axis axes[IDS + MOST_RUNS];
    const size_t count = list_axes(&shape->form, &shape->box, axes);
    wide reach = shape->length;
    for (size_t i = 0; i < count && reach; i++)
        reach = axes[i].stride <= reach ? reach + (wide)axes[i].stride * axes[i].steps : 0;
    return shape->is_certain && reach;
}

static bool tells_items_apart(const struct form *form, const struct id_box *box)
{
    bool tells[IDS];
    for (int i = 0; i < IDS; i++)
        tells[i] = form->per[i] || box->low[i] == box->high[i];
    for (int i = 0; i < 3; i++)
        if (!tells[ID_GLOBAL + i] && !(tells[ID_LOCAL + i] && tells[ID_GROUP + i]))
            return false;
    return true;
}

/* Whether no two work-items share a byte of the two. That is so where an offset tells its ids as a
 * number tells its digits: each stride from the first id's on steps over all that is below it. */
static bool are_apart(const struct shape *one, const struct shape *other, wide shift)
{
    if (other->end + shift <= one->start || one->end <= other->start + shift ||
        other->end <= other->start)
        return true;
    const wide distance = other->form.base + shift - one->form.base;
    if (!one->form.is_known || !other->form.is_known || distance != (int32_t)distance ||
        memcmp(one->form.per, other->form.per, sizeof one->form.per) != 0)
        return false;
    struct form both = one->form;
    struct id_box box;
    for (int i = 0; i < IDS; i++) {
        box.low[i] = (int64_t)least(one->box.low[i], other->box.low[i]);
        box.high[i] = (int64_t)most(one->box.high[i], other->box.high[i]);
    }
    for (int i = 0; i < other->form.run_count; i++) {
        struct run run = other->form.runs[i];
        for (int j = 0; j < one->form.run_count; j++)
            run.steps -= one->form.runs[j].stride == run.stride
                             ? (int64_t)least(run.steps, one->form.runs[j].steps)
                             : 0;
        add_run(&both, run);
    }
    add_run(&both, (struct run){llabs((int64_t)distance), 1});
    struct axis axes[IDS + MOST_RUNS];
    const size_t count = list_axes(&both, &box, axes);
    wide reach = most(one->length, other->length);
    bool has_id = false;
    for (size_t i = 0; i < count; i++) {
        has_id |= axes[i].is_id;
        if (has_id && axes[i].stride < reach)
            return false;
        reach += (wide)axes[i].stride * axes[i].steps;
    }
    return both.is_known && tells_items_apart(&both, &box);
}

static void widen(struct extent *extent, size_t start, size_t end, bool is_filled)
{
    if (extent->start == extent->end ||
        (is_filled && start <= extent->start && end >= extent->end)) {
        *extent = (struct extent){start, end, is_filled};
    } else if (start < extent->start || end > extent->end) {
        const bool joins =
            extent->is_dense && is_filled && start <= extent->end && end >= extent->start;
        *extent = (struct extent){(size_t)least(start, extent->start),
                                  (size_t)most(end, extent->end), joins};
    }
}

/* Stores such as those to `out[2 * i]` and `out[2 * i + 1]` fill a buffer only together. */
static struct shape with_neighbours(struct shape shape, const struct shape *shapes, size_t count)
{
    for (size_t i = 0; shape.is_certain && count <= MOST_COMPARED && i < count; i++) {
        const struct shape *next = &shapes[i];
        if (next->is_certain && next->touch->argument == shape.touch->argument &&
            next->touch->mode == shape.touch->mode &&
            next->form.base == shape.form.base + shape.length &&
            memcmp(next->form.per, shape.form.per, sizeof shape.form.per) == 0 &&
            memcmp(&next->box, &shape.box, sizeof shape.box) == 0) {
            shape.length += next->length;
            shape.end = most(shape.end, next->end);
        }
    }
    return shape;
}

static bool overlap(struct extent one, struct extent other, wide shift)
{
    return one.start < one.end && other.start < other.end && other.end + shift > one.start &&
           one.end > other.start + shift;
}

static bool may_conflict(const struct launch *launch, const struct shape *shapes,
                         const struct footprint *footprints, size_t writer, size_t other)
{
    const struct given *one = &launch->arguments[writer], *two = &launch->arguments[other];
    const wide shift = (wide)two->place - one->place;
    const size_t count = launch->problem->touch_count;
    if (one->memory != two->memory ||
        (!overlap(footprints[writer].written, footprints[other].read, shift) &&
         !overlap(footprints[writer].written, footprints[other].written, shift)))
        return false;
    if (!shapes || count > MOST_COMPARED || one->wild & CLSAN_WRITE || two->wild)
        return true;
    for (const struct shape *write = shapes; write < shapes + count; write++) {
        if (write->touch->argument != writer || !(write->touch->mode & CLSAN_WRITE) ||
            write->end <= write->start)
            continue;
        for (const struct shape *access = shapes; access < shapes + count; access++)
            if (access->touch->argument == other && !are_apart(write, access, shift))
                return true;
    }
    return false;
}

static void add_shapes(const struct shape *shapes, size_t count, struct footprint *footprints)
{
    for (size_t i = 0; i < count; i++) {
        const struct shape shape = with_neighbours(shapes[i], shapes, count);
        struct footprint *footprint = &footprints[shape.touch->argument];
        if (shape.start < shape.end && shape.touch->mode & CLSAN_READ)
            widen(&footprint->read, (size_t)shape.start, (size_t)shape.end, is_dense(&shape));
        if (shape.start < shape.end && shape.touch->mode & CLSAN_WRITE)
            widen(&footprint->written, (size_t)shape.start, (size_t)shape.end, is_dense(&shape));
    }
}

void find_footprints(const struct problem *problem, struct solution solution,
                     const struct range *range, const struct given *arguments, size_t count,
                     struct footprint *footprints)
{
    struct shape *shapes = solution.forms ? calloc(problem->touch_count + 1, sizeof *shapes) : NULL;
    const struct launch launch = {problem, range, arguments, solution.values, solution.forms};
    for (size_t i = 0; i < count; i++) {
        const unsigned wild =
            arguments[i].memory ? shapes ? arguments[i].wild : CLSAN_READ | CLSAN_WRITE : 0;
        footprints[i] =
            (struct footprint){.read.end = wild & CLSAN_READ ? arguments[i].value : 0,
                               .written.end = wild & CLSAN_WRITE ? arguments[i].value : 0};
    }
    for (size_t i = 0; shapes && i < problem->touch_count; i++)
        shapes[i] = shape_of(&launch, &problem->touches[i]);
    add_shapes(shapes, shapes ? problem->touch_count : 0, footprints);
    for (size_t writer = 0; writer < count; writer++)
        for (size_t other = 0; arguments[writer].memory && other < count; other++)
            if (may_conflict(&launch, shapes, footprints, writer, other))
                footprints[writer].may_race = footprints[other].may_race = true;
    free(shapes);
}
