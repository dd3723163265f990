#include "layer/twins/questions.h"

#include "layer/twins/macros.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"

/* Each comes with the macro that it needs, if any. The first two have no vectors. */
static const char *const scalars[][2] = {
    {"void"}, {"bool"}, {"char"},  {"uchar"}, {"short"},                 {"ushort"},
    {"int"},  {"uint"}, {"long"},  {"ulong"}, {"half", "cl_khr_fp16"}, {"double", "cl_khr_fp64"},
    {"float"}};
static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
enum { FIRST_NUMBER = 2 };

#define PROBE_HEAD "__kernel void clsan_probe(__global char *out) {\n"
#define COPY_TEXT \
    "#define CLSAN_SAY(text) for (int i = 0; i < sizeof(text); i++) out[i] = text[i];\n"

/* The comma takes off a variable's qualifiers. */
static void write_type_probe(const char *expression, struct text *source)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i][1])
            text_format(source, "#ifdef %1$s\n#pragma OPENCL EXTENSION %1$s : enable\n#endif\n",
                        scalars[i][1]);
    text_format(source,
                COPY_TEXT "#define CLSAN_TRY(type, text) if (__builtin_types_compatible_p("
                          "__typeof__(((void)0, %s)), type)) CLSAN_SAY(text)\n" PROBE_HEAD,
                expression);
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        text_format(source, "#if %s%s\n", scalars[i][1] ? "defined " : "1",
                    scalars[i][1] ? scalars[i][1] : "");
        for (size_t j = 0; j < (i < FIRST_NUMBER ? 1 : COUNT_OF(widths)); j++)
            text_format(source, "CLSAN_TRY(%1$s%2$s, \"%1$s%2$s\")\n", scalars[i][0], widths[j]);
        text_add(source, "#endif\n");
    }
    text_add(source, "}\n");
}

/* It builds only if the expression is a constant, and gives 16 hexadecimal digits. */
static void write_value_probe(const char *expression, struct text *source)
{
    text_format(source,
                "enum { clsan_is_constant = !(%1$s) };\n" PROBE_HEAD
                "for (int i = 0; i < 16; i++)\n"
                "out[i] = \"0123456789abcdef\"[(ulong)(%1$s) >> (60 - 4 * i) & 15];\n}\n",
                expression);
}

/* Appends the question's line, and gives whether that has an answer. */
static bool add_answer(struct device_context on, const char *options, const char *question,
                       struct text *macros)
{
    const char *expression = strrchr(question, *QUESTION_MARK) + 1;
    SCOPED struct text type_probe = {0}, value_probe = {0}, type = {0}, value = {0};
    write_type_probe(expression, &type_probe);
    write_value_probe(expression, &value_probe);
    const bool is_answered = ask_driver(on, options, span_of(&type_probe), &type);
    text_format(macros, "%s%s%s", question, is_answered ? "=" : "", text_string(&type));
    if (!strchr(expression, '(') &&
        word_in(text_string(&type), "bool char uchar short ushort int uint long ulong") &&
        is_answered && ask_driver(on, options, span_of(&value_probe), &value))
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
