#include "rewrite/checks/passes.h"

#define PASS_ROW(name, groups) {name, groups},

void run_passes(struct twin *twin)
{
    static const struct {
        void (*run)(struct twin *twin);
        unsigned groups;
    } passes[] = {PASSES(PASS_ROW)};
    for (size_t i = 0; i < COUNT_OF(passes); i++, twin->stage++)
        if (passes[i].groups == ALWAYS || passes[i].groups & twin->program->checks)
            passes[i].run(twin);
}
