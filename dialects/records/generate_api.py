"""Write the parts of the C++ API that follow from the op records.

Usage: generate_api.py RECORDS.json FOLDER, as for generate_registry.py.
"""

import json
import re
import sys
from pathlib import Path

from generate_registry import Record, Records, enumerator, write_if_changed
from generate_spec import get_family

OPERATORS = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%",
    "and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>",
    "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}  # fmt: skip
# These are in vyre/dsl/Expr.h and vyre/dsl/Ops.h.
HAND_WRITTEN = ("neg", "not", "eq", "ne", "cast", "bitcast")
SITE = "Site site = Site::current()"


def get_kind(records: Records, op: Record) -> str:
    """The op's enumerator of NodeKind."""
    if "inputs" not in op:
        for kind in ("Atomic", "View"):
            if f"Vyre_{kind}Op" in op["!superclasses"]:
                return kind
        ends = any(trait["def"] == "Terminator" for trait in op["traits"])
        return "Terminator" if ends else get_family(op)
    inputs = records.resolve(op, "inputs")
    if op["hasWidth"]:
        return "Subgroup"
    if any(slot["rank"] >= 0 for slot in inputs):
        return "Library"
    if any(slot["type"] == "U" for slot in records.resolve(op, "outputs")):
        return "Scalar"
    return {"T": "Unary", "TT": "Binary"}.get("".join(slot["type"] for slot in inputs), "Scalar")


def declare_enum(name: str, values: dict[str, int]) -> str:
    lines = [f"  {key} = {value},\n" for key, value in (values | {"NonExhaustive": 65535}).items()]
    return f"enum class {name} : uint16_t {{\n{''.join(lines)}}};\n"


def declare_enums(records: Records) -> list[str]:
    enums = {
        name: {enumerator(op): op["id"] for op in records.ops if get_kind(records, op) == kind}
        for name, kind in (("UnOp", "Unary"), ("BinOp", "Binary"), ("AtomicOp", "Atomic"))
    }
    orders = records.resolve(records.all["Vyre_Order"], "enumerants")
    enums["Order"] = {order["symbol"]: order["value"] for order in orders}
    return [declare_enum(name, values) for name, values in enums.items()]


def cpp_type(name: str) -> str:
    others = {"bool": "bool", "index": "Idx", "f32": "float", "f64": "double", "T": "T"}
    if name in others or name in ("f16", "bf16"):
        return others.get(name, name.upper())
    return f"{'uint' if name[0] == 'u' else 'int'}{name[1:]}_t"


def function_name(op: Record) -> str:
    return enumerator(op)[0].lower() + enumerator(op)[1:]


def check_type(op: Record, name: str) -> str:
    types = ", ".join(cpp_type(each) for each in op["types"])
    return f"static_assert(detail::isAmong<T, {types}>, \"vyre: '{name}' takes {types}\");"


def define(op: Record, template: list[str], head: str, body: list[str]) -> str:
    lines = "".join(f"  {line}\n" for line in body)
    return f"/// {op['summary']}.\ntemplate <{', '.join(template)}>\n{head} {{\n{lines}}}\n"


def define_operators(records: Records, op: Record) -> list[str]:
    """With a staged left operand, with a number there, and as an assignment."""
    symbol = OPERATORS[op["opName"]]
    result = cpp_type(records.resolve(op, "outputs")[0]["type"])
    start = ["using T = detail::TypeOf<X>;", check_type(op, symbol)]
    apply = f"detail::apply<{result}>(Opcode::{enumerator(op)}, {{%s}}, y.site)"
    staged = "detail::evaluate<T>(std::forward<X>(x), y.site)"
    usual = "X &&x, detail::Arg<detail::TypeOf<X>> y"
    forms = {
        f"auto operator{symbol}({usual})": f"return {apply % f'{staged}, y.value'};",
        f"auto operator{symbol}(detail::NumberArg<detail::TypeOf<X>> y, X &&x)": (
            f"return {apply % f'y.value, {staged}'};"
        ),
    }
    if result == "T":
        forms[f"void operator{symbol}=({usual})"] = (
            f"x.assign(detail::Arg<T>({apply % f'{staged}, y.value'}, y.site));"
        )
    return [define(op, ["detail::Staged X"], head, [*start, last]) for head, last in forms.items()]


def define_atomic(op: Record) -> str:
    names = re.findall(r"%(\w+),", op["syntax"].partition("%buffer")[0])
    parameters = ", ".join(f"detail::Arg<std::type_identity_t<T>> {name}" for name in names)
    values = ", ".join(f"{name}.value" for name in names)
    return define(
        op,
        ["typename T"],
        f"Expr<T> {function_name(op)}(const detail::Ref<T> &element, {parameters})",
        [
            check_type(op, function_name(op)),
            f"return element.update(Opcode::{enumerator(op)}, {{{values}}}, {names[0]}.site);",
        ],
    )


def define_function(records: Records, op: Record) -> str:
    """T is the type of the first array or staged operand that has it, or else is named."""
    slots = records.resolve(op, "inputs")
    template = ["int64_t Width"] if op["hasWidth"] else []
    parameters, operands, deduced = [], [], []
    for slot in slots:
        name, generic, wanted = slot["name"], slot["name"].capitalize(), cpp_type(slot["type"])
        if slot["rank"] >= 0:
            template.append(f"typename {generic}")
            parameters.append(f"const Array<{generic}, {slot['rank']}> &{name}")
            writes = json.dumps(slot["access"] != "Read")
            operands.append(f"detail::pass<{wanted}, {writes}>({name})")
        else:
            template.append(f"detail::Operand {generic}")
            parameters.append(f"{generic} &&{name}")
            operands.append(f"detail::evaluate<{wanted}>(std::forward<{generic}>({name}), site)")
        if wanted == "T":
            deduced.append(generic)

    head = f"auto {function_name(op)}({', '.join(parameters)}, {SITE})"
    attributes = ", {.numbers = {Width}}" if op["hasWidth"] else ""
    start = [f"using T = detail::TypeOf<{', '.join(deduced)}>;"]
    if len(op["types"]) == 1:
        start = [f"using T = {cpp_type(op['types'][0])};"]
    elif not deduced:
        template.insert(0, "typename T")
        start, attributes = [], ", {dataTypeOf<T>}"
    elif all(slot["type"] == "T" and slot["rank"] < 0 for slot in slots):
        # So that `sqrt(2.0)` is still the C library's.
        head = f"requires({' || '.join(f'detail::Staged<{each}>' for each in deduced)})\n{head}"
    outputs = records.resolve(op, "outputs")
    result = cpp_type(outputs[0]["type"]) if outputs else "void"
    arguments = f"Opcode::{enumerator(op)}, {{{', '.join(operands)}}}, site{attributes}"
    last = f"return detail::apply<{result}>({arguments});"
    return define(op, template, head, [*start, check_type(op, function_name(op)), last])


def define_ops(records: Records) -> list[str]:
    definitions = []
    for op in records.ops:
        if op["opName"] in OPERATORS:
            definitions += define_operators(records, op)
        elif get_kind(records, op) == "Atomic":
            definitions.append(define_atomic(op))
        elif "inputs" in op and op["opName"] not in HAND_WRITTEN:
            definitions.append(define_function(records, op))
    return definitions


def main() -> None:
    records = Records(Path(sys.argv[1]))
    folder = Path(sys.argv[2])
    kinds = [f"NodeKind::{get_kind(records, op)}" for op in records.ops]
    write_if_changed(folder / "dialects/NodeKinds.inc", kinds)
    write_if_changed(folder / "vyre/OpEnums.inc", declare_enums(records), end="\n")
    write_if_changed(folder / "vyre/TypedOps.inc", define_ops(records), end="\n")


if __name__ == "__main__":
    main()
