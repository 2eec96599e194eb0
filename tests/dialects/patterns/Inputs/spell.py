"""Prints each kernel of a file in every spelling, as cases for check-spellings.

A kernel is written in Python's syntax, and is never run as Python. The lines of
its docstring are the case's expectations; `NOT: a b` leaves spellings out.
"""

import ast
import sys
from collections import Counter
from pathlib import Path

SPELLINGS = [
    "plain",
    "commuted",
    "transposed",
    "flat",
    "offset",
    "while",
    "memory",
    "scf",
    "affine",
]
OPS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.FloorDiv: "div",
    ast.Mod: "rem", ast.And: "and", ast.Or: "or", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt",
    ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne",
}  # fmt: skip
MIRRORS = {"add": "add", "mul": "mul", "min": "min", "max": "max", "eq": "eq", "ne": "ne",
           "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}  # fmt: skip
COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}
# Upstream's op for floats, and for integers.
UPSTREAM = {
    "add": ("addf", "addi"), "sub": ("subf", "subi"), "mul": ("mulf", "muli"),
    "div": ("divf", "divsi"), "rem": ("remf", "remsi"), "min": ("minimumf", "minsi"),
    "max": ("maximumf", "maxsi"), "neg": ("negf", ""), "and": ("", "andi"), "or": ("", "ori"),
    "select": ("select", "select"),
    "eq": ("cmpf oeq,", "cmpi eq,"), "ne": ("cmpf une,", "cmpi ne,"),
    **{name: (f"cmpf o{name},", f"cmpi s{name},") for name in ("lt", "le", "gt", "ge")},
}  # fmt: skip


def get_assigned(statements):
    return [
        node.id
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]


def get_items(subscript):
    return subscript.slice.elts if isinstance(subscript.slice, ast.Tuple) else [subscript.slice]


def join(values):
    return ", ".join(values)


class Speller:
    """A value is its name in the text; `types` holds each one's type."""

    def __init__(self, spelling):
        self.spelling = spelling
        self.upstream = spelling in ("scf", "affine")
        self.lines = []
        self.types = {}
        self.scalars = {}
        self.shapes = {}
        self.cells = {}
        self.affine = set()
        self.returned = ""

    def name(self, type_):
        value = f"%v{len(self.types)}"
        self.types[value] = type_
        return value

    def define(self, type_, text):
        value = self.name(type_)
        self.lines.append(f"{value} = {text}")
        return value

    def get_type(self, value):
        type_ = self.types[value]
        if value in self.shapes:
            rank = 1 if self.spelling == "flat" else len(self.shapes[value])
            return f"memref<{'?x' * rank}{type_}>" if self.upstream else type_
        return "i1" if self.upstream and type_ == "bool" else type_

    def get_types(self, values):
        return join(map(self.get_type, values))

    def constant(self, number, type_):
        text = repr(float(number)) if type_ == "f32" else str(number)
        if not self.upstream:
            return self.define(type_, f"const {text} : {type_}")
        text = {"inf": "0x7f800000", "-inf": "0xff800000"}.get(text, text)
        return self.define(type_, f"arith.constant {text} : {type_}")

    def cast(self, value, type_):
        """Also makes a value of a literal."""
        if not isinstance(value, str):
            return self.constant(value, type_)
        source = self.types[value]
        if source == type_:
            return value
        if self.upstream and (source, type_) == ("index", "f32"):
            return self.cast(self.cast(value, "i64"), type_)
        op = "arith.sitofp" if type_ == "f32" else "arith.index_cast"
        return self.define(
            type_, f"{op if self.upstream else 'cast'} {value} : {source} to {type_}"
        )

    def make_value(self, value):
        if isinstance(value, str):
            return value
        return self.constant(value, "f32" if isinstance(value, float) else "index")

    def apply(self, op, *operands):
        condition, operands = (operands[:1], operands[1:]) if op == "select" else ((), operands)
        known = [x for x in operands if isinstance(x, str)] or [self.make_value(operands[0])]
        type_ = self.types[known[0]]
        values = [*condition, *(self.cast(x, type_) for x in operands)]
        result = "bool" if op in COMPARISONS else type_
        if self.spelling == "commuted" and op in MIRRORS:
            op, values = MIRRORS[op], values[::-1]
        if self.upstream:
            op = f"arith.{UPSTREAM[op][type_ != 'f32']}" if op in UPSTREAM else f"math.{op}"
        return self.define(result, f"{op} {join(values)} : {self.get_type(values[-1])}")

    def arrange(self, items):
        return items[::-1] if self.spelling == "transposed" else items

    def locate(self, buffer, indices):
        """The dialect of an access, and all that follows its op."""
        indices = [self.cast(index, "index") for index in indices]
        if self.spelling == "flat":
            for size in self.shapes[buffer][1:]:
                indices[:2] = [self.apply("add", self.apply("mul", indices[0], size), indices[1])]
        is_affine = self.spelling == "affine" and self.affine.issuperset(indices)
        dialect = "affine." if is_affine else "memref." if self.upstream else ""
        return dialect, f"{buffer}[{join(self.arrange(indices))}] : {self.get_type(buffer)}"

    def find(self, node):
        if isinstance(node, ast.Name):
            return self.cells[node.id], []
        return self.scalars[node.value.id], [self.evaluate(item) for item in get_items(node)]

    def allocate(self, type_, shape):
        sizes = shape = [self.cast(size, "index") for size in shape]
        while self.spelling == "flat" and len(sizes) > 1:
            sizes = [self.apply("mul", *sizes[:2]), *sizes[2:]]
        buffer = self.name(type_)
        self.shapes[buffer] = shape
        sizes = join(self.arrange(sizes))
        op = f"memref.alloc({sizes})" if self.upstream else f"alloc [{sizes}]"
        self.lines.append(f"{buffer} = {op} : {self.get_type(buffer)}")
        return buffer

    def evaluate(self, node):
        match node:
            case ast.Constant(number):
                return number
            case ast.Name("inf"):
                return float("inf")
            case ast.Name(name) if name not in self.cells:
                return self.scalars[name]
            case ast.Name() | ast.Subscript():
                buffer, indices = self.find(node)
                dialect, place = self.locate(buffer, indices)
                return self.define(self.types[buffer], f"{dialect}load {place}")
            case ast.UnaryOp(_, operand):
                value = self.evaluate(operand)
                return self.apply("neg", value) if isinstance(value, str) else -value
            case ast.BinOp(x, op, y) | ast.Compare(x, [op], [y]) | ast.BoolOp(op, [x, y]):
                return self.apply(OPS[type(op)], self.evaluate(x), self.evaluate(y))
            case ast.IfExp(test, x, y):
                return self.apply("select", *map(self.evaluate, (test, x, y)))
            case ast.Call(ast.Name("f32" | "i32" as type_), [x]):
                return self.cast(self.evaluate(x), type_)
            case ast.Call(ast.Name("zeros"), [ast.Name(type_), *shape]):
                return self.allocate(type_, [self.evaluate(size) for size in shape])
            case ast.Call(ast.Name(op), operands):
                return self.apply(op, *map(self.evaluate, operands))
        raise SyntaxError(ast.unparse(node))

    def assign(self, target, value):
        if isinstance(target, ast.Name) and target.id not in self.cells:
            self.scalars[target.id] = self.make_value(value)
            return
        buffer, indices = self.find(target)
        value = self.cast(value, self.types[buffer])
        dialect, place = self.locate(buffer, indices)
        self.lines.append(f"{dialect}store {value}, {place}")

    def run_region(self, statements, names, bound, dialect="scf.", last=None):
        outer, self.scalars = self.scalars, {**self.scalars, **bound}
        self.run(statements)
        values = [self.scalars[name] for name in names] + ([last()] if last else [])
        self.scalars = outer
        if values:
            prefix = dialect if self.upstream else ""
            self.lines.append(f"{prefix}yield {join(values)} : {self.get_types(values)}")

    def start(self, statements):
        """The variables that statements change, their values, and their results."""
        names = [name for name in dict.fromkeys(get_assigned(statements)) if name in self.scalars]
        inits = [self.scalars[name] for name in names]
        return names, inits, [self.name(self.types[init]) for init in inits]

    def run_if(self, node):
        names, _, results = self.start([node])
        test = self.evaluate(node.test)
        head = f"{'scf.' * self.upstream}if {test}"
        self.lines.append(
            f"{join(results)} = {head} -> ({self.get_types(results)}) {{" if names else head + " {"
        )
        self.run_region(node.body, names, {})
        self.lines.append("} else {")
        self.run_region(node.orelse, names, {})
        self.lines.append("}")
        self.scalars.update(zip(names, results, strict=True))

    def run_for(self, node):
        bounds = [0, *map(self.evaluate, node.iter.args)][-2:]
        lower, upper = (self.cast(bound, "index") for bound in bounds)
        names, inits, results = self.start(node.body)
        carried = [self.name(self.types[init]) for init in inits]
        pairs = list(zip(carried, inits, strict=True))
        typed = [f"{value} = {init} : {self.types[init]}" for value, init in pairs]
        counter = index = self.name("index")
        assigned = f"{join(results)} = " if names else ""
        dialect, step = "scf.", None

        if self.spelling == "while":
            everything = [*carried, counter]
            self.lines.append(
                f"{join([*results, self.name('index')])} = "
                f"while ({join([*typed, f'{counter} = {lower} : index'])}) {{"
            )
            more = self.apply("lt", counter, upper)
            self.lines.append(
                f"condition {more}, {join(everything)} : {self.get_types(everything)}"
            )
            self.lines.append(f"}} do ({join(f'{x} : {self.types[x]}' for x in everything)}) {{")
            step = lambda: self.apply("add", counter, 1)  # noqa: E731
        elif self.upstream:
            head = f"for {counter} = {lower} to {upper}"
            if self.spelling == "affine" and bounds[0] == 0 and upper in self.affine:
                dialect, head = "affine.", f"for {counter} = 0 to {upper}"
                self.affine.add(counter)
            else:
                head += f" step {self.constant(1, 'index')}"
            if names:
                head += f" iter_args({join(map(' = '.join, pairs))}) -> ({self.get_types(inits)})"
            self.lines.append(f"{assigned}{dialect}{head} {{")
        else:
            if self.spelling == "offset":
                lower, upper = self.apply("add", lower, 1), self.apply("add", upper, 1)
            carry = f" carry({join(typed)})" if names else ""
            self.lines.append(f"{assigned}for {counter} = {lower} to {upper}{carry} {{")
            if self.spelling == "offset":
                index = self.apply("sub", counter, 1)

        bound = {node.target.id: index, **dict(zip(names, carried, strict=True))}
        self.run_region(node.body, names, bound, dialect, step)
        self.lines.append("}")
        self.scalars.update(zip(names, results, strict=True))

    def run(self, statements):
        for node in statements:
            match node:
                case ast.Assign([target], value):
                    self.assign(target, self.evaluate(value))
                case ast.AugAssign(target, op, value):
                    self.assign(target, self.evaluate(ast.BinOp(target, op, value)))
                case ast.For():
                    self.run_for(node)
                case ast.If():
                    self.run_if(node)
                case ast.Return(value):
                    result = self.evaluate(value)
                    self.lines.append(f"return {result} : {self.types[result]}")
                    self.returned = f" -> {self.types[result]}"

    def declare(self, kernel):
        """The parameters. A flat spelling takes its sizes as scalars."""
        parameters = []
        for argument in kernel.args.args:
            value, node = f"%{argument.arg}", argument.annotation
            self.scalars[argument.arg] = value
            if isinstance(node, ast.Name):
                self.types[value] = node.id
                parameters.append(f"{value}: {node.id}")
                continue
            sizes = [ast.unparse(size) for size in get_items(node)]
            self.types[value] = node.value.id
            self.shapes[value] = [int(s) if s.isdigit() else f"%{s}" for s in sizes]
            shape = (
                "?" if self.spelling == "flat" else join(map(str, self.arrange(self.shapes[value])))
            )
            parameters.append(
                f"{value}: {self.get_type(value)}"
                if self.upstream
                else f"{value}: read_write {node.value.id}[{shape}]"
            )
            for axis, size in enumerate(sizes):
                if size.isdigit() or size in self.scalars:
                    continue
                self.scalars[size] = f"%{size}"
                self.types[f"%{size}"] = "index"
                self.affine.add(f"%{size}")
                if self.spelling == "flat":
                    parameters.append(f"%{size}: index")
                elif self.upstream:
                    at = self.constant(axis, "index")
                    self.lines.append(
                        f"%{size} = memref.dim {value}, {at} : {self.get_type(value)}"
                    )
        return parameters

    def spell(self, kernel):
        parameters = self.declare(kernel)
        if self.spelling == "memory":
            # As a C compiler leaves them, every variable that changes is a cell.
            assignments = [n for n in ast.walk(kernel) if isinstance(n, ast.Assign | ast.AugAssign)]
            for name, count in Counter(get_assigned(assignments)).items():
                if count > 1:
                    self.cells[name] = self.allocate("index" if name == "at" else "f32", [])
        self.run(kernel.body)
        head = f"@{kernel.name}({join(parameters)}){self.returned} {{"
        end = [] if self.returned else ["return"]
        return "\n".join(
            [("func.func " if self.upstream else "vyre.func ") + head, *self.lines, *end, "}"]
        )


def main():
    for kernel in ast.parse(Path(sys.argv[1]).read_text()).body:
        lines = [line.strip() for line in ast.get_docstring(kernel).split(";")]
        left_out = " ".join(line for line in lines if line.startswith("NOT:")).split()
        seen = set()
        for spelling in SPELLINGS:
            text = Speller(spelling).spell(kernel)
            if spelling not in left_out and text not in seen:
                seen.add(text)
                print(f"// CASE: {kernel.name}.{spelling}")
                print(*(f"// {line}" for line in lines), text, "// -----", sep="\n")


if __name__ == "__main__":
    main()
