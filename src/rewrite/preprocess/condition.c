/* Evaluates the expression of an #if. In OpenCL C, Clang does that with 128 bits. */
#include "rewrite/preprocess/state.h"

typedef unsigned __int128 bits;

struct value {
    bits bits;
    bool is_unsigned;
};

struct reader {
    struct preprocessor *pp;
    struct pp_token next;
    int unevaluated; /* above 0 in an operand whose value does not count */
};

static struct value read_expression(struct reader *in, int least);

static struct pp_token take(struct reader *in)
{
    const struct pp_token taken = in->next;
    in->next = next_expanded(in->pp);
    return taken;
}

static struct value truth(bool is_true)
{
    return (struct value){is_true, false};
}

static int digit_value(char digit)
{
    return isdigit((unsigned char)digit)    ? digit - '0'
           : isxdigit((unsigned char)digit) ? (digit | ' ') - 'a' + 10
                                            : 16;
}

/* Reads up to `most` digits. */
static bits read_digits(const char **at, int base, int most)
{
    bits sum = 0;
    for (; most-- && digit_value(**at) < base; ++*at)
        sum = sum * (unsigned)base + (unsigned)digit_value(**at);
    return sum;
}

static struct value number(struct reader *in, const struct pp_token *token)
{
    const char *at = arena_string(token->bytes, token->length);
    const int base = starts_with_any_case(at, "0x")   ? 16
                     : starts_with_any_case(at, "0b") ? 2
                     : *at == '0'                     ? 8
                                                      : 10;
    at += base == 16 || base == 2 ? 2 : 0;
    const bits sum = read_digits(&at, base, INT_MAX);
    if (strpbrk(at, ".eEpP"))
        fail_at(in->pp, token, "floating point literal in preprocessor expression");
    if (at[strspn(at, "uUlL")])
        fail_at(in->pp, token, "invalid suffix '%s' on integer constant", at);
    return (struct value){sum, strpbrk(at, "uU") || (__int128)sum < 0};
}

static struct value character(const struct pp_token *token)
{
    static const char escapes[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    const char *at = token->bytes + 1 + (*token->bytes == 'L');
    bits sum = 0;
    int count = 0;
    for (; at < token->bytes + token->length - 1; count++) {
        const bool is_escape = *at == '\\';
        const char *named = is_escape ? strchr(escapes, *++at) : NULL;
        sum <<= CHAR_BIT;
        if (is_escape && *at == 'x') {
            at++;
            sum |= read_digits(&at, 16, INT_MAX);
        } else if (is_escape && digit_value(*at) < 8) {
            sum |= read_digits(&at, 8, 3);
        } else {
            sum |= (unsigned char)(named ? meanings[named - escapes] : *at);
            at++;
        }
    }
    const bool is_char = count == 1 && *token->bytes != 'L';
    return (struct value){is_char ? (bits)(int8_t)sum : (bits)(int32_t)sum, false};
}

bool is_defined(struct preprocessor *pp, const struct pp_token *name)
{
    if (!macro_named(pp, name))
        list_add(&pp->undefined, COPY_OF(*name));
    return macro_named(pp, name);
}

static struct value read_defined(struct reader *in)
{
    struct pp_token name = next_unexpanded(in->pp);
    const bool has_parentheses = pp_is(&name, "(");
    name = has_parentheses ? next_unexpanded(in->pp) : name;
    if (name.kind != TOKEN_WORD)
        fail_at(in->pp, &name, "macro name must be an identifier");
    in->next = has_parentheses ? next_unexpanded(in->pp) : name;
    if (has_parentheses && !pp_is(&in->next, ")"))
        fail_at(in->pp, &in->next, "missing ')' after 'defined'");
    take(in);
    return truth(is_defined(in->pp, &name));
}

static void expect(struct reader *in, const char *spelling)
{
    if (!pp_is(&in->next, spelling))
        fail_at(in->pp, &in->next, "expected '%s' in preprocessor expression", spelling);
    take(in);
}

static struct value read_operand(struct reader *in)
{
    if (pp_is(&in->next, "defined"))
        return read_defined(in);
    const struct pp_token token = take(in);
    const char first = *token.bytes;
    if (pp_in(&token, "true false"))
        return truth(first == 't');
    if (token.kind == TOKEN_WORD) {
        is_defined(in->pp, &token);
        if (pp_is(&in->next, "("))
            fail_at(in->pp, &token, "function-like macro '%.*s' is not defined", SPELLING(&token));
        return truth(false);
    }
    if (token.kind == TOKEN_LITERAL && token.bytes[first == 'L'] != '"')
        return token.bytes[first == 'L'] == '\'' ? character(&token) : number(in, &token);
    if (token.kind == TOKEN_END || first == ')')
        fail_at(in->pp, &token, "expected value in expression");
    if (!pp_in(&token, "( + - ~ !"))
        fail_at(in->pp, &token, "invalid token at start of a preprocessor expression");
    struct value value = first == '(' ? read_expression(in, 1) : read_operand(in);
    if (first == '(')
        expect(in, ")");
    value.bits = first == '-' ? -value.bits : first == '~' ? ~value.bits : value.bits;
    return first == '!' ? truth(!value.bits) : value;
}

static bits magnitude(bits value, bool is_negative)
{
    return is_negative ? -value : value;
}

static struct value apply(struct reader *in, const struct pp_token *sign, struct value left,
                          struct value right)
{
    const bool is_unsigned = left.is_unsigned || right.is_unsigned;
    const bits a = left.bits, b = right.bits;
    const int order = a == b ? 0 : (is_unsigned ? a < b : (__int128)a < (__int128)b) ? -1 : 1;
    const int shift = b > 127 ? 127 : (int)b;
    const char first = *sign->bytes;
    if (pp_is(sign, "<<"))
        return (struct value){b > 127 ? 0 : a << shift, left.is_unsigned};
    if (pp_is(sign, ">>"))
        return (struct value){left.is_unsigned ? a >> shift : (bits)((__int128)a >> shift),
                              left.is_unsigned};
    if (pp_in(sign, "&& ||"))
        return truth(first == '&' ? a && b : a || b);
    if (pp_in(sign, "< <= > >= == !="))
        return truth(!order ? sign->length == 2 && first != '!'
                            : first == '!' || first == (order < 0 ? '<' : '>'));
    if (first == '/' || first == '%') {
        if (!b && !in->unevaluated)
            fail_at(in->pp, sign, "%s by zero in preprocessor expression",
                    first == '/' ? "division" : "remainder");
        const bool a_negative = !is_unsigned && (__int128)a < 0,
                   b_negative = !is_unsigned && (__int128)b < 0;
        const bits size = b ? magnitude(a, a_negative) / magnitude(b, b_negative) : 0,
                   quotient = magnitude(size, a_negative != b_negative);
        return (struct value){first == '/' ? quotient : a - quotient * b, is_unsigned};
    }
    const bits results[] = {a + b, a - b, a * b, a & b, a | b, a ^ b};
    return first == ','
               ? right
               : (struct value){results[strcspn("+-*&|^", (char[]){first, 0})], is_unsigned};
}

/* 0 if it is no binary operator. */
static int precedence(const struct pp_token *token)
{
    static const char *const levels[] = {",", "?",     "||",        "&&",    "|",   "^",
                                         "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (token->kind == TOKEN_PUNCTUATOR && pp_in(token, levels[i]))
            return (int)i + 1;
    return 0;
}

static struct value read_branch(struct reader *in, int least, bool counts)
{
    in->unevaluated += !counts;
    const struct value value = read_expression(in, least);
    in->unevaluated -= !counts;
    return value;
}

static struct value read_expression(struct reader *in, int least)
{
    struct value left = read_operand(in);
    for (int level; (level = precedence(&in->next)) >= least;) {
        const struct pp_token sign = take(in);
        if (pp_is(&sign, "?")) {
            const struct value yes = read_branch(in, 1, left.bits);
            expect(in, ":");
            const struct value no = read_branch(in, level, !left.bits);
            left =
                (struct value){left.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
        } else {
            const bool is_decided = pp_is(&sign, left.bits ? "||" : "&&");
            left = apply(in, &sign, left, read_branch(in, level + 1, !is_decided));
        }
    }
    return left;
}

bool read_condition(struct preprocessor *pp)
{
    const struct pp_tokens line = rest_of_line(&pp->file->lexer);
    begin_context(pp, line);
    pp->in_condition = true;
    struct reader in = {pp, next_expanded(pp), 0};
    const bool is_true = read_expression(&in, 1).bits;
    if (in.next.kind != TOKEN_END)
        fail_at(pp, &in.next,
                "token is not a valid binary operator in a preprocessor subexpression");
    pp->in_condition = false;
    end_context(pp);
    free(line.at);
    return is_true;
}
