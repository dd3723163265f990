/* Lines of words, as a person types them in a variable or a file. */
#pragma once
#include "base/fields.h"

/* Splits at white space into a list of fields. Quotes of either kind keep a word together and are
 * taken off. A word that begins with a bare `#` ends the line. False if a quote is not closed. */
bool words_split(const char *line, struct text *list);

/* Appends `word` so that words_split gives it back. */
void add_word(struct text *line, const char *word);

/* Appends `word` so that a shell gives it back, in a form that is safe to print. */
void add_shell_word(struct text *line, const char *word);
