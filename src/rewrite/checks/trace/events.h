/* The parts of a tracing twin: see trace.c. Each adds steps to a sequence, or gives a node's
 * replacement. */
#pragma once
#include "rewrite/lower/twin.h"

/* An event that needs no bytes read. Those that hold after a gap are saved. */
struct ir *event_at(unsigned point, unsigned kind, struct ir *where, struct ir *bytes);

/* Records a variable's address, if a pointer can lead to it, and the `size` first bytes of its
 * value, which are read from `from`; or none if `size` is NULL. */
void trace_variable(struct body *body, struct ir *steps, const struct variable *variable,
                    struct ir *from, struct ir *size);

/* Records where the memory of one of the kernel's arguments is. */
void trace_argument(struct body *body, struct ir *steps, const struct variable *parameter);

/* Records the value that a function returns, which is in `result`. */
void trace_result(struct body *body, struct ir *steps, const struct node *node, struct ir *result);

/* Has a marker record its load or its store, if it makes one. */
void trace_memory(struct body *body, struct ir *marker);

/* Has a statement record the steps and the declarations that it holds. */
void trace_statement(struct body *body, struct ir *statement);
