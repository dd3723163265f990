#include "report/words.h"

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

/* What cannot be printed goes in octal, in the $'...' of POSIX 2024, Bash and zsh. */
void add_shell_word(struct text *line, const char *word)
{
    const bool is_escaped = !is_printable(word);
    bool is_plain = *word && *word != '=';
    for (const unsigned char *at = (const unsigned char *)word; *at; at++)
        is_plain &= *at < 0x80 && (isalnum(*at) || strchr("%+,-./:=@_", *at));
    text_add(line, is_plain ? "" : is_escaped ? "$'" : "'");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (is_escaped && (*at < ' ' || *at > '~' || strchr("'\\", *at)))
            text_format(line, "\\%03o", *at);
        else
            text_format(line, *at == '\'' ? "'\\%c'" : "%c", *at);
    }
    text_add(line, is_plain ? "" : "'");
}
