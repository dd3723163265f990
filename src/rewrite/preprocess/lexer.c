#include "rewrite/preprocess/lexer.h"

#include "protocol/rewriting.h"
#include "rewrite/source/tokens.h"

struct lexer lexer_for(struct span text)
{
    static const char trigraphs[] = "=()/'<>!-", meanings[] = "#[]\\^{}|~";
    text = without_byte_order_mark(text);
    char *const start = arena_string(text.bytes, text.length), *const end = start + text.length;
    struct list splices = {0};
    char *to = start;
    for (const char *at = start; at < end;) {
        const char *trigraph =
            at[0] == '?' && at[1] == '?' && at[2] ? strchr(trigraphs, at[2]) : NULL;
        const char byte = *(trigraph ? meanings + (trigraph - trigraphs) : at);
        at += trigraph ? 3 : 1;
        const char *after = byte == '\\' ? at + strspn(at, " \t\f\v") : "";
        if (*after == '\n' || *after == '\r') {
            at = after + (starts_with(after, "\r\n") ? 2 : 1);
            list_add(&splices, to);
        } else {
            /* Lines are joined once, though the scanner would take this for another splice. */
            if ((byte == '\n' || byte == '\r') && to > start && to[-1] == '\\')
                *to++ = ' ';
            *to++ = byte;
        }
    }
    *to = '\0';
    return (struct lexer){{.at = start, .end = to, .line = 1}, splices, .start = start};
}

/* The scanner takes one character of an operator, but for "->". */
static void finish_operator(struct scanner *in, const char *start)
{
    static const char *const operators[] = {
        "%:%:", "...", "<<=", ">>=", "##", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",
        "||",   "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "<:", ":>", "<%", "%>", "%:"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (*operators[i] == *start && starts_with(start, operators[i])) {
            in->at = start + strlen(operators[i]);
            return;
        }
    }
}

static void place(struct lexer *lexer, struct pp_token *token)
{
    if (lexer->line != lexer->in.line) {
        const char *at = token->bytes;
        while (at > lexer->start && at[-1] != '\n' && at[-1] != '\r')
            at--;
        lexer->line_start = at;
        lexer->line = lexer->in.line;
    }
    for (; lexer->splices_passed < lexer->splices.count; lexer->splices_passed++) {
        const char *splice = lexer->splices.items[lexer->splices_passed];
        if (splice > token->bytes)
            break;
        lexer->line_start = splice > lexer->line_start ? splice : lexer->line_start;
    }
    token->line = token->last_line = lexer->line + (int)lexer->splices_passed + lexer->shift;
    token->column = (int)(token->bytes - lexer->line_start) + 1;
}

/* The code point of the \u00e9 or \U000000e9 that is at `at`, or 0. */
static unsigned long universal_character(const char *at)
{
    const size_t digits = *at != '\\' ? 0 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
    return digits && strspn(at + 2, "0123456789abcdefABCDEF") >= digits
               ? strtoul(arena_string(at + 2, digits), NULL, 16)
               : 0;
}

/* Reads on through a name that has such characters, and spells it in UTF-8, as Clang does. */
static void finish_name(struct scanner *in, struct pp_token *token)
{
    struct text name = text_new("%.*s", SPELLING(token));
    for (unsigned long code; (code = universal_character(in->at)) >= 0x80;) {
        int more = 1 + (code >= 0x800) + (code >= 0x10000);
        text_format(&name, "%c", (char)(0xff80U >> more | code >> 6 * more));
        while (more--)
            text_format(&name, "%c", (char)(0x80 | (code >> 6 * more & 0x3f)));
        /* As a word, this takes what follows the digits too. */
        const char *rest = in->at + (in->at[1] == 'u' ? 6 : 10);
        in->at++;
        scan_token(in);
        text_add_bytes(&name, rest, (size_t)(in->at - rest));
    }
    token->length = (unsigned)name.length;
    token->bytes = arena_keep(&name).bytes;
}

static struct pp_token take(struct lexer *lexer, const char *previous_end, bool starts_line)
{
    struct scanner *in = &lexer->in;
    const char *start = in->at;
    struct pp_token token = {start, .kind = TOKEN_END, .starts_line = starts_line};
    token.after_space = start > previous_end && start[-1] != '\n' && start[-1] != '\r';
    token.after_wide_blank = in->saw_wide_blank;
    place(lexer, &token);
    if (start == in->end || *start == '\n' || *start == '\r')
        return token;
    in->saw_wide_blank = false;
    in->at += *start == 'L' && (start[1] == '"' || start[1] == '\'');
    token.kind = universal_character(start) >= 0x80 ? TOKEN_WORD : scan_token(in);
    if (token.kind == TOKEN_PUNCTUATOR)
        finish_operator(in, start);
    token.length = (unsigned)(in->at - start);
    if (token.kind == TOKEN_WORD && universal_character(in->at) >= 0x80)
        finish_name(in, &token);
    return token;
}

struct pp_token lex(struct lexer *lexer)
{
    const char *previous_end = lexer->in.at;
    return take(lexer, previous_end, skip_to_token(&lexer->in) || previous_end == lexer->start);
}

struct pp_token lex_in_line(struct lexer *lexer)
{
    const char *previous_end = lexer->in.at;
    skip_blanks(&lexer->in);
    return take(lexer, previous_end, false);
}

struct pp_token open_comment(const struct lexer *lexer)
{
    struct lexer again = {{.at = lexer->start, .end = lexer->in.open_comment, .line = 1},
                          lexer->splices,
                          .start = lexer->start,
                          .shift = lexer->shift};
    struct pp_token token;
    while ((token = lex(&again)).kind != TOKEN_END)
        continue;
    return token;
}

bool pp_in(const struct pp_token *token, const char *spellings)
{
    return token_in(&(struct token){.bytes = token->bytes, .length = token->length}, spellings);
}

void pp_add(struct pp_tokens *tokens, struct pp_token token)
{
    if (tokens->count == tokens->room) {
        check_length((size_t)tokens->room + 1);
        tokens->room = tokens->room ? 2 * tokens->room : 8;
        struct pp_token *grown = realloc(tokens->at, (size_t)tokens->room * sizeof token);
        if (!grown)
            give_up("the rewriter ran out of memory");
        tokens->at = grown;
    }
    tokens->at[tokens->count++] = token;
}

void check_length(size_t length)
{
    if (length > SOURCE_LIMIT)
        give_up("its source is past the limit of %u MiB once preprocessed", SOURCE_LIMIT >> 20);
}
