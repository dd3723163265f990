"""Makes correct kernels from a seed, and plants one fault in them.

A kernel is correct by construction. All arithmetic is unsigned, every index is reduced to its array,
a work-item writes only its own elements, and it reads another's only between two barriers. Barriers
stand only where the whole group goes the same way, though not always in a way that can be proved.

Some lines are *checkpoints*: each sets a bit of `seen`, which the kernel stores. So a run of the
correct kernel tells which work-items pass each checkpoint, and a fault is planted at one that is
passed. It lies behind a flag in memory, so that one checked copy of the kernel serves for a correct
launch and for a faulty one."""

import random
import re
from dataclasses import dataclass

GROUP, GROUPS, WORDS = 16, 4, 8  # a work-item owns WORDS elements of `out`; the first is `seen`
ITEMS = GROUP * GROUPS

HEAD = f"""#define GROUP {GROUP}
#define WORDS {WORDS}
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
typedef struct {{ uint key; ushort low, high; uint list[4]; uint2 pair; }} record;
typedef union {{ uint word; uchar bytes[4]; ushort2 halves; }} bits;
typedef struct {{ global uint *mine; const global uint *shared; local uint *near; uint length; }} view;
typedef struct {{ uint *ends[2]; }} cursor;
constant uint primes[8] = {{2, 3, 5, 7, 11, 13, 17, 19}};
uint pick(const uint *from, uint at) {{ return from[at % 4]; }}
void bump(uint *to, uint by) {{ if (by & 1) return; *to += by; }}
record make(uint x) {{ record r = {{x, x >> 3, 5, {{x, 1, 2}}, (uint2)(x, ~x)}}; return r; }}
uint fold(record r) {{ return r.key + r.low + r.high + r.list[r.key & 3] + r.pair.y; }}
uint look(view w, uint at) {{ return w.shared[at % w.length]; }}
const global uint *row(const global uint *base, uint y) {{ return base + y % 16 * 16; }}
uint pass_on(local uint *through, uint x, uint by)
{{
    through[get_local_id(0)] = x;
    SYNC;
    x = through[(get_local_id(0) + by) % GROUP];
    SYNC;
    return x;
}}"""
PARAMETERS = (
    "global uint *out, const global uint *in, constant uint *table, global record *records, "
    "global uint *counts, local uint *scratch, uint n"
)
ARGUMENTS = "out, in, table, records, counts, scratch, n"
VARIABLES = """const uint g = get_global_id(0), l = get_local_id(0);
uint a = in[g], b = g * 2654435761u, c = l, u = get_group_id(0), t = n;
uint list[4] = {g, l, 3, 4};
uint4 v = (uint4)(a, b, c, 9);
record r = make(b);
bits x = {a};
global uint *mine = out + g * WORDS;
view w = {mine, in, own + l, 256};"""
RESULT = "a ^ b * 3 ^ c * 5 ^ u ^ t ^ pick(list, a) ^ v.x ^ v.y ^ v.z ^ v.w ^ fold(r) ^ x.word"

# In these, E stands for any expression, U for one that a group shares, and V for a variable.
SHARED = [
    "u", "t", "n", "(uint)get_group_id(0)", "(uint)get_local_size(0)", "in[U % 256]", "table[U & 63]",
    "primes[U % 8]", "(U + U)", "(U >> 1)", "(U * 7)", "min(U, U)", "(g / GROUP)", "(g - l)",
]  # fmt: skip
VALUES = [
    "a", "b", "c", "g", "l", "U", "v.y", "v.hi.x", "r.key", "r.pair.x", "x.word", "*w.near", "own[l]",
    "(uint)x.halves.y", "(uint)x.bytes[E & 3]", "list[E % 4]", "r.list[E & 3]", "in[E % 256]",
    "table[E % 64]", "primes[E & 7]", "mine[1 + E % 7]", "w.mine[2]", "records[g].list[E & 3]",
    "(records + g)->pair.y", "row(in, E)[E & 15]", "look(w, E)", "pick(list, E)", "pick(r.list, E)",
    "fold(make(E))", "fold(records[g])", "vload4(E % 64, in).z", "vload3(E % 8, table).y",
    "(uint)((const global uchar *)in)[E % 1024]", "(E & 1 ? in + 7 : mine + 1)[1]",
    "(E + E)", "(E * E)", "(E ^ E)", "(E - E)", "(E >> (E & 7))", "(E / (E | 1))", "(E % (E % 9 + 1))",
    "(E < E ? E : E)", "(uint)(E & 2 && E & 4)", "rotate(E, E)", "clamp(E, 3u, 900u)",
    "(v.wzyx + E).s1", "shuffle(v, (uint4)(E)).x", "convert_uint((E & 255) * 0.5f)",
]  # fmt: skip
STATEMENTS = [
    "V = E;", "V += E;", "V ^= E;", "V++;", "list[E & 3] = E;", "list[E % 4] += E;", "v.xz = (uint2)(E, E);",
    "v += vload4(E % 64, in);", "v = v.yzwx / ((uint4)(E) | 1);", "v.w ^= E;", "r = make(E);", "r.high = E;",
    "r.list[E & 3] -= E;", "r = records[g];", "records[g] = r;", "records[g].list[E % 4] ^= E;",
    "records[g].pair.x = E;", "x.word = E;", "x.bytes[E % 4] = E;", "mine[1 + E % 7] = E;",
    "out[g * WORDS + 3] += E;", "w.mine[4]--;", "vstore4(v, 1, mine);", "vstore2(v.lo, E & 1, list);",
    "own[l] += E;", "*w.near = E;", "bump(&V, E);", "bump(list + E % 4, E);",
    "w.length = 1 + E % 128, w.shared = in + E % 128;", "atomic_add(counts + E % 4, E);",
    "{ uint *p = E & 1 ? &a : list + 2; *p += E; }",
    "{ cursor two = {{list, &c}}; two.ends[E & 1][0] ^= E; }",
    "{ uint4 part; part.xy = E; part = part * v + 1; V += part.y; }",
    "{ uint never, dead = never * E; if (n > 5) V = dead; }",
    "for (const global uint *p = in + E % 200, *end = p + 3; p != end;) V += *p++;",
]  # fmt: skip
GROUP_STATEMENTS = [
    "SYNC;", "u += U;", "t = U;", "V = pass_on(scratch, E, E % 64);",
    "if (U & 1 && pass_on(scratch, E, 1) & 2) V++;",
    "{ uint one = pass_on(scratch, E, 3), other = pass_on(scratch, one, l); V ^= other; }",
    "{ event_t copied = async_work_group_copy(scratch, in + U % 200, GROUP, 0);\n"
    "wait_group_events(1, &copied); V += scratch[E % GROUP]; SYNC; }",
    "scratch[l] = E; SYNC; V += scratch[E % GROUP]; SYNC;",
    "if (l == U % GROUP) *scratch = E;\nSYNC; t = *scratch; SYNC;",
    "SYNC; V ^= out[(g - l + E % GROUP) * WORDS + 5]; SYNC;",
    "scratch[l] = E;\nfor (uint s = GROUP / 2; s; s /= 2) {\nSYNC;\nif (l < s) scratch[l] += scratch[l + s];\n}\n"
    "SYNC; V += scratch[0]; SYNC;",
    "for (uint s = l; s < GROUP; s += get_local_size(0)) scratch[s] = E;\nSYNC; V -= scratch[GROUP - 1 - l]; SYNC;",
]  # fmt: skip

# The kind of finding, the statement, and who must pass its checkpoint: one work-item,
# work-items of two groups, or a whole group together.
FAULTS = [
    ("out-of-bounds", "a += in[256 + (a & 3)];", "one"),
    ("out-of-bounds", f"out[{ITEMS} * WORDS + g] = a;", "one"),
    ("out-of-bounds", "b ^= table[-1 - (int)(b & 1)];", "one"),
    ("out-of-bounds", "c += primes[8 + (c & 1)];", "one"),
    ("out-of-bounds", "list[4 + (a & 1)] = b;", "one"),
    ("out-of-bounds", "a ^= r.list[4 + (c & 1)];", "one"),
    ("out-of-bounds", "own[GROUP + l] = c;", "one"),
    ("out-of-bounds", f"records[{ITEMS} + g].key++;", "one"),
    ("out-of-bounds", "v += vload4(0, in + 253);", "one"),
    ("out-of-bounds", f"w.mine[{ITEMS} * WORDS * 4096] = b;", "one"),
    ("misaligned", "a += *(const global uint *)((const global char *)in + (a & 60) + 1);", "one"),
    ("arithmetic", "a /= n - 2;", "one"),
    ("uninitialized-read", "{ uint some[2]; some[n & 1] = 1; mine[1] += some[~n & 1]; }", "one"),
    ("uninitialized-read", "{ uint maybe; if (n > 5) maybe = 1; if (maybe > a) mine[1]++; }", "one"),
    ("data-race", "counts[4] += g + 1;", "two"),
    ("data-race", "own[GROUP - 1 - l] += g + 1; own[l] ^= 1;", "all"),
    ("barrier-divergence", "if (l & 1) SYNC;", "all"),
    ("barrier-divergence", "for (uint turn = 0; turn < l / 8; turn++) SYNC;", "all"),
]  # fmt: skip


@dataclass
class Scope:
    depth: int
    is_uniform: bool  # the whole group is here
    leave: tuple = ()  # the statements by which a work-item may leave on its own
    leave_together: tuple = ()  # and those by which only a whole group may


class Kernel:
    def __init__(self, seed):
        self.random, self.names, self.uniform_at = random.Random(seed), 0, []
        # In some, barriers stand under no condition but a loop's, and the twin keeps their flow.
        self.has_plain_barriers = seed % 4 == 0
        is_large = seed % 50 == 0
        helper = call = ""
        if is_large or seed % 7 == 2:
            helper = f"""uint helper({PARAMETERS}, local uint *own, uint *marks)
{{
#define seen (*marks)
{VARIABLES}
{self.block(self.outermost("return a;"), 2 if is_large else 1)}
#undef seen
return {RESULT};
}}"""
            test = "" if self.has_plain_barriers else self.fill("if (U % 4)")
            call = f"{test} a += helper({ARGUMENTS}, own, &seen);"
        body = self.block(self.outermost("goto end;"), 5 if is_large else 1 if helper else 2)
        self.text = f"""{HEAD}
{helper}
kernel void k({PARAMETERS})
{{
local uint own[GROUP];
uint seen = 0;
{VARIABLES}
own[l] = g;
seen |= 1u << 31;
{call}
{body}
end:
mine[0] = seen;
mine[7] += {RESULT};
}}
"""

    def outermost(self, way_out):
        return Scope(0, True, (), () if self.has_plain_barriers else (way_out,))

    def fill(self, form, depth=0):
        def part(found):
            if found[0] == "V":
                return self.random.choice("abc")
            forms = SHARED if found[0] == "U" else VALUES
            if self.random.random() < 0.15 + depth * 0.5:
                forms = [leaf for leaf in forms if not re.search(r"\b[EU]\b", leaf)]
            return self.fill(self.random.choice(forms), depth + 1)

        return re.sub(r"\b[EUV]\b", part, form)

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def block(self, scope, count=None):
        lines = [self.statement(scope) for _ in range(count or self.random.randint(1, 2))]
        if len(self.uniform_at) < 31:
            lines.insert(
                self.random.randint(0, len(lines)), f"seen |= 1u << {len(self.uniform_at)};"
            )
            self.uniform_at.append(scope.is_uniform)
        return "\n".join(lines)

    def statement(self, scope):
        chance = self.random.random()
        if chance < 0.7 - 0.27 * scope.depth:
            return self.compound(scope)
        if chance > 0.88 and scope.leave:
            return self.fill(f"if (E % 3 == 0) {self.random.choice(scope.leave)}")
        if chance > 0.93 and scope.leave_together:
            return self.fill(f"if (U % 5 == 0) {self.random.choice(scope.leave_together)}")
        together = scope.is_uniform and self.random.random() < 0.7
        return self.fill(self.random.choice(GROUP_STATEMENTS if together else STATEMENTS))

    def compound(self, outer):
        is_uniform = outer.is_uniform and self.random.random() < 0.7
        test, i, label = "U" if is_uniform else "E", self.name("i"), self.name("label")

        def inside(*exits):
            if is_uniform and self.has_plain_barriers:
                return self.block(Scope(outer.depth + 1, "continue;" in exits))
            if is_uniform:
                return self.block(Scope(outer.depth + 1, True, (), outer.leave_together + exits))
            return self.block(Scope(outer.depth + 1, False, outer.leave + exits))

        loop = ("break;", "continue;")
        forms = [
            lambda: f"if ({test} & 1) {{\n{inside()}\n}}",
            lambda: f"if ({test} % 3) {{\n{inside()}\n}} else {{\n{inside()}\n}}",
            lambda: f"for (uint {i} = {test} % 4; {i} < 3; {i}++) {{\n{inside(*loop)}\n}}",
            lambda: f"{{ uint {i} = {test} % 3;\nwhile ({i}--) {{\n{inside(*loop)}\n}} }}",
            lambda: f"{{ uint {i} = 0;\ndo {{\n{inside(*loop)}\n}} while (++{i} < {test} % 3); }}",
            lambda: f"switch ({test} % 4) {{\ncase 0:\n{inside('break;')}\ncase 2:\n{inside()}\nbreak;\n"
            f"default:\n{inside()}\n}}",
            lambda: f"if ({test} % 3 == 0) goto {label};\n{inside(f'goto {label};')}\n{label}:;",
            lambda: f"{{ uint {i} = {test} % 3;\n{label}:\n{inside()}\nif ({i}--) goto {label}; }}",
        ]
        return self.fill(self.random.choice(forms)())

    def with_fault(self, out):
        """The kind of a fault, its line, and the text with it. `out` is from the kernel without."""
        choices = []
        for checkpoint, is_uniform in [*enumerate(self.uniform_at), (31, True)]:
            if checkpoint == 31 and choices:  # all pass it, at the start
                break
            passed = [g // GROUP for g in range(ITEMS) if out[g * WORDS] >> checkpoint & 1]
            has = {"one": passed, "two": len(set(passed)) > 1, "all": is_uniform and passed}
            choices += [(checkpoint, *fault[:2]) for fault in FAULTS if has[fault[2]]]
        checkpoint, kind, statement = self.random.choice(choices)
        lines = self.text.splitlines()
        at = lines.index(f"seen |= 1u << {checkpoint};")
        lines[at] += f" if (counts[5]) {{ {statement} }}"
        return kind, at + 1, "\n".join(lines)


def script(text, then_faulty=False):
    """For tests/host.py: launches the kernel, and shows `out`, `records` and `counts`. The faulty
    launch has two dimensions, which tells its findings apart."""
    return f"""
def filled(count, *more):
    data = ints(*((i + 1) * 2654435761 % 2**32 >> i % 5 * 6 for i in range(count)), *more)
    return Handle(cl.CreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * len(data), data, None))
k = kernel({text!r}, os.environ.get("KERNEL_OPTIONS", "-w"))
for is_faulty in range({1 + then_faulty}):
    out, records, counts = filled({ITEMS * WORDS}), filled({ITEMS * 8}), filled(5, is_faulty)
    launch(k, out, filled(256), filled(64), records, counts, Local({4 * GROUP}), 2,
           size=({ITEMS}, 1)[: 1 + is_faulty], group=({GROUP}, 1)[: 1 + is_faulty])
    for result in [out, records, counts] * (not is_faulty):
        show(read(result))
"""
