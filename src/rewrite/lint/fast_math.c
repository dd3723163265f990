/* Tests for NaNs and infinities, in a build whose options let the compiler assume that there are
 * none. */
#include "diagnostics/remarks.h"
#include "protocol/rewriting.h"
#include "rewrite/front/outline.h"
#include "rewrite/lint/lint.h"

/* Two calls, or two steps, that are written alike may have different values. */
static bool are_same_value(const struct token *tokens, struct operand one, struct operand other)
{
    if (one.last - one.first != other.last - other.first)
        return false;
    for (int i = 0; i <= one.last - one.first; i++) {
        const struct token *token = &tokens[one.first + i];
        if (!tokens_equal(token, &tokens[other.first + i]) ||
            (token->kind == TOKEN_WORD && token_is(token + 1, "(")) ||
            (token_in(token, "+ -") && tokens_equal(token, token + 1)))
            return false;
    }
    return true;
}

static bool is_infinity(const struct token *tokens, struct operand operand)
{
    static const char names[] = "INFINITY HUGE_VALF HUGE_VAL __builtin_inff __builtin_inf "
                                "__builtin_huge_valf __builtin_huge_val";
    bool is_named = false;
    for (int i = operand.first; i <= operand.last; i++) {
        is_named |= token_in(&tokens[i], names);
        if (!token_in(&tokens[i], names) && !token_in(&tokens[i], "( ) + - float double half"))
            return false;
    }
    return is_named;
}

/* How to name the test that an entity is; or NULL. */
static const char *test_in(const struct unit *unit, const struct entity *entity)
{
    const bool is_call = entity->kind == ENTITY_CALL;
    if (is_call && word_in(entity->name, "isnan isinf isfinite isordered isunordered"))
        return arena_format("`%s`", entity->name);
    const bool equates = is_call ? word_in(entity->name, "isequal isnotequal")
                                 : entity->operation && word_in(entity->operation, "== !=");
    if (!equates || !entity->operands[0].type || !is_made_of(entity->operands[0].type, TYPE_FLOAT))
        return NULL;
    const struct token *tokens = unit->tokens.at;
    if (are_same_value(tokens, entity->operands[0], entity->operands[1]))
        return "this comparison of a value with itself";
    return is_infinity(tokens, entity->operands[0]) || is_infinity(tokens, entity->operands[1])
               ? "this comparison with infinity"
               : NULL;
}

/* A function that nothing calls, as in a shared header, does no harm. */
void find_needless_tests(struct span stored, json_t *remarks)
{
    const char *option =
        finite_math_option(field_at(field_at(stored, UNIT_ORDER), ORDER_OPTIONS).bytes);
    if (!option)
        return;
    struct unit *unit = unit_open(stored);
    unit_parse(unit, false);
    const struct list outline = outline_of(unit);
    struct map defined = {0}, called = {0};
    LIST_EACH (struct entity, entity, outline)
        if (entity->kind == ENTITY_CALL ||
            (entity->kind == ENTITY_FUNCTION && entity->is_definition))
            *slot_named(entity->kind == ENTITY_CALL ? &called : &defined, entity->name) = entity;
    LIST_EACH (const struct entity, entity, outline) {
        const char *test = entity->function ? test_in(unit, entity) : NULL;
        if (test && !map_has(&defined, entity->name) &&
            (map_has(&called, entity->function->name) || is_kernel_entity(unit, entity->function)))
            add_remark(
                remarks, TOPIC_DOUBT, unit, entity->token,
                arena_format("%s may be compiled away, since %s lets the compiler assume "
                             "that there is no NaN or infinity",
                             test, option),
                arena_format("test the operands before the value is made, or build without %s",
                             option));
    }
}
