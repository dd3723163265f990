#include "layer/twins/questions.h"

#include "layer/twins/macros.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"

static const struct {
    const char *name, *extension;
} scalars[] = {{"void", NULL},           {"bool", NULL},   {"char", NULL},  {"uchar", NULL},
               {"short", NULL},          {"ushort", NULL}, {"int", NULL},   {"uint", NULL},
               {"long", NULL},           {"ulong", NULL},  {"float", NULL}, {"half", "cl_khr_fp16"},
               {"double", "cl_khr_fp64"}};
static const char *const widths[] = {"", "2", "3", "4", "8", "16"};

/* A type's number is 1 more than its place among all pairs of those two. 0 is for any other. */
enum { FIRST_WITH_VECTORS = 2, NUMBER_BITS = 7 };

#define PROBE_HEAD "__kernel void clsan_probe(__global char *out) {\n"

/* Begins a function with `head`, and defines `clsan_type` there as the number of the expression's
 * type. The comma takes off a variable's qualifiers. */
static void begin_type_probe(const char *head, const char *expression, struct text *source)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i].extension)
            text_format(source, "#ifdef %s\n#pragma OPENCL EXTENSION %s : enable\n#endif\n",
                        scalars[i].extension, scalars[i].extension);
    text_format(source,
                "#define CLSAN_IS(type) __builtin_types_compatible_p(__typeof__(((void)0, %s)), "
                "type)\n%senum { clsan_type = 0\n",
                expression, head);
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        text_format(source, "#ifdef %s\n",
                    scalars[i].extension ? scalars[i].extension : "CLSAN_IS");
        for (size_t j = 0; j < (i < FIRST_WITH_VECTORS ? 1 : COUNT_OF(widths)); j++)
            text_format(source, "+ %zu * CLSAN_IS(%s%s)\n", 1 + i * COUNT_OF(widths) + j,
                        scalars[i].name, widths[j]);
        text_add(source, "#endif\n");
    }
    text_add(source, "};\n");
}

static unsigned number_by_running(struct device_context on, const char *options,
                                  const char *expression)
{
    SCOPED struct text source = {0}, answer = {0};
    begin_type_probe(PROBE_HEAD, expression, &source);
    text_add(&source, "*out = clsan_type;\n}\n");
    ask_driver(on, options, span_of(&source), &answer);
    return (unsigned char)*text_string(&answer);
}

/* Whether those bits of the number are `bits`. */
static bool builds_with(struct device_context on, const char *options, const char *question,
                        unsigned mask, unsigned bits)
{
    const char *parameters = strchr(question, '('), *end = strrchr(question, *QUESTION_MARK);
    SCOPED struct text head =
        text_new("void clsan_try%.*s {\n", (int)(end - parameters), parameters);
    SCOPED struct text source = {0}, answer = {0};
    begin_type_probe(text_string(&head), end + 1, &source);
    text_format(&source,
                "char " PROBE_ASSERTION "[(clsan_type & %u) == %u ? 1 : -1];\n}\n" PROBE_HEAD
                "*out = 1;\n}\n",
                mask, bits);
    return ask_driver(on, options, span_of(&source), &answer);
}

/* Only a parameter can be an image, and a function with one cannot be run. */
static unsigned number_by_building(struct device_context on, const char *options,
                                   const char *question)
{
    unsigned number = 0;
    for (unsigned bit = 1; bit < 1U << NUMBER_BITS; bit <<= 1)
        number |= builds_with(on, options, question, bit, bit) ? bit : 0;
    return builds_with(on, options, question, (1U << NUMBER_BITS) - 1, number) ? number : 0;
}

/* It builds only if the expression is a constant, and gives 16 hexadecimal digits. */
static void write_value_probe(const char *expression, struct text *source)
{
    text_format(source,
                "enum { clsan_is_constant = !(%s) };\n" PROBE_HEAD "for (int i = 0; i < 16; i++)\n"
                "out[i] = \"0123456789abcdef\"[(ulong)(%s) >> (60 - 4 * i) & 15];\n}\n",
                expression, expression);
}

/* Appends the question's line, and gives whether that has an answer. */
static bool add_answer(struct device_context on, const char *options, const char *question,
                       struct text *macros)
{
    const char *expression = strrchr(question, *QUESTION_MARK) + 1;
    const unsigned number = strstr(expression, QUESTION_PARAMETER)
                                ? number_by_building(on, options, question)
                                : number_by_running(on, options, expression);
    const bool is_answered = number && number <= COUNT_OF(scalars) * COUNT_OF(widths);
    SCOPED struct text type = {0}, probe = {0}, value = {0};
    if (is_answered)
        text_format(&type, "%s%s", scalars[(number - 1) / COUNT_OF(widths)].name,
                    widths[(number - 1) % COUNT_OF(widths)]);
    text_format(macros, "%s%s%s", question, is_answered ? "=" : "", text_string(&type));
    write_value_probe(expression, &probe);
    if (is_answered && !strchr(expression, '(') &&
        word_in(text_string(&type), "bool char uchar short ushort int uint long ulong") &&
        ask_driver(on, options, span_of(&probe), &value))
        text_format(macros, " 0x%s", text_string(&value));
    text_add(macros, "\n");
    return is_answered;
}

/* Adds the unit to the list, with a line for each of `questions`. */
static bool add_answered(struct device_context on, struct span unit, struct span questions,
                         struct text *units)
{
    const char *options = field_at(field_at(unit, UNIT_ORDER), ORDER_OPTIONS).bytes;
    SCOPED struct text macros = text_new("%s", field_at(unit, UNIT_MACROS).bytes), fields = {0};
    bool has_any = false;
    for (struct span question; fields_take(&questions, &question);)
        has_any |= add_answer(on, options, question.bytes, &macros);
    for (int i = 0; i < UNIT_FIELDS; i++)
        fields_add(&fields, i == UNIT_MACROS ? span_of(&macros) : field_at(unit, i));
    fields_add(units, span_of(&fields));
    units->failed |= macros.failed || fields.failed;
    return has_any;
}

bool answer_questions(struct device_context on, struct span wanted, struct text *units)
{
    SCOPED struct text reply = {0}, refusal = {0}, answered = {0};
    bool has_any = false;
    if (!ask_rewriter("questions", wanted, span_of(units), true, &reply, &refusal))
        return false;
    struct span questions = span_of(&reply);
    for (struct span list = span_of(units), unit; fields_take(&list, &unit);)
        has_any |= add_answered(on, unit, fields_next(&questions), &answered);
    if (!has_any || answered.failed)
        return false;
    const struct text old = *units;
    *units = answered;
    answered = old;
    return true;
}
