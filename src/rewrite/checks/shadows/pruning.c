/* Has the preprocessor drop the steps for shadows that a variant lacks. They are most of a twin's
 * text, and PoCL preprocesses that in every run, even where it has the result in its cache. */
#include "protocol/rewriting.h"
#include "rewrite/checks/passes.h"

#define ANY_SHADOWS "(" RACE_SHADOWS_MACRO " | " INIT_SHADOWS_MACRO ")"

/* Macros that do nothing unless one of their `regions` has one of these shadows. */
static const struct {
    const char *name, *shadows;
    int regions; /* which argument */
    const char *absent;
} macros[] = {
    {"__CLSAN_TOUCH", ANY_SHADOWS, 1, "(a, b, c, d, e, f, g, h, i) 0ul"},
    {"__CLSAN_IF_UNSET", INIT_SHADOWS_MACRO, 0, "(a, b) 0ul"},
    {"__CLSAN_STORE", INIT_SHADOWS_MACRO, 0, "(a, b, c) 0ul"},
    {"__CLSAN_STORE_IN", INIT_SHADOWS_MACRO, 0, "(a, b, c, d, e, f) 0ul"},
    {"__CLSAN_USE", INIT_SHADOWS_MACRO, 0, "(a, b, c) (void)0"},
    {"__CLSAN_SET_MASK", INIT_SHADOWS_MACRO, 0, "(a, b, c) (void)0"},
    {"__CLSAN_WHERE_UNSET", INIT_SHADOWS_MACRO, 0, "(a, b, c) (void)0"},
};

static struct ir *visit(struct body *body, struct ir *ir)
{
    for (size_t i = 0; ir->kind == IR_CALL && i < COUNT_OF(macros); i++) {
        if (strcmp(ir->text, macros[i].name) != 0)
            continue;
        const char *regions = ir->operands[macros[i].regions]->text;
        const struct alternative forms[] = {{arena_format("%s & %s", macros[i].shadows, regions),
                                             arena_format(" %s", macros[i].name)},
                                            {NULL, macros[i].absent}};
        ir->text = choose_macro(body->twin, forms);
        break;
    }
    return ir;
}

const struct pass pruning_pass = {.visit = visit};
