"""Writes seeded kernels whose indices pass through calls, structs, lanes, arrays, tables, pointers
and loops. Each `PROBE(number, value)` stands for a use of an index. Nothing in them is undefined."""

import random

SCALARS = ["int", "int", "uint", "uint", "size_t", "long", "char", "uchar", "short", "ushort"]
IDS = ["global_id", "global_id", "local_id", "group_id", "local_size", "num_groups"]
PRELUDE = """
typedef struct { int a; uchar b; int2 v; int row[4]; } Thing;
typedef union { int whole; uchar bytes[4]; uint other; } Pun;
typedef struct { int *to; } Link;
typedef struct { char head; struct { int near; union { int far; short half_; }; }; Thing things[2]; } Nest;
typedef enum { LOW = -2, HIGH = 9 } Level;
constant int table[8] = {3, -1, 4, 1, 15, 9, 2};
constant uchar grid[2][4] = {{7, 250, 1}, {2, 8, 18, 28}};
constant int2 moves[4] = {(int2)(1, 0), (int2)(-1, 2), (int2)(5), (int2)(0, -7)};
constant short many[40] = {9, 8, -3, [30] = 77}, plenty[40] = {9, 8, -3, 1, 60};
int limited(int x, int high) { if (x < 0) return 0; if (x > high) return high; return x; }
bool inside(int2 at, int2 size) { return all(at >= 0) && all(at < size); }
void split(uint x, uint by, int *low, int *high) { *low = x % by; *high = x / by % 999; }
void swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }
void bump(Thing *t, int i) { t->row[i & 3] += 1; t->a ^= 1; }
Thing made(int a, int b) { Thing t = {a, b, (int2)(b, a), {1, a}}; return t; }
int first_over(const int *row, int x) { for (int i = 0; i < 4; i++) if (row[i] > x) return i; return -1; }
uint reversed(uint x) { uint r = 0; for (int i = 0; i < 4; i++) r = r << 1 | (x >> i & 1); return r; }
void by_jump(int *x) { again: if (*x > 9) { *x -= 7; goto again; } }
"""


class IndexWriter:
    """Its variables stay small, so that no signed operation overflows."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.probes = 0

    def pick(self, *choices):
        """A choice that is a function is called."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def number(self):
        return f"({self.pick(0, 1, 1, 2, 3, 4, 5, 7, 8, 15, 16, -1, -2, 250)})"

    def slot(self):
        return self.pick("0", "1", "2", "3", "x & 3", "n & 3", "get_local_id(0) % 4")

    def place(self):
        return self.pick(
            *("x", "x", "y", "y", "t.a", "t.b", "t.v.y", "v.x", "v.hi.y", "v.wzy.x", "*p"),
            *("u.whole", "u.bytes[1]", "*link.to", "small"),
            lambda: self.pick(
                "nest.near", "nest.far", "nest.half_", "nest.things[n & 1].a", "flag"
            ),
            lambda: f"t.row[{self.slot()}]",
            lambda: f"row[{self.slot()}]",
        )

    def atom(self):
        return self.pick(
            *(self.number, self.place, self.place, "n", "m", "size.x", "size.y", "i", "j"),
            lambda: f"(int)get_{self.pick(*IDS)}({self.pick(0, 0, 1)})",
            lambda: f"get_{self.pick(*IDS)}(0)",
        )

    def expression(self, depth=2):
        if depth == 0 or self.random.random() < 0.25:
            return self.atom()
        a, b = self.expression(depth - 1), self.expression(depth - 1)
        small, other = f"(short){a}", f"(char){b}"
        return self.pick(
            f"((long){small} {self.pick('+', '-', '*')} {other})",
            f"((uint){a} {self.pick('+', '-', '*')} {b})",
            f"({small} + {self.number()})",
            f"({a} {self.pick('/', '%')} {self.pick(2, 3, 4, '16u', 'm', 'size.x')})",
            f"({a} {self.pick('&', '|', '^')} {self.pick(b, self.number, '~3', 'm')})",
            f"({a} >> {self.pick(1, 2, 33, 'n', b)})",
            f"((uint){a} << {self.pick(1, 4, 31, 32, 'i')})",
            f"({self.pick('~', '!', '-')}{small})",
            f"(({self.pick(*SCALARS, 'bool')}){a})",
            f"{self.pick('min', 'max', 'abs_diff', 'mul24', 'limited')}((int){small}, (int){other})",
            f"clamp((int){a}, {self.pick(0, -1)}, {self.pick(15, 'size.x')})",
            f"{self.pick('abs', 'clz', 'popcount', 'as_uint', 'reversed')}((int){a})",
            f"convert_{self.pick('uchar', 'char', 'uint')}{self.pick('', '_sat')}((long){a})",
            lambda: f"({self.condition()} ? {a} : {b})",
            f"select((int){a}, (int){b}, {self.pick('x', 'n & 1')})",
            f"{self.pick('table', 'many', 'plenty')}[{a} & 7]",
            f"{self.pick('many', 'plenty')}[(uint){a} % 40]",
            f"grid[{a} & 1][{b} & 3]",
            f"moves[{a} & 3].{self.pick('x', 'y')}",
            f"made({small}, {other}).{self.pick('a', 'b', 'v.x')}",
            f"{self.pick('as_uchar4', 'as_short2')}((int){a}).{self.pick('x', 'y')}",
            f"as_{self.pick('int', 'uint')}((short2)({small}, {other}))",
            f"as_{self.pick('uint2', 'char8')}((int2)({small}, {other})).s1",
            f"({self.pick('(Level)', '__extension__ ', f'{b} ?: ', f'(void){b}, ')}{small})",
            f"({{ int own = {a}; own & 63; }})",
            f"first_over({self.pick('row', 't.row')}, {a})",
            lambda: f"{self.vector(small, other)}.{self.pick('x', 'y')}",
        )

    def vector(self, a, b):
        pair = f"(int2)({a}, {b})"
        return self.pick(
            f"({pair} {self.pick('+', '-', '*', '<', '==', '&', '&&')} {self.pick('v.zw', 'size', 2)})",
            f"({pair} >> 1)",
            f"(!{pair})",
            f"({pair} > 2 ? size : v.yx)",
            f"select({pair}, size, {pair})",
            f"min({pair}, size)",
            f"(convert_uchar2({pair}) + (uchar2)(200))",
            f"(int4)(v.w, {pair}, 1).odd",
        )

    def condition(self):
        def comparison():
            sides = [self.pick("x", "y", "i", self.atom), self.pick("0", "3", "16u", self.atom)]
            self.random.shuffle(sides)
            return f"({sides[0]} {self.pick('<', '<=', '>', '>=', '==', '!=')} {sides[1]})"

        return self.pick(
            *(comparison, comparison, "(x & 1)", "inside((int2)(x, y), size)", "any(v.xy > size)"),
            lambda: f"!({comparison()} {self.pick('&&', '||', '&', '|')} {comparison()})",
            lambda: f"({comparison()} {self.pick('&&', '||')} {comparison()})",
        )

    def value(self):
        return self.pick(self.number, lambda: f"{self.expression()} {self.pick('% 64', '& 255')}")

    def change(self):
        return self.pick(
            lambda: f"{self.place()} = (char)({self.value()});",
            lambda: f"{self.place()} = (char)({self.value()});",
            lambda: f"{self.pick('x', 'y')} = (char)({self.value()});",
            lambda: f"{self.place()}{self.pick('++', '--', ' += 3', ' -= n', ' /= 2', ' >>= 1', ' &= 6')};",
            lambda: f"small {self.pick('*= 77', '<<= 3', '/= -2', '%= m', '-= 100u')};",
            lambda: f"v.{self.pick('xy', 'wx', 'even')} = (int2)(y % 99, {self.number()});",
            lambda: f"v[{self.slot()}] = 9;",
            lambda: f"p = {self.pick('&x', '&y', 'row + 1', '&t.a', 'n > 4 ? &x : &y')};",
            lambda: f"link.to = {self.pick('&y', 't.row + 2', 'p')};",
            lambda: f"split({self.atom()}, {self.pick(4, 'm')}, &x, &y);",
            lambda: f"swap({self.pick('&x', 'p')}, {self.pick('&y', 'row + 2')});",
            lambda: f"bump(&t, {self.atom()});",
            *("t = made(y, x);", "by_jump(&x);", "vstore2(size, 1, row);", "y = x++;"),
            *("frexp(40.0f, &y);", "y = x && (small++, 1);", "u.other = 258;"),
            *("nest.things[x & 1] = t;", "t = nest.things[1];", "((char *)&y)[1] = 1;"),
            lambda: f"{{ int pair[2] = {{x, 2, [{self.pick(0, 1)}] = 7}}; y = pair[0]; }}",
            lambda: f"for (int *at = row; at < row + 3; at++) *at += {self.number()};",
        )

    def probe(self):
        self.probes += 1
        value = self.pick("x", "y", "i", self.place, self.place, self.expression, self.expression)
        return f"\nPROBE({self.probes - 1}, {value});\n"

    def loop(self, body):
        name, kind = self.pick("i", "j"), self.pick("int", "int", "uint", "uchar", "long")
        low = self.pick("0", "0", "1", "get_local_id(0)", "-2", "250")
        high = self.pick("3", "4", "16", "n", "m", "4u", "255")
        up = self.pick("++", "++", " += 3", " += m", " += 250", " *= 2", " <<= 1")
        down = self.pick("--", "--", " -= 3", " /= 2", " >>= 1")
        tested = self.pick(name, name, name, f"{name} + 2", f"{name} - 1", f"(char){name}")
        also = self.pick("", "", ", x++", ", y -= 2", ", small += 100")
        fuel = "if (!fuel--) return;"
        return self.pick(
            f"for ({kind} {name} = 0; {name} < {self.pick(3, 4)}; {name}++{also}) {{ {body} }}",
            f"for ({kind} {name} = {low}; {tested} {self.pick('<', '<', '<=', '!=')} {high}; {name}{up}{also}) {{ {fuel} {body} }}",
            f"for ({kind} {name} = {high}; {tested} {self.pick('>', '>=', '!=')} {self.pick(0, 1)}; {name}{down}{also}) {{ {fuel} {body} }}",
            f"{{ {kind} {name} = {low}; do {{ {fuel} {body} }} while (++{name} < {high}); y = {name}; }}",
            f"{{ {kind} {name} = {high}; while ({name}--) {{ {fuel} {body} }} x = {name} % 99; }}",
            f"do {{ {body} }} while (0);",
        )

    def statement(self, depth, in_loop):
        if depth == 0:
            return self.pick(self.change, self.change, self.probe)

        def block(in_loop=in_loop):
            return " ".join(self.statement(depth - 1, in_loop) for _ in range(2)) + self.probe()

        jumps = ["break", "continue", "return"] if in_loop else ["return"]
        return self.pick(
            *(self.change, self.change, self.probe),
            lambda: f"if ({self.condition()}) {{ {block()} }}",
            lambda: f"if ({self.condition()}) {{ {block()} }} else {self.change()}",
            lambda: f"if ({self.condition()} && x > 2) {self.pick(*jumps)};",
            lambda: self.loop(block(True)),
            lambda: self.loop(block(True)),
            lambda: f"switch (x & 3) {{ case 0: {self.change()} case 1: {block()} break; {self.pick('default', 'case 2')}: {self.change()} }}",
        )

    def function(self, name):
        body = " ".join(self.statement(self.pick(0, 1, 2, 2), False) for _ in range(5))
        return f"""void {name}(PARAMETERS) {{
            int x = get_global_id(0), y = {self.pick("n", "2", "get_local_id(0)")}, *p = &x;
            int i = 1, j = 2, row[4] = {{5, x}}, fuel = 300;
            uchar small = 3;
            int4 v = (int4)(x, size, 2);
            Thing t = {{1, 2, (int2)(3, y), 4, x, 6}};
            Pun u = {{7}};
            Nest nest = {{1, {{2, {{3}}}}, {{t, {{n}}}}}};
            bool flag = n;
            Link link = {{&y}};
            {body} {self.probe()} }}\n"""

    def kernel(self, functions):
        """Its parameters are `PARAMETERS`, and it passes on `ARGUMENTS`."""
        names = [f"part{i}" for i in range(functions)]
        calls = "".join(f"{name}(ARGUMENTS); " for name in names)
        parts = "".join(self.function(name) for name in names)
        return f"{PRELUDE}{parts}kernel void k(PARAMETERS) {{ {calls}}}\n"
