"""The debugger's expressions, against the host's C compiler."""

import re
import struct

from debugging import Script, capture, feed

SCALARS = {
    "char c": "-7", "uchar uc": "200", "short s": "-300", "ushort us": "65535", "int i": "-5",
    "uint u": "3000000000u", "long l": "-5000000000", "ulong ul": "18000000000000000000ul",
    "float f": "0.1f", "bool b": "2",
}  # fmt: skip
EXPRESSIONS = """
    uc + uc; (uchar)(uc + uc); c * uc; us * 2; i / 2; i % 3; i >> 1; u >> 4; uc << 20; i < u; i + u
    l + u; l < u; i < ul; ul / 7; ul + i; -u; ~uc; ~l; !c; !!f; b + b; (bool)0.5f; -c; +s; c & 0xf0
    s | uc ^ 5; 1 + 2 * 3 - 4 / 2; 1 << 2 + 1; 3 > 2 > 1; i == -5 != 0; i & 3 == 3; 10 - 3 - 2
    f * 3; f * 3.0; f + i; f == 0.1; f == 0.1f; 1 / 3.0f; 7 / 2; 7 / 2.; (int)-2.9f; (float)16777217
    (float)ul; (double)l; (short)u; (unsigned char)i; (unsigned long)c; (uint)(f * 1e10f); -0.0f
    0x7fffffff; 0x80000000; 2147483648; 010; 5u - 6; 5l - 6; 0xffffffffffffffff; 1e3; 0x1.8p1f; 'a'
    i < 0 ? i : u; i > 0 ? 1 / (i + 5) : f; i + 5 && 1 / (i + 5); i || 1 / (i + 5); sizeof c
    sizeof(c + c); sizeof(long); f / (i + 5); f / (i + 5) > f; (i + 5) / 0.0f != (i + 5) / 0.0f
"""
ORACLE = """
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>
typedef unsigned char uchar;
#define NAME(x) _Generic((x), bool: "bool", uchar: "uchar", short: "short", int: "int", \\
    uint: "uint", long: "long", ulong: "ulong", float: "float", double: "double")
#define SHOW(x) printf("%s %.21Lg\\n", NAME(x), (long double)(x));
"""


def test_expressions_are_as_a_c_compiler_has_them(run):
    declarations = "".join(f"{name} = {value}; " for name, value in SCALARS.items())
    expressions = [part.strip() for part in re.split("[;\n]", EXPRESSIONS.strip())]
    shows = "".join(f"SHOW({expression})" for expression in expressions)
    (run.folder / "oracle.c").write_text(f"{ORACLE}int main(void) {{ {declarations}{shows} }}")
    expected = run.execute(run.compile(run.folder / "oracle.c")).output.splitlines()
    folder = capture(run, f"launch(kernel('kernel void k() {{ {declarations}}}'))")
    typed = "".join(f"whatis {expression}\np {expression}\n" for expression in expressions)
    answers = feed(run, f"c\n{typed}".encode(), folder).splitlines()[-2 * len(expressions) :]

    def read(kind, digits):
        kind = kind.replace("size_t", "ulong")
        form = {"float": "f", "double": "d"}.get(kind)
        return kind, struct.pack(form, float(digits)) if form else int(digits)

    values = [line.split(" = ")[-1] for line in answers]
    found = [read(*pair) for pair in zip(values[::2], values[1::2], strict=True)]
    assert dict(zip(expressions, found, strict=True)) == {
        expression: read(*line.split())
        for expression, line in zip(expressions, expected, strict=True)
    }

    mistakes = {
        "p": "must follow", "p i +": "ends where an operand", "p (i": "`)`", "p i i": "an operator",
        "p i = 3": "cannot be changed", "p 1 / (i + 5)": "Division by zero", "p f % 2": "only integers",
        "p *i": "A pointer or an array", "p &3": "has an address", "p 09": "Cannot read",
        "p (int)1e30": "does not fit", "p i@0": "from 1 to", "p cos(f)": "Cannot call `cos`",
        "p/z i": "The formats", "p " + "(" * 600: "up to 500 tokens", "p *(int *)0": "none of the",
        "p (&i)[1] + 0": "not within", "next x": "not a number", "d 7": "No breakpoint number 7",
        "re": "Say which", "finish": "no caller", "list 50": "has no line 45",
    }  # fmt: skip
    script = Script("")
    script.mentions("c", "has ended")
    for command, words in mistakes.items():
        script.mentions(command, words)
    script.check(run, folder)
    plain = feed(run, b"si\n\np uc\n", folder)
    assert plain.endswith("uc = 200\n")
    assert feed(run, b"\xef\xbb\xbf si \r\n\r\n# a comment\r\np\tuc", folder) == plain
