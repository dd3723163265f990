"""A check that is proved needless would have found nothing: with and without proofs, seeded kernels
near the edges give the same findings. CLSAN_PROOF_SEEDS sets how many seeds are tried."""

import os
import random
import re

import pytest

TYPES = ["int", "int", "uint", "size_t", "long", "char", "uchar", "short", "ushort"]
IDS = [
    "global_id",
    "global_id",
    "local_id",
    "group_id",
    "global_size",
    "local_size",
    "num_groups",
    "global_offset",
]
LENGTH = 16


class Writer:
    """No signed operation overflows, since the compiler may then do as it likes."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def atom(self, names):
        number = str(self.pick(0, 1, 2, 3, 4, 7, 8, 15, 16, 17, -1, 250))
        return self.pick(
            f"({number})",
            self.pick(*names),
            names[-1],
            f"get_{self.pick(*IDS)}({self.pick(0, 0, 1)})",
        )

    def expression(self, names, depth=2):
        if depth == 0 or self.random.random() < 0.3:
            return self.atom(names)
        a, b = self.expression(names, depth - 1), self.expression(names, depth - 1)
        return self.pick(
            f"({a} + {b})",
            f"({a} - {b})",
            f"({a} * {self.pick(2, 3, -1)})",
            f"({a} / {self.pick(2, 3, '(n | 1)')})",
            f"({a} % {self.pick(16, 17, 'm')})",
            f"({a} & {b})",
            f"({a} | {b})",
            f"({a} >> {self.pick(1, 33, 'n')})",
            f"((uint){a} << {self.pick(1, 31, 32)} >> 8)",
            f"(({self.pick(*TYPES)}){a})",
            f"min((int){a}, (int){b})",
            f"max((uint){a}, (uint){b})",
            f"clamp((int){a}, {self.pick(0, -1)}, {self.pick(15, 16)})",
            f"({self.condition(names)} ? {a} : {b})",
            f"mad24((int){a} & 7, 2, (int){b})",
        )

    def condition(self, names):
        def comparison():
            sides = [
                self.pick(names[-1], *names),
                self.pick("0", "15", "16", "16u", "n", "m", self.atom(names)),
            ]
            self.random.shuffle(sides)
            return f"({sides[0]} {self.pick('<', '<=', '>', '>=', '==', '!=')} {sides[1]})"

        return self.pick(
            comparison(),
            f"!{comparison()}",
            f"({comparison()} && {comparison()})",
            f"({comparison()} || {comparison()})",
        )

    def access(self, names):
        index = self.pick(names[-1], self.expression(names))
        return (
            "sum += "
            + self.pick(
                f"in[{index}]",
                f"in[{index}]",
                f"own[{index}]",
                f"*(in + {index} - {self.atom(names)})",
                f"get(in, {index})",
                f"vload2({index}, in).y",
                f"((global uchar *)in)[{index}]",
                f"{self.condition(names)} && in[{index}]",
                f"at((View){{in, {self.atom(names)}}}, {index})",
                f"{self.pick('rows.first', 'rows.second', '(rows.first + 1)')}[{index}]",
                f"in[steps[{index} & 3] + {self.atom(names)}]",
                f"in[((int2)({index}, 1) + (int2)(1, 0)).x]",
                f"(own[{index}] = 15, in[own[{self.pick(0, 3)}] + 1])",
            )
            + ";"
        )

    def loop(self, name):
        low, high = (
            self.pick("0", "1", "get_local_id(0)", "-2"),
            self.pick("15", "16", "17", "n", "m", "16u"),
        )
        kind = self.pick("int", "long", "uint", "uchar")
        return self.pick(
            f"for ({kind} {name} = {low}; {name} {self.pick('<', '<=')} {high}; {name}{self.pick('++', ' += 3', ' += 250')})",
            f"for ({kind} {name} = {high}; {name} {self.pick('>', '>=')} {self.pick(0, 1)}; {name}{self.pick('--', ' -= 3', ' /= 2', ' >>= 1')})",
            f"for ({kind} {name} = {low}; {name} < {high}; {name} {self.pick('*= 2', '<<= 1', '*= 129')})",
        )

    def change(self, names):
        name = names[-1]
        assignment = name + self.pick(
            "++", "--", " += 2", " -= n", " /= 2", " &= 15", " >>= 1", f" = {self.atom(names)} % 64"
        )
        return self.pick(
            f"{assignment};",
            f"if ({self.condition(names)}) {assignment};",
            f"if ({self.condition(names)}) {name} = 15; else {assignment};",
            f"switch (n) {{ case 8: {assignment}; break; default: sum += in[{name}]; }}",
        )

    def block(self, names, depth):
        if depth == 0:
            return self.access(names)
        name = f"v{depth}"
        inner, wider = self.block(names, depth - 1), self.block([*names, name], depth - 1)
        change = self.pick("", "", f"{name} += 2;")
        return self.pick(
            f"{{ {self.pick(*TYPES)} {name} = {self.expression(names)} % 4096;\n{wider} }}",
            f"{{ int {name} = {self.atom(names)}; if ({self.condition([*names, name])}) {{ {change}\n{wider} }} }}",
            f"if ({self.condition(names)}) {{\n{inner} }} else {{\n{self.access(names)} }}",
            f"{{ int {name} = {self.atom(names)}; {self.change([*names, name])} {self.change([*names, name])}\n{wider} }}",
            f"{{ int {name} = {self.atom(names)}, fuel{depth} = 30; {self.loop(f'j{depth}')} {{ if (!fuel{depth}--) break;\n{wider} {self.change([*names, name])} }} }}",
            f"{{ int {name} = {self.atom(names)}, fuel{depth} = 30; while ({self.condition([*names, name])}) {{ if (!fuel{depth}--) break; {self.change([*names, name])}\n{wider} }} }}",
            f"{{ global const uint *p = in + {self.atom(names)}; int fuel{depth} = 30; {self.loop(name)} {{ if (!fuel{depth}--) break;\nsum += *p; p{self.pick('++', '--', ' += 2', ' += n')}; }} }}",
            f"do {{ if ({self.condition(names)}) break;\n{inner} }} while (0);",
            f"{{ int fuel{depth} = 30; {self.loop(name)} {{ if (!fuel{depth}--) break; {change}\n{wider} }} }}",
        )

    def kernel(self):
        body = "\n".join(self.block(["n", "m"], self.pick(1, 2, 2, 3)) for _ in range(30))
        return (
            "uint get(global const uint *p, int i) { return p[i]; }\n"
            "typedef struct { global const uint *data; int start; } View;\n"
            "uint at(View view, int i) { return view.data[(view.start + i) % 17]; }\n"
            "constant char steps[] = {0, 3, -1, 8};\n"
            "kernel void k(global uint *out, global const uint *in, int n, uint m) {\n"
            f"struct {{ uint first[{LENGTH}], second[{LENGTH}]; }} rows = {{{{4}}, {{5}}}};\n"
            f"uint sum = 0, own[{LENGTH}] = {{1, 2, 3}};\n{body}\natomic_add(out, sum);\n}}"
        )

    def launch(self):
        group, groups = self.pick(1, 2, 4), self.pick(1, 2, 4)
        return (
            f"launch(k, out, buffer({LENGTH}), {self.pick(0, 8, 15, 16, 17, -1)}, {self.pick(1, 15, 16, 17)},"
            f" size=({group * groups},), group=({group},), offset=({self.pick(0, 0, 1)},))"
        )


@pytest.mark.parametrize("seed", range(int(os.environ.get("CLSAN_PROOF_SEEDS", "3"))))
def test_proofs_hide_nothing(run, seed):
    writer = Writer(seed)
    script = (
        f"k, out = kernel({writer.kernel()!r}, '-w'), buffer(1)\n{writer.launch()}\nshow(read(out))"
    )
    run.environment["CLSAN_KEEP_TWINS"] = str(run.folder)
    proved, unproved = (
        run.script(script, ["--check=bounds", *more]) for more in ([], ["--no-proofs"])
    )
    assert proved.coverage == (1, 1), proved.errors
    summaries = [
        sorted((str(f["source"]), f["kind"], f["count"]) for f in o.findings)
        for o in (proved, unproved)
    ]
    assert summaries[0] == summaries[1]
    assert proved.shown == unproved.shown
    assert any("1" in verdicts and "0" in verdicts for verdicts in twins_of(run))


def twins_of(run):
    """For each twin that was built, which of its claims were proved."""
    texts = [path.read_text() for path in sorted(run.folder.glob("twin-*.cl"))]
    return ["".join(re.findall(r"#define __CLSAN_PROVED_\d+ (\d)", text)) for text in texts]


@pytest.mark.parametrize(
    "body",
    [
        "size_t i = get_global_id(0); if (i >= n) return; p[i] = 1;",
        "for (int i = get_local_id(0); i < n; i += get_local_size(0)) p[i] = 1;",
        "int i; for (i = n - 1; i >= 0; i--) p[i] /= n;",
        "p[clamp((int)get_global_id(0) - 1, 0, n - 1)] = 1;",
        "int i; i = get_global_id(0); i -= 2; if (i < 0) i = 0; if (i >= n) i = n - 1; p[i] = 1;",
        "int i = get_global_id(0); while (i < n) { p[i] = 1; i += get_global_size(0); }",
        "uint x = get_global_id(0), i = x - 1; if (x > 0 && x <= n) p[i] = 1;",
        "for (int i = 0; i < n; i++) *p++ = 1;",
        "p += n; for (int i = n, at = -1; i > 0; i--, at--) p[at] = 1;",
        "for (int i = 0; i < n; i += 4) vstore4(0, 0, p + i);",
    ],
)
def test_everyday_index_is_proved_until_the_arguments_break_it(run, body):
    run.environment["CLSAN_KEEP_TWINS"] = str(run.folder)
    outcome = run.script(f"""
        k, out = kernel("kernel void k(global int *p, int n) {{ {body} }}"), buffer(8)
        for n in (8, 4, 9, 8, 9):
            launch(k, out, n, size=(16,), group=(1,))""")
    first, second = twins_of(run)
    assert set(first) == {"1"} and "0" in second
    assert outcome.only("out-of-bounds")["count"] % 2 == 0
