/* The tokens of inline assembly: `asm volatile ("text" : outputs : inputs : clobbers)`. */
#pragma once
#include "rewrite/source/tokens.h"

/* Whether each `asm` starts a statement. The standard leaves the word free to be a name. */
bool is_asm_keyword(struct tokens tokens);

/* Takes out of `copy`, a copy of the tokens' `text`, all that only the driver's target knows: the
 * instructions, the classes of registers and the clobbers. No token moves. */
void hide_assembly(struct tokens tokens, const char *text, char *copy);

/* Of the operand whose expression starts at the token `first`. */
bool is_output_operand(struct tokens tokens, int first);
bool is_memory_operand(struct tokens tokens, int first);

/* Whether the instructions of the statement at `keyword` may touch memory, or order it. */
bool has_memory_instruction(struct tokens tokens, int keyword);
