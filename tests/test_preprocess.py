"""The rewriter's preprocessor must give Clang's tokens, on Clang's lines."""

import os
import random
import re

import pytest
from fields import fields, split_fields
from preprocessors import (
    CLANG,
    Refused,
    ask,
    by_clang,
    by_clsan,
    placed_tokens,
    unit_of,
)
from support import CASES, ROOT
from tools import need

SEEDS = range(int(os.environ.get("CLSAN_MACRO_SEEDS", "3")))

HEADERS = {
    "plain.h": "plain __FILE__ __LINE__ __INCLUDE_LEVEL__ __FILE_NAME__ __BASE_FILE__",
    "once.h": "\ufeff#pragma once\r\nonce\r\n",
    "guard.h": "// first\n#ifndef GUARD\n#define GUARD\nguarded\n#endif\n",
    "half guard.h": "#ifndef HALF\n#define HALF\nfirst\n#else\nagain\n#endif\n",
    "after.h": "#ifndef AFTER\n#define AFTER\n#endif\nafter\n",
    "a/next.h": 'a\n#if __has_include_next(<next.h>)\n#include_next "next.h"\n#endif\n',
    "b/next.h": "b\n#if __has_include_next(<next.h>)\n#include_next <next.h>\n#endif\n",
    "b/up.h": '#include "../once.h"\n#include "next.h"\n#include "plain.h"\n',
    "name.h": "NAME",
    "self.h": '#include "self.h"',
}
OPTIONS = [
    "-Ia",
    "-I./a",
    "-Imissing",
    "-I./b/",
    "-DONE",
    "-DNONE=",
    "-DTWICE(x)=x+x",
    "-DGONE",
    "-UGONE",
]

SOURCES = {
    "rescanning": """
        #define n 3
        #define twice(a) twice(n * (a))
        #define other twice
        #define row row[0]
        #define open other(~
        #define apply(a) a(pair)
        #define pair 0,1
        #define same(a) a
        twice(y+1) + twice(twice(row)) % same(same(other)(0) + same)(1);
        other(n+(3,4)-pair) | open 5) & apply
            (twice)^apply(apply);
        #define left(a) a*right
        #define right(a) left(a)
        left(2)(9) same same(same)(same)(1)
        #define EMPTY
        #define LATER(f) f EMPTY
        LATER(twice)(1) same(LATER(twice)(1)) twice
        #if 1
        (2)
        #endif
        """,
    "strings": r"""
        #define text(s) # s
        #define value(s) text(s)
        #define both(a, b) #a #b
        text( f("a\0b", '\4', '"', L"\\")   /* gone */ ==
            0) text(: @\n) text() both(,) both( (a , b) , c  d )
        value(__LINE__ TWICE( 1 )NONE.NONE .ONE) value(text("q"))
        """,
    "pasting": """
        #define three(x, y, z) x ## y ## z
        three(1,2,3) three(,4,5) three(6,,7) three(8,9,) three(,,) three(<,<,=) three(1e,-,2)
        three(O,N,E) three(ONE,,) three(L,,"a") three(a b, c d, e f) three(.,5,f)
        #define hashes # ## #
        #define text(a) # a
        #define value(a) text(a)
        value(x hashes y) three(thr,ee,)(a,b,c)
        """,
    "variadic": """
        #define all(...) f(__VA_ARGS__) #__VA_ARGS__
        #define gnu(a, rest...) f(a , ## rest)
        #define only(...) f(0, ## __VA_ARGS__)
        all() all(a, (b, c),  d) gnu(1) gnu(1,) gnu(1, ONE, 3) only() only(NONE)
        #define opt(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)
        #define tail(x, ...) __VA_OPT__(a x ## x) ## b
        #define head(x, ...) a ## __VA_OPT__(x b) #__VA_OPT__(x ## x x)
        opt(1) opt(1,) opt(1, NONE) opt(1, 2, 3) tail(, 1) tail(c, 1) tail(c) head(, 1) head(c, 1)
        """,
    "neighbours": """
        #define same(a) a
        #define MINUS -
        -MINUS MINUS-MINUS> same(+)+ same(a)b same(1)e same(1e)+1 same(.)5 same(/)* same(/)/
        same(<)<= same(<<)= same(L)"a" same(=)= same(&)& same(.)same(.). 0xe+ONE 1.ONE a$ONE
        """,
    "lines": """
        #define HERE __LINE__
        #define call(a) a HERE __COUNTER__
        call(
            __LINE__ HERE
        ) next /* over
        lines */ __LINE__
        call(1
        #ifdef ONE
        #define INSIDE 2
            INSIDE
        #endif
        )
        #line 100
        __LINE__
        #define PLACE 7 "dir\\\\other.cl"
        #line PLACE
        __LINE__ __FILE__
        # 010 "ten.cl"
        __LINE__
        #
        """
    + "\n" * 12
    + "far",
    "splices": '#def\\\nine LO\\\nNG(a) \\  \n a+\\\n+b\nLONG\\\n(1) "a\\\nb" /\\\n* c *\\\n/ x\n'
    "// comment \\\nhidden\n// C:\\\\\n\nshown\n#define F\\\n(x) x\nF(2)\nlast",
    "spellings": "??=define T(a) a??(0??) ??! ??/\n b\n%:define D(a) %:a a%:%:a <: :>\n"
    'T(x) D(y) "??-" \f\vz\n/**/ # /**/ define caf\\u00e9 1\ncaf\\u00e9 ONE\\u00e9 \\U000003c0s é',
    "conditionals": """
        #if 0
        don't "stop /* here
        #bogus
        #if 1/0
        #else
        #error no
        #endif
        /*
        #endif */
        #elifdef GONE
        #elifndef ONE
        #elif defined ONE && defined(NONE) && !UNKNOWN && true && !false
        taken
        #elif 1/0
        #else
        #endif
        #define HAS defined(ONE)
        #if HAS && (0 ? 1/0 : 1 || 1%0) && -1 > 0u && 1 << 100 && 0xffffffffffffffff > -1
        wide
        #endif
        #if 'a' == 97 && '\\377' < 0 && '\\x41\\n' == 0x410a && L'\\0' == 0 && 0b11 == 03ul
        characters
        #endif
        #warning only
        """,
    "questions": """
        __has_builtin(__builtin_expect) __has_builtin(nothing) __has_attribute(overloadable)
        __has_extension(c_static_assert) __has_feature(nothing) __is_identifier(int)
        __STDC__ __STDC_VERSION__ __OPENCL_C_VERSION__ CL_VERSION_2_0 __ENDIAN_LITTLE__
        #if defined(__has_include) && __has_include("once.h") && !__has_include(<no/such.h>)
        found
        #endif
        """,
    "pragmas": r"""
        #pragma OPENCL EXTENSION ONE : enable
        #define DO(x) _Pragma(#x)
        #define same(a) a
        before DO(unroll 4) after
        same(_Pragma("note \"a\\b\"") x)
        #pragma push_macro("ONE")
        #undef ONE
        ONE
        #pragma pop_macro("ONE")
        ONE
        """,
    "includes": """
        #include "plain.h"
        #include "once.h"
        #include "link.h"
        #include <guard.h>
        #include "guard.h" // again
        #undef GUARD
        #include "guard.h"
        #include "half guard.h"
        #include "half guard.h"
        #include "after.h"
        #include "after.h"
        #include <next.h>
        #include "b/up.h"
        #define text(a) #a
        #define ANGLED <plain.h>
        #include text(plain.h)
        #include ANGLED
        #define NAME(a) wrong
        #include "name.h"
        (1)
        #include "plain.h\"""",
}

FAULTY = [
    "#error stop here",
    '\n#include "none.h"',
    '#include "self.h"',
    "#if 1\n",
    "#else",
    "#if 1\n#else\n#elif 1\n#endif",
    "#if\n#endif",
    "#if 1 / 0\n#endif",
    "#if 1.0\n#endif",
    "#if 1 2\n#endif",
    "#if F(1)\n#endif",
    "#bogus",
    "#define",
    "#define F(a, a)",
    "#define F(a) #b",
    "#define F(a) a ##",
    "TWICE(1, 2)",
    "TWICE(1",
    "#define F(a) a ## +\nF(x)",
    "a\n /* open",
]


@pytest.fixture(name="folder")
def folder_of_headers(tmp_path):
    for name, text in HEADERS.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "link.h").symlink_to("once.h")
    return tmp_path


@pytest.fixture(autouse=True)
def clang():
    need("clang", CLANG.exists())


def assert_same(source, folder, options=()):
    expected = placed_tokens(by_clang(source, folder, options))
    assert expected and placed_tokens(by_clsan(source, folder, options)) == expected


@pytest.mark.parametrize("name", SOURCES)
def test_same_as_clang(folder, name):
    source = SOURCES[name].encode()
    assert_same(source, folder, OPTIONS)
    as_saved_on_windows = b"\xef\xbb\xbf" + source.replace(b"\n", b"\r\n")
    assert by_clsan(as_saved_on_windows, folder, OPTIONS) == by_clsan(source, folder, OPTIONS)


def test_the_projects_kernels(folder):
    paths = [*(ROOT / "src").rglob("*.cl"), *(CASES / "clean").rglob("*.cl")]
    texts = [path.read_bytes() for path in sorted(paths)]
    assert_same(b"\n".join(text for text in texts if b"#include" not in text), folder)


@pytest.mark.parametrize("source", FAULTY)
def test_same_error_as_clang(folder, source):
    with pytest.raises(Refused) as clangs:
        by_clang(source.encode(), folder, OPTIONS)
    with pytest.raises(Refused) as own:
        by_clsan(source.encode(), folder, OPTIONS)
    message = re.search("error: (.*)", str(clangs.value))[1]
    assert str(own.value) == f"its source could not be preprocessed: {message}"


def random_macros(choose, prefix):
    """One line each: macros that use one another in every way, and some uses of them."""
    shapes = ["", "()", "(a)", "(a)", "(a,b)", "(...)", "(a,...)"]
    macros = {f"{prefix}{i}": choose.choice(shapes) for i in range(5)}

    def join(pieces):
        return "".join(
            piece + (" " if choose.random() < 0.7 else "/**/"[: 4 * piece[-1:].isalnum()])
            for piece in pieces
        )

    def piece(names, depth):
        roll, name = choose.random(), choose.choice(list(macros))
        if roll < 0.3 and depth < 3:
            count = macros[name].count(",") + 1 + choose.randint(-1, 1) * ("..." in macros[name])
            return f"{name}({','.join(run(names, depth + 1) for _ in range(count * (macros[name] != '()')))})"
        if roll < 0.55 and names:
            return choose.choice(names)
        if roll < 0.7 and names:
            operands = [*names, *names, prefix, "1"]
            return choose.choice(["#", f"{choose.choice(operands)} ## "]) + choose.choice(names)
        if roll < 0.8 and "__VA_ARGS__" in names and not depth:
            optional = f"__VA_OPT__({run(names, 1)})"
            return choose.choice(
                [
                    optional,
                    f"#{optional} ",
                    f"a ## {optional}",
                    f"{optional} ## a",
                    ", ## __VA_ARGS__",
                ]
            )
        return choose.choice([name, name, prefix, "1", "2", "+", "-", '"\\n"', "(x)", "()", "NONE"])

    def run(names, depth):
        return join(piece(names, depth) for _ in range(choose.randint(0, 3)))

    lines = []
    for name, shape in macros.items():
        names = re.findall(r"\w+", shape.replace("...", "__VA_ARGS__"))
        lines.append(f"#define {name}{shape} {run(names, 0)}{choose.choice([''] * 9 + ['(', ')'])}")
    return [*lines, *(run([], 0) + ")" * 9 for _ in range(4))]


def random_condition(choose, depth=0):
    if depth > 3 or choose.random() < 0.2:
        return choose.choice("0 1 2 7 3u 0x7fffffff 0xffffffffffffffff 'a' ONE UNKNOWN".split())
    a, b, c = (random_condition(choose, depth + 1) for _ in range(3))
    sign = choose.choice("+ - * / % < <= > >= == != & | ^ && ||".split())
    shift = f"({a} {choose.choice(['<<', '>>'])} {choose.randrange(70)})"
    forms = [f"{a} {sign} {b}", f"({a} {sign} {b})", f"{a} ? {b} : {c}", shift]
    return choose.choice([*forms, f"{choose.choice('-~!+')} {a}"])


@pytest.mark.parametrize("seed", SEEDS)
def test_random_macros_and_conditions(folder, seed):
    choose = random.Random(seed)
    cases = [random_macros(choose, f"m{i}_") for i in range(600)]
    cases += [[f"#if {random_condition(choose)}", f"c{i}", "#endif"] for i in range(600)]
    while True:
        source = "\n".join(f'#line 1 "{i}"\n' + "\n".join(case) for i, case in enumerate(cases))
        try:
            assert_same(source.encode(), folder, OPTIONS)
            break
        except Refused as log:
            faulty = {int(i) for i in re.findall(r"^(\d+):\d+:\d+: error", str(log), re.MULTILINE)}
            assert faulty, log
            cases = [case for i, case in enumerate(cases) if i not in faulty]
    assert len(cases) > 600


def words(text):
    return b" ".join(token for *_, tokens in placed_tokens(text) for token in tokens).decode()


def test_a_drivers_macro_is_left_for_it_unless_an_integer_or_tested(folder):
    macros = "INT_MAX=0x7fffffff\nFLT_MAX=1e38f\nCLK_FILTER_LINEAR=0x20\n__STDC__\n"
    source = b"#if CLK_FILTER_LINEAR == 32\nINT_MAX FLT_MAX CLK_FILTER_LINEAR __STDC__\n#endif"
    expected = "0x7fffffff FLT_MAX CLK_FILTER_LINEAR __STDC__"
    assert words(by_clsan(source, folder, macros=macros)) == expected


def test_pragmas_that_a_compiler_expands_keep_their_values(folder):
    source = b"#define pack 2\n#pragma pack(ONE)\n#pragma clang loop unroll_count(pack)"
    expected = "# pragma pack ( 1 ) # pragma clang loop unroll_count ( 2 )"
    assert words(by_clsan(source, folder, OPTIONS)) == expected


def test_assumed_names_are_all_that_conditionals_test(folder):
    source = b"""#define HAS(x) (cl_ ## x || defined(INNER))
        #if HAS(fast) || ONE || KNOWN || __LINE__ < 0 || __has_builtin(f)
        #ifdef SKIPPED
        #endif
        #endif"""
    assumed = split_fields(unit_of(source, folder, OPTIONS, "KNOWN\n")[4])
    assert set(assumed) == {b"HAS", b"fast", b"f", b"SKIPPED", b"cl_fast", b"INNER"}


def test_a_unit_keeps_its_headers_as_they_were(folder):
    unit = unit_of(SOURCES["includes"].encode(), folder, OPTIONS)
    (folder / "once.h").write_text("changed")
    (folder / "plain.h").unlink()
    assert split_fields(ask(b"amend", unit[1], fields(*unit))) == unit


def test_a_source_that_grows_past_the_limit_is_refused(folder):
    doubling = [f"#define m{i + 1} m{i} m{i}" for i in range(40)]
    with pytest.raises(Refused, match="past the limit of 16 MiB"):
        by_clsan("\n".join([f"#define m0 {'x' * 999}", *doubling, "m40"]).encode(), folder)
