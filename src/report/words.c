#include "report/words.h"

#define SPACES " \t\r\n\f\v"

bool words_split(const char *line, struct text *list)
{
    char quote = 0;
    while (!quote && *(line += strspn(line, SPACES)) && *line != '#') {
        SCOPED struct text word = {0};
        for (; *line && (quote || !strchr(SPACES, *line)); line++) {
            if (*line == quote)
                quote = 0;
            else if (!quote && (*line == '"' || *line == '\''))
                quote = *line;
            else
                text_add_bytes(&word, line, 1);
        }
        fields_add(list, span_of(&word));
    }
    return !quote;
}

void add_word(struct text *line, const char *word)
{
    const char *quote = strpbrk(word, SPACES "\"'#") ? "\"" : "";
    text_add(line, quote);
    for (; *word; word++)
        text_format(line, *word == '"' ? "\"'%c'\"" : "%c", *word);
    text_add(line, quote);
}
