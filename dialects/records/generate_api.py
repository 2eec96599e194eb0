"""Write the parts of the C++ API that follow from the op records.

Usage: generate_api.py RECORDS.json FOLDER, as for generate_registry.py.
"""

import sys
from pathlib import Path

from generate_registry import Record, Records, enumerator, write_if_changed
from generate_spec import get_family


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


def main() -> None:
    records = Records(Path(sys.argv[1]))
    folder = Path(sys.argv[2])
    kinds = [f"NodeKind::{get_kind(records, op)}" for op in records.ops]
    write_if_changed(folder / "dialects/NodeKinds.inc", kinds)
    write_if_changed(folder / "vyre/OpEnums.inc", declare_enums(records), end="\n")


if __name__ == "__main__":
    main()
