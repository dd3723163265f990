// cl-vector: arithmetic on arrays.
#include "common/device.h"
#include "common/kernels.h"
#include "common/messages.h"
#include "common/precision.h"
#include "files/npy.h"
#include "files/range.h"
#include "vector/operations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const char vector_source[];

enum { SUM = 1, SCALE, SQUARE, SINCOS, CGEMV };

static const char usage[] =
    "Usage: cl-vector sum IN [OUT]                         prints the sum of all elements\n"
    "       cl-vector scale [--alpha=A] IN OUT             A times each element\n"
    "       cl-vector square IN OUT\n"
    "       cl-vector sincos IN SINES COSINES              with one OUT, the two are stacked\n"
    "       cl-vector cgemv [--alpha=A] MATRIX VECTOR OUT  A times the complex product\n"
    "All files are .npy. All but sincos take complex numbers too.\n";

static const struct {
    const char *names;
    int least, most;
} forms[] = {
    [SUM] = {"IN, and perhaps OUT", 1, 2},
    [SCALE] = {"IN and OUT", 2, 2},
    [SQUARE] = {"IN and OUT", 2, 2},
    [SINCOS] = {"IN, and OUT or SINES and COSINES", 2, 3},
    [CGEMV] = {"MATRIX, VECTOR and OUT", 3, 3},
};

// As Python prints them: 2, 3j, (1-2j). An i serves as well as a j.
static double complex parse_complex(const char *text)
{
    const bool bracketed = *text == '(';
    double parts[2] = {0};
    const char *at = text + bracketed;
    bool valid = false;
    for (int part = 0; part < 2 && (!part || *at == '+' || *at == '-'); part++) {
        char *end;
        const double number = strtod(at, &end);
        const bool imaginary = *end == 'j' || *end == 'i';
        valid = end != at && isfinite(number) && (imaginary || !part);
        parts[imaginary] = number;
        at = end + imaginary;
        if (imaginary || !valid)
            break;
    }
    if (!valid || strcmp(at, bracketed ? ")" : "") != 0)
        misuse("--alpha takes a number such as 2, -0.5 or 1+2j, not `%s`", text);
    return complex_of(parts[0], parts[1]);
}

static void require_product(const struct array in[2], char **paths)
{
    if (in[0].rank != 2)
        fail("%s: the shape is %s, and a matrix has two axes", paths[0], array_shape_text(&in[0]));
    const size_t columns = in[0].shape[1];
    const bool is_line = in[1].rank == 1 || (in[1].rank == 2 && in[1].shape[1] == 1);
    if (!is_line || in[1].shape[0] != columns)
        fail("%s: the shape is %s, and a matrix of shape %s needs a vector of %zu", paths[1],
             array_shape_text(&in[1]), array_shape_text(&in[0]), columns);
}

static struct array sum(cl_program program, const struct array *in)
{
    const double complex total = vector_sum(program, in);
    struct array out = {.type = in->type, .is_complex = in->is_complex};
    array_allocate(&out);
    const int digits = in->type == F64 ? 17 : 9;
    array_set(&out, 0, creal(total));
    printf("%.*g", digits, creal(total));
    if (in->is_complex) {
        array_set(&out, 1, cimag(total));
        printf("%+.*gj", digits, cimag(total));
    }
    putchar('\n');
    return out;
}

// Sines, then cosines, along a new first axis.
static struct array sine_cosine(cl_program program, const struct array *in)
{
    if (in->rank == MOST_AXES)
        fail("the result would have more than %d axes", MOST_AXES);
    struct array out = {.type = in->type, .rank = in->rank + 1, .shape = {2}};
    memcpy(out.shape + 1, in->shape, (size_t)in->rank * sizeof *in->shape);
    array_allocate(&out);
    struct array cosines = {.type = in->type, .data = array_at(&out, array_values(in))};
    vector_sincos(program, in, &out, &cosines);
    return out;
}

static struct array compute(int operation, cl_program program, struct array in[2],
                            double complex alpha)
{
    if (operation == SUM)
        return sum(program, in);
    if (operation == SINCOS)
        return sine_cosine(program, in);
    struct array shape = in[operation == CGEMV];
    shape.shape[0] = in->shape[0];
    struct array out = array_like(&shape, in->type, in->is_complex);
    if (operation == SCALE)
        vector_scale(program, in, alpha, &out);
    else if (operation == SQUARE)
        vector_square(program, in, &out);
    else
        vector_cgemv(program, alpha, &in[0], &in[1], &out);
    return out;
}

int main(int argc, char **argv)
{
    const char *alpha_text = NULL;
    int precision = AS_INPUT;
    const struct setting settings[] = {
        {"alpha", "A", "a real or complex factor (default: 2 for scale, 1 for cgemv)",
         "scale|cgemv", .text = &alpha_text},
        precision_setting(&precision),
        {0},
    };
    struct command_line line = {usage, "sum|scale|square|sincos|cgemv", .settings = settings};
    options_parse(&line, argc, argv);
    const int operation = line.subcommand, inputs = operation == CGEMV ? 2 : 1;
    options_expect(&line, forms[operation].least, forms[operation].most, forms[operation].names);
    const double complex alpha = alpha_text           ? parse_complex(alpha_text)
                                 : operation == SCALE ? 2
                                                      : 1;

    struct output *outputs[2] = {0};
    for (int i = inputs; i < line.operand_count; i++)
        outputs[i - inputs] = npy_create(line.operands[i]);
    struct array in[2] = {0};
    for (int i = 0; i < inputs; i++)
        in[i] = npy_read(line.operands[i]);
    if (operation == CGEMV)
        require_product(in, line.operands);
    if (operation == SINCOS && in->is_complex)
        fail("%s: sincos takes real numbers, and these are complex", line.operands[0]);

    device_open();
    const enum type type = precision_choose(precision, in[1].type == F64 ? F64 : in->type);
    for (int i = 0; i < inputs; i++) {
        array_convert_checked(&in[i], type, 1, line.operands[i]);
        if (operation == CGEMV || cimag(alpha) != 0)
            array_make_complex(&in[i]);
    }
    cl_program program = program_build(vector_source, "%s", precision_options(type));
    struct array out = compute(operation, program, in, alpha);
    clReleaseProgram(program);
    device_close();
    if (!array_is_finite(&out) && array_is_finite(in) && (inputs == 1 || array_is_finite(&in[1])))
        note("the result overflows the range of %s",
             type == F64 ? "double" : "float; try --precision=double");

    for (size_t i = 0; i < 2 && outputs[i]; i++) {
        struct array part = outputs[1] ? *in : out;
        part.data = array_at(&out, i * array_values(in));
        npy_write(outputs[i], &part);
    }
    outputs_commit();
    array_free(&out);
    array_free(&in[1]);
    array_free(&in[0]);
    return 0;
}
