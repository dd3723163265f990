/* A long function has thousands of temporaries, each alive for a statement or two. A compiler is
 * much quicker if they share a few variables. */
#include "rewrite/emit/print.h"

/* In statements, counted in the order of the text. */
struct lifetime {
    struct ir *variable;
    unsigned first, last;
};

struct scan {
    struct list lifetimes; /* by their starts */
    unsigned statement;
};

/* The variables of one type, each as the lifetime that had it last. */
struct pool {
    struct list holders;
    size_t next;        /* those before it are taken */
    unsigned statement; /* for which that holds */
};

static void scan_tree(struct scan *scan, struct ir *ir)
{
    const bool is_written_statement = ir->kind == IR_SOURCE && ir->source->kind == NODE_STATEMENT;
    if (ir->kind == IR_VARIABLE && !ir->text) {
        if (!ir->details)
            list_add(&scan->lifetimes,
                     ir->details = NEW_WITH(struct lifetime, ir, .first = scan->statement));
        ((struct lifetime *)ir->details)->last = scan->statement;
    } else if (is_written_statement) {
        /* Statements that are printed twice have their temporaries to themselves each time. */
        if (ir->details)
            return;
        ir->details = ir;
    }
    for (int i = 0; i < ir->count; i++) {
        scan->statement += is_written_statement || ir->kind > IR_DECLARATION;
        scan_tree(scan, ir->operands[i]);
    }
}

static void give_name(struct body *body, struct pool *pool, struct lifetime *lifetime)
{
    struct ir *variable = lifetime->variable;
    if (pool->statement != lifetime->first)
        *pool = (struct pool){pool->holders, 0, lifetime->first};
    for (; pool->next < pool->holders.count; pool->next++) {
        const struct lifetime *holder = pool->holders.items[pool->next];
        if (holder->last < lifetime->first) {
            variable->text = holder->variable->text;
            pool->holders.items[pool->next] = lifetime;
            return;
        }
    }
    struct ir *declared = add_variable(body, variable->type, NULL, NULL);
    declared->align = variable->align;
    variable->text = declared->text;
    list_add(&pool->holders, lifetime);
}

void name_temporaries(struct body *body)
{
    struct scan scan = {0};
    struct map pools = {0};
    scan_tree(&scan, body->prologue);
    scan_tree(&scan, body->statements);
    LIST_EACH (struct lifetime, lifetime, scan.lifetimes) {
        const char *key =
            arena_format("%s %lld", spell(lifetime->variable->type, ""), lifetime->variable->align);
        void **pool = slot_named(&pools, key);
        give_name(body, *pool = *pool ? *pool : NEW(struct pool), lifetime);
    }
}
