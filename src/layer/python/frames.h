/* Python's frames, for the stacks that the layer captures. */
#pragma once
#include "os/stack.h"

/* Puts this thread's frames, if it has any, in the place of the interpreter's own. */
void add_python_frames(struct stack *stack);
