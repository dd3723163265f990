/* Whether a command that moves through a trace has hit a breakpoint. */
#pragma once
#include "debug/debugger.h"

/* What has stopped a command. */
struct stop {
    bool is_hit;
    struct text lines; /* to print first */
    struct text lead;  /* of the frame's line, as in "Breakpoint 1, " */
};

/* For the step, or the fault, that comes next at the debugger's moment. */
void test_step(struct debugger *debugger, struct stop *stop);
void test_fault(struct debugger *debugger, struct stop *stop);

/* For the event from `start` to `end`, which the debugger has just passed, either way. */
void test_event(struct debugger *debugger, size_t start, size_t end, struct stop *stop);

/* Leaves one that is not hit. */
void stop_free(struct stop *stop);
