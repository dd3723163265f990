#include "report/words.h"

#include "os/file.h"
#include "os/process.h"
#include "report/print.h"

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

static bool is_printable(const char *word)
{
    json_auto_t *as_utf8 = json_string(word);
    while (*word && !control_length(word))
        word++;
    return as_utf8 && !*word;
}

void add_shell_word(struct text *line, const char *word)
{
    char *quoted OS_FREED = os_shell_word(word, is_printable(word));
    add_shown(line, quoted ? quoted : "");
}
