#include "solver/footprints.h"

#include "device/records.h"
#include "solver/shapes.h"

#include <stdlib.h>
#include <string.h>

struct launch {
    const struct instance *instance;
    struct solver *solver;
    struct shape *shapes; /* NULL if no touch could be worked out */
    size_t count;
    unsigned strays; /* the kinds of access that may leave one argument for another */
    struct footprint *footprints;
};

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

static bool overlap(struct extent one, struct extent other, wide shift)
{
    return one.start < one.end && other.start < other.end && other.end + shift > one.start &&
           one.end > other.start + shift;
}

static unsigned wild_in(const struct launch *launch, size_t argument)
{
    const struct given *given = &launch->instance->arguments[argument];
    const struct problem *problem = launch->instance->problem;
    unsigned wild = given->wild | launch->strays;
    for (size_t i = 0; !launch->shapes && i < problem->touch_count; i++)
        if (problem->touches[i].argument == argument || problem->touches[i].flags & TOUCH_MAY_STRAY)
            wild |= problem->touches[i].mode;
    return given->memory ? wild : 0;
}

static bool may_conflict(const struct launch *launch, size_t writer, size_t other)
{
    const struct given *one = &launch->instance->arguments[writer],
                       *two = &launch->instance->arguments[other];
    const struct footprint *footprints = launch->footprints;
    const wide shift = (wide)two->place - one->place;
    if (one->memory != two->memory ||
        (!overlap(footprints[writer].written, footprints[other].read, shift) &&
         !overlap(footprints[writer].written, footprints[other].written, shift)))
        return false;
    if (!launch->shapes || launch->count > MOST_COMPARED || wild_in(launch, writer) & CLSAN_WRITE ||
        wild_in(launch, other))
        return true;
    const struct shape *shapes = launch->shapes, *end = shapes + launch->count;
    for (const struct shape *write = shapes; write < end; write++) {
        if (write->touch->argument != writer || !(write->touch->mode & CLSAN_WRITE))
            continue;
        for (const struct shape *access = shapes; access < end; access++)
            if (access->touch->argument == other &&
                !are_apart(launch->solver, write, access, shift))
                return true;
    }
    return false;
}

static void add_shape(const struct launch *launch, const struct shape *shape)
{
    struct footprint *footprint = &launch->footprints[shape->touch->argument];
    if (shape->start < shape->end && shape->touch->mode & CLSAN_READ)
        widen(&footprint->read, (size_t)shape->start, (size_t)shape->end, is_dense(shape));
    if (shape->start < shape->end && shape->touch->mode & CLSAN_WRITE)
        widen(&footprint->written, (size_t)shape->start, (size_t)shape->end, is_dense(shape));
}

static void find_extents(const struct launch *launch)
{
    for (size_t i = 0; i < launch->instance->argument_count; i++) {
        const size_t size = launch->instance->arguments[i].size;
        launch->footprints[i].read.end = wild_in(launch, i) & CLSAN_READ ? size : 0;
        launch->footprints[i].written.end = wild_in(launch, i) & CLSAN_WRITE ? size : 0;
    }
    for (size_t i = 0; i < launch->count; i++)
        add_shape(launch, &launch->shapes[i]);
}

static void find_races(const struct launch *launch)
{
    const struct instance *instance = launch->instance;
    for (size_t writer = 0; writer < instance->argument_count; writer++)
        for (size_t other = 0; other < instance->argument_count; other++)
            if (instance->arguments[writer].memory && may_conflict(launch, writer, other))
                launch->footprints[writer].may_race = launch->footprints[other].may_race = true;
}

void find_footprints(const struct instance *instance, struct solver *solver,
                     struct footprint *footprints)
{
    const size_t count = instance->problem->touch_count;
    struct shape *shapes = solver ? calloc(2 * count + 1, sizeof *shapes) : NULL;
    struct launch launch = {instance, solver, shapes, count, .footprints = footprints};
    for (size_t i = 0; shapes && i < count; i++) {
        const struct touch_claim *touch = &instance->problem->touches[i];
        shapes[count + i] = shapes[i] = shape_of(solver, touch);
        if (touch->flags & TOUCH_MAY_STRAY && !shapes[i].is_inside)
            launch.strays |= touch->mode;
    }
    if (!shapes || solver->has_failed)
        launch = (struct launch){instance, .footprints = footprints};
    struct launch joined = launch;
    if (launch.count) {
        enter_guard(solver, 0);
        joined.shapes += count;
        join_shapes(solver, joined.shapes, count);
    }
    memset(footprints, 0, instance->argument_count * sizeof *footprints);
    find_extents(&joined);
    find_races(&launch);
    for (size_t i = 0; shapes && i < count; i++)
        text_free(&shapes[i].trail);
    free(shapes);
}
