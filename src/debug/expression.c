/* A recursive descent that evaluates as it parses. An operand that C would not evaluate gets a dry
 * run, for its type. */
#include "debug/expression.h"

#include "debug/arithmetic.h"
#include "debug/builtins.h"
#include "trace/show.h"

#define QUALIFIERS                                                                       \
    "const volatile restrict global local constant private __global __local __constant " \
    "__private"

/* From the loosest to the tightest. */
static const char *const precedence[] = {
    "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "@", "+ -", "* / %"};

static struct value conditional(struct evaluation *evaluation);

static bool takes(struct evaluation *evaluation, const char *choices)
{
    const bool is_next =
        evaluation->next->kind != TOKEN_END && word_in(evaluation->next->text, choices);
    evaluation->next += is_next;
    return is_next;
}

static _Noreturn void abandon_at_next(struct evaluation *evaluation, const char *expected)
{
    const char *found = evaluation->next->text;
    if (word_in(found, "= ++ --"))
        abandon(evaluation, "`%s` would change a value, and a trace cannot be changed.", found);
    if (!*found)
        abandon(evaluation, "The expression ends where %s should follow.", expected);
    abandon(evaluation, "The expression has `%s` in place of %s.", found, expected);
}

static void expect(struct evaluation *evaluation, const char *sign)
{
    char quoted[8];
    snprintf(quoted, sizeof quoted, "`%s`", sign);
    if (!takes(evaluation, sign))
        abandon_at_next(evaluation, quoted);
}

static const char *take_name(struct evaluation *evaluation)
{
    if (evaluation->next->kind != TOKEN_WORD)
        abandon_at_next(evaluation, "a name");
    return evaluation->next++->text;
}

static struct value character(struct evaluation *evaluation, const char *text)
{
    static const char escapes[] = "ntr0\\'\"", meanings[] = "\n\t\r\0\\'\"";
    const char *escape = strlen(text) == 4 && text[1] == '\\' ? strchr(escapes, text[2]) : NULL;
    if (!ends_with(text, "'") || (!escape && (strlen(text) != 3 || text[1] == '\\')))
        abandon(evaluation, "Cannot read the character %s.", text);
    return integer_value(evaluation, "int",
                         (uint8_t)(escape ? meanings[escape - escapes] : text[1]));
}

/* An integer has the first type that holds it, of those that its form allows. */
static struct value literal(struct evaluation *evaluation, const char *text)
{
    char *suffix;
    if (*text == '\'')
        return character(evaluation, text);
    if (strpbrk(text, starts_with_any_case(text, "0x") ? ".pP" : ".eE")) {
        const double real = strtod(text, &suffix);
        if (*suffix && !is_same_any_case(suffix, "f"))
            abandon(evaluation, "Cannot read the number %s.", text);
        return *suffix ? real_value(evaluation, "float", strtof(text, NULL))
                       : real_value(evaluation, "double", real);
    }
    errno = 0;
    const uint64_t bits = strtoull(text, &suffix, 0);
    if (errno || (*suffix && !word_in(suffix, "u U l L ul UL uL Ul lu LU")))
        abandon(evaluation, "Cannot read the number %s.", text);
    const bool is_unsigned = strpbrk(suffix, "uU"), may_be_unsigned = is_unsigned || *text == '0';
    const bool is_long = strpbrk(suffix, "lL") || bits > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
    const bool fits_signed = !is_unsigned && bits <= (is_long ? INT64_MAX : INT32_MAX);
    return integer_value(evaluation, &(is_long ? "ulong" : "uint")[fits_signed], bits);
}

static struct value variable(struct evaluation *evaluation, const char *name)
{
    struct debuggee *debuggee = evaluation->debuggee;
    const struct manifest *manifest = &debuggee->types.manifest;
    struct value value = {.is_lvalue = true,
                          .object = trace_lookup(manifest, evaluation->point, name)};
    if (value.object != NO_INDEX) {
        value.type = manifest->objects.rows[value.object].type;
        return value;
    }
    /* In any function, the kernel's buffers go by the names of its parameters. */
    for (value.object = 0; is_argument_memory(debuggee, value.object); value.object++) {
        value.type = manifest->objects.rows[value.object].type;
        if (strcmp(manifest->objects.rows[value.object].name, name) == 0 &&
            trace_object_size(debuggee->trace, value.object))
            return address_of(evaluation, value);
    }
    const json_t *macro = json_object_get(debuggee->sources.macros, name);
    if (json_is_null(macro))
        abandon(evaluation, "The macro `%s` has several definitions; write out its value.", name);
    evaluation->lack = LACKS_NAME;
    abandon(evaluation, "No variable `%s` is in scope here.", name);
}

static struct value call(struct evaluation *evaluation, const char *name)
{
    struct value arguments[MOST_CALL_ARGUMENTS];
    size_t count = 0;
    if (!takes(evaluation, ")")) {
        do
            arguments[count++] = conditional(evaluation);
        while (count < MOST_CALL_ARGUMENTS && takes(evaluation, ","));
        expect(evaluation, ")");
    }
    return call_builtin(evaluation, name, arguments, count);
}

static struct value primary(struct evaluation *evaluation)
{
    if (takes(evaluation, "(")) {
        const struct value value = conditional(evaluation);
        expect(evaluation, ")");
        return value;
    }
    if (evaluation->next->kind == TOKEN_LITERAL)
        return literal(evaluation, evaluation->next++->text);
    if (evaluation->next->kind != TOKEN_WORD)
        abandon_at_next(evaluation, "an operand");
    const char *name = take_name(evaluation);
    return takes(evaluation, "(") ? call(evaluation, name) : variable(evaluation, name);
}

static struct value postfix(struct evaluation *evaluation)
{
    for (struct value value = primary(evaluation);;) {
        if (takes(evaluation, "[")) {
            value = element_of(evaluation, value, conditional(evaluation));
            expect(evaluation, "]");
        } else if (takes(evaluation, ".")) {
            value = member_of(evaluation, value, take_name(evaluation));
        } else if (takes(evaluation, "->")) {
            value = pointee_of(evaluation, value);
            value = member_of(evaluation, value, take_name(evaluation));
        } else {
            return value;
        }
    }
}

static uint32_t take_plain_type(struct evaluation *evaluation)
{
    char name[2 * LONGEST_TOKEN];
    if (takes(evaluation, "struct union enum")) {
        const char *keyword = evaluation->next[-1].text;
        snprintf(name, sizeof name, "%.6s %s", keyword, take_name(evaluation));
    } else if (takes(evaluation, "unsigned signed")) {
        const char *lead = *evaluation->next[-1].text == 'u' ? "u" : "";
        snprintf(name, sizeof name, "%s%s", lead,
                 takes(evaluation, "char short int long") ? evaluation->next[-1].text : "int");
    } else if (evaluation->next->kind == TOKEN_WORD &&
               trace_lookup(&types_of(evaluation)->manifest, evaluation->point,
                            evaluation->next->text) == NO_INDEX) {
        snprintf(name, sizeof name, "%s", take_name(evaluation));
    } else {
        return NO_INDEX;
    }
    if (word_in(name, "short ushort long ulong"))
        takes(evaluation, "int");
    return type_named(types_of(evaluation), name);
}

/* Takes a type in brackets, if one is next; or gives NO_INDEX. */
static uint32_t take_type(struct evaluation *evaluation)
{
    const struct expression_token *start = evaluation->next;
    if (!takes(evaluation, "("))
        return NO_INDEX;
    while (takes(evaluation, QUALIFIERS))
        continue;
    uint32_t type = take_plain_type(evaluation);
    if (type == NO_INDEX) {
        evaluation->next = start;
        return type;
    }
    while (takes(evaluation, "* " QUALIFIERS))
        if (*evaluation->next[-1].text == '*')
            type = pointer_type(types_of(evaluation), type, SPACE_GENERIC);
    expect(evaluation, ")");
    return type;
}

static struct value unary(struct evaluation *evaluation)
{
    const char sign = *evaluation->next->text;
    if (takes(evaluation, "+ - ~ !"))
        return unary_operation(evaluation, sign, unary(evaluation));
    if (takes(evaluation, "* &"))
        return (sign == '*' ? pointee_of : address_of)(evaluation, unary(evaluation));
    const bool is_sizeof = takes(evaluation, "sizeof"), was_dry = evaluation->is_dry;
    uint32_t type = take_type(evaluation);
    if (!is_sizeof)
        return type == NO_INDEX ? postfix(evaluation)
                                : converted(evaluation, unary(evaluation), type);
    evaluation->is_dry = true;
    type = type == NO_INDEX ? unary(evaluation).type : type;
    evaluation->is_dry = was_dry;
    return integer_value(evaluation, "size_t", type_at(types_of(evaluation), type).size);
}

static struct value binary(struct evaluation *evaluation, size_t level)
{
    if (level == COUNT_OF(precedence))
        return unary(evaluation);
    struct value left = binary(evaluation, level + 1);
    while (takes(evaluation, precedence[level])) {
        const char *sign = evaluation->next[-1].text;
        if (word_in(sign, "&& ||")) {
            const bool was_dry = evaluation->is_dry, first = is_true(evaluation, left);
            const bool is_decided = first == (*sign == '|');
            evaluation->is_dry |= is_decided;
            const bool second = is_true(evaluation, binary(evaluation, level + 1));
            evaluation->is_dry = was_dry;
            left = integer_value(evaluation, "int", is_decided ? first : second);
        } else {
            const struct value right = binary(evaluation, level + 1);
            left = *sign == '@' ? repeated(evaluation, left, right)
                                : binary_operation(evaluation, sign, left, right);
        }
    }
    return left;
}

static struct value branch(struct evaluation *evaluation, bool is_taken)
{
    const bool was_dry = evaluation->is_dry;
    evaluation->is_dry |= !is_taken;
    struct value value = conditional(evaluation);
    if (type_of(evaluation, value).kind != DEBUG_RECORD)
        value = loaded(evaluation, value);
    evaluation->is_dry = was_dry;
    return value;
}

static struct value conditional(struct evaluation *evaluation)
{
    const struct value condition = binary(evaluation, 0);
    if (!takes(evaluation, "?"))
        return condition;
    const bool holds = is_true(evaluation, condition);
    const struct value one = branch(evaluation, holds);
    expect(evaluation, ":");
    const struct value other = branch(evaluation, !holds), chosen = holds ? one : other;
    if (type_of(evaluation, one).kind == DEBUG_POINTER || chosen.is_lvalue ||
        type_of(evaluation, other).kind == DEBUG_POINTER)
        return chosen;
    return converted(evaluation, chosen, common_type(evaluation, one, other));
}

static struct value whole(struct evaluation *evaluation, const struct expression *expression)
{
    evaluation->next = (const struct expression_token *)expression->tokens.bytes;
    evaluation->lack = LACKS_NOTHING;
    const struct value value = conditional(evaluation);
    takes(evaluation, ";");
    if (evaluation->next->kind != TOKEN_END)
        abandon_at_next(evaluation, "an operator");
    return value;
}

bool evaluate(struct evaluation *evaluation, const struct expression *expression,
              struct value *result)
{
    if (setjmp(evaluation->escape))
        return false;
    *result = whole(evaluation, expression);
    return true;
}

bool evaluate_condition(struct evaluation *evaluation, const struct expression *expression,
                        bool *holds)
{
    if (setjmp(evaluation->escape))
        return false;
    *holds = is_true(evaluation, whole(evaluation, expression));
    return true;
}

enum trace_knowledge add_evaluated(struct text *out, struct evaluation *evaluation,
                                   struct value value, char format, size_t most)
{
    struct debuggee *debuggee = evaluation->debuggee;
    const struct debug_type type = type_of(evaluation, value);
    if (value.is_lvalue)
        return add_memory(out, debuggee, evaluation->moment, value.type, value.object, value.offset,
                          format, most, &evaluation->doubt);
    if (type.kind != DEBUG_POINTER) {
        const struct span bytes = {(const char *)value.bytes, sizeof value.bytes};
        return show_value(out, debuggee->trace, evaluation->moment, value.type,
                          source_of_bytes(&bytes, format), 0, most);
    }
    if (value.object == NO_INDEX) {
        text_format(out, value.offset ? "%#llx" : "NULL", (unsigned long long)value.offset);
    } else {
        show_address(out, &debuggee->types.manifest, value.object, value.offset,
                     type_at(&debuggee->types, type.element).size);
    }
    return TRACE_KNOWN;
}
