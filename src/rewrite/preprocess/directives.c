/* Goes through the files, obeys their directives and passes on the tokens that are not skipped. */
#include "capture/directives.h"
#include "rewrite/preprocess/state.h"
#include "rewrite/source/tokens.h"

struct conditional {
    struct pp_token word;
    bool skips, is_decided, has_else;
    struct conditional *outer;
};

_Noreturn void fail_at(struct preprocessor *pp, const struct pp_token *token, const char *format,
                       ...)
{
    struct text line = text_new("%s:%d:%d: error: ", pp->file->name, token->line, token->column);
    TEXT_ADD_ARGUMENTS(&line, format);
    pp->error = arena_keep(&line).bytes;
    longjmp(pp->on_error, 1);
}

struct pp_tokens rest_of_line(struct lexer *lexer)
{
    struct pp_tokens tokens = {0};
    do
        pp_add(&tokens, lex_in_line(lexer));
    while (tokens.at[tokens.count - 1].kind != TOKEN_END);
    return tokens;
}

static bool skips(const struct inclusion *file)
{
    return file->conditional && file->conditional->skips;
}

static struct pp_token read_name(struct preprocessor *pp)
{
    const struct pp_token name = lex_in_line(&pp->file->lexer);
    if (name.kind != TOKEN_WORD)
        fail_at(pp, &name, "macro name %s",
                name.kind == TOKEN_END ? "missing" : "must be an identifier");
    return name;
}

/* Reads the test that follows #if, #ifdef, #elif or the like. */
static bool read_test(struct preprocessor *pp, const struct pp_token *word)
{
    if (pp_in(word, "if elif"))
        return read_condition(pp);
    const struct pp_token name = read_name(pp);
    if (pp->file->outermost == 1 && !pp->file->conditional->outer && pp_is(word, "ifndef"))
        pp->file->guard = name;
    return is_defined(pp, &name) != pp_in(word, "ifndef elifndef");
}

static void obey_conditional(struct preprocessor *pp, const struct pp_token *word)
{
    struct inclusion *file = pp->file;
    if (*word->bytes == 'i')
        file->conditional = NEW_WITH(struct conditional, *word, .is_decided = skips(file),
                                     .outer = file->conditional);
    struct conditional *open = file->conditional;
    if (!open)
        fail_at(pp, word, "#%.*s without #if", SPELLING(word));
    if (pp_is(word, "endif")) {
        file->conditional = open->outer;
        return;
    }
    if (open->has_else)
        fail_at(pp, word, "#%.*s after #else", SPELLING(word));
    file->outermost += !open->outer && *word->bytes == 'e';
    open->has_else = pp_is(word, "else");
    open->skips = open->is_decided || !(open->has_else || read_test(pp, word));
    open->is_decided |= !open->skips;
}

/* `#line 12 "file"` or `# 12 "file"`, from before the number. */
static void renumber(struct preprocessor *pp)
{
    struct inclusion *file = pp->file;
    const struct pp_tokens written = rest_of_line(&file->lexer), words = expand_all(pp, written);
    SCOPED struct text spelt = {0}, name = text_new("%s", file->name);
    for (int i = 0; i < words.count; i++)
        text_format(&spelt, "%.*s ", SPELLING(&words.at[i]));
    const int line = (int)read_line_directive(
        &(struct directives){.whole = span_of(&spelt), .word = text_string(&spelt)}, &name, NULL);
    if (line < 0)
        fail_at(pp, written.at, "#line directive requires a positive integer argument");
    file->lexer.shift += line - (written.at[written.count - 1].line + 1);
    file->name = arena_keep(&name).bytes;
    put_marker(&pp->out, line, file->name, "");
    free(written.at);
    free(words.at);
}

static void obey_directive(struct preprocessor *pp, const struct pp_token *hash)
{
    struct lexer *lexer = &pp->file->lexer;
    const struct lexer after_hash = *lexer;
    const struct pp_token word = lex_in_line(lexer);
    if (pp_in(&word, "if ifdef ifndef elif elifdef elifndef else endif")) {
        obey_conditional(pp, &word);
    } else if (skips(pp->file) || word.kind == TOKEN_END || pp_in(&word, "warning ident sccs")) {
        /* There is nothing to do. */
    } else if (pp_in(&word, "define undef")) {
        const struct pp_token name = read_name(pp);
        if (pp_is(&name, "defined"))
            fail_at(pp, &name, "'defined' cannot be used as a macro name");
        *macro_slot(pp, &name) = pp_is(&word, "define") ? read_definition(pp, lexer) : NULL;
    } else if (pp->in_arguments && pp_in(&word, "include include_next import pragma")) {
        fail_at(pp, &word, "embedding a #%.*s directive within macro arguments is not supported",
                SPELLING(&word));
    } else if (pp_in(&word, "include include_next import")) {
        include(pp, &word);
    } else if (pp_is(&word, "pragma")) {
        obey_pragma(pp, hash, lexer);
    } else if (pp_is(&word, "line") || isdigit((unsigned char)*word.bytes)) {
        *lexer = word.kind == TOKEN_WORD ? *lexer : after_hash;
        renumber(pp);
    } else if (pp_is(&word, "error")) {
        const char *message = lexer->in.at + strspn(lexer->in.at, " \t");
        fail_at(pp, &word, "%.*s", (int)strcspn(message, "\r\n"), message);
    } else if (pp_is(&word, "embed")) {
        fail_at(pp, &word, "#embed is not OpenCL C, and clsan does not support it");
    } else {
        fail_at(pp, &word, "invalid preprocessing directive");
    }
    skip_line(&lexer->in);
}

/* False if nothing included the file. */
static bool leave_file(struct preprocessor *pp)
{
    struct inclusion *file = pp->file, *includer = file->includer;
    if (file->lexer.in.open_comment) {
        const struct pp_token start = open_comment(&file->lexer);
        fail_at(pp, &start, "unterminated /* comment");
    }
    if (file->conditional)
        fail_at(pp, &file->conditional->word, "unterminated conditional directive");
    if (!includer)
        return false;
    if (file->outermost == 1)
        file->header->guard = file->guard;
    pp->file = includer;
    put_marker(&pp->out, lex_in_line(&includer->lexer).line + 1, includer->name, " 2");
    return true;
}

struct pp_token next_in_files(struct preprocessor *pp)
{
    for (;;) {
        struct inclusion *file = pp->file;
        const struct pp_token token = lex(&file->lexer);
        file->outermost += !file->conditional && token.kind != TOKEN_END;
        if (token.kind == TOKEN_END) {
            if (!leave_file(pp))
                return token;
        } else if (token.starts_line && is_hash(&token)) {
            obey_directive(pp, &token);
        } else if (skips(file)) {
            skip_line(&file->lexer.in);
        } else {
            return token;
        }
    }
}

void preprocess_source(struct preprocessor *pp, struct span source)
{
    pp->file = NEW_WITH(struct inclusion, NEW(struct header), lexer_for(source), "./" MAIN_FILE,
                        .name = MAIN_FILE);
    put_marker(&pp->out, 1, MAIN_FILE, "");
    for (struct pp_token token; (token = next_expanded(pp)).kind != TOKEN_END;) {
        if (pp_is(&token, "_Pragma"))
            obey_pragma_operator(pp, &token);
        else
            put_token(&pp->out, token);
    }
    text_add(&pp->out.text, "\n");
}
