/* For test_index_bounds.py: prints what the proofs allow for the index of each `probe[index] =
 * number`.
 *
 * It is given the source of `k(global long *log, int n, uint m, int2 size)`. Each line of its input
 * is a launch: in two dimensions the offsets, the global sizes and the local sizes, and then the
 * arguments. For each it prints a line of JSON: an empty list, and for each case of each index
 * [number, least, greatest, step, a value, whether its guard is known exactly]. */
#include "../support/kernels.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/reach.h"
#include "solver/facts.h"

#include <stdio.h>
#include <stdlib.h>

struct probe {
    int number, claim;
};

static _Noreturn void stop(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    _Exit(1);
}

static struct list claim_probes(const struct program *program, struct proofs *proofs)
{
    struct list probes = {0};
    LIST_EACH (struct node, node, program->indexed) {
        const struct node *array = node->kind == NODE_ELEMENT ? indexed_array(node) : NULL;
        if (array && array->variable && strcmp(array->variable->name, "probe") == 0)
            list_add(&probes, NEW_WITH(struct probe, (int)node->parent->children[1]->integer,
                                       claim_index(proofs, node->children[1], 0)));
    }
    return probes;
}

static void print_number(wide number)
{
    const wide size = magnitude(number), scale = 1000000000000000000;
    printf(",%s", number < 0 ? "-" : "");
    if (size >= scale)
        printf("%llu", (unsigned long long)(size / scale));
    printf("%0*llu", size >= scale ? 18 : 1, (unsigned long long)(size % scale));
}

static void print_case(struct solver *solver, int number, const struct claim_case *one)
{
    enter_guard(solver, one->guard);
    const struct form *form = value_of(solver, one->term);
    const struct interval bounds = bounds_of(solver, form);
    if (solver->scope.is_empty)
        return;
    printf(",[%d", number);
    print_number(bounds.low);
    print_number(bounds.high);
    print_number(step_of(form));
    print_number(form->base);
    printf(",%d]", !solver->scope.is_loose);
}

static bool read_launch(struct range *range, struct given given[4])
{
    char line[256], *next = line;
    int32_t numbers[10];
    if (!fgets(line, sizeof line, stdin))
        return false;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = (int32_t)strtol(next, &next, 10);
    *range = (struct range){
        2, {numbers[0], numbers[1]}, {numbers[2], numbers[3], 1}, {numbers[4], numbers[5], 1}};
    for (int i = 1; i < 4; i++)
        memcpy(given[i].bytes, &numbers[5 + i], given[i].width = i == 3 ? 8 : 4);
    return true;
}

int main(int count, char **words)
{
    struct program *program = program_of(words[count - 1], 0);
    find_pointer_facts(program);
    struct proofs proofs = start_proofs(program);
    const struct list probes = claim_probes(program, &proofs);
    const struct problem problem = problem_of(&proofs);
    struct range range;
    struct given given[4] = {0};
    while (read_launch(&range, given)) {
        struct solver *solver = solver_new(&(struct instance){&problem, &range, given, 4});
        if (!solver)
            stop("there is no solver");
        printf("[[]");
        LIST_EACH (const struct probe, probe, probes) {
            if (probe->claim == NO_CLAIM)
                stop("an index has no claim");
            const struct claim claim = problem.claims[probe->claim];
            for (uint32_t i = 0; i < claim.count; i++)
                print_case(solver, probe->number, &problem.cases[claim.first + i]);
        }
        printf("]\n");
        if (solver->has_failed)
            stop("the solver ran out of room");
        solver_free(solver);
    }
    _Exit(fflush(stdout) != 0);
}
