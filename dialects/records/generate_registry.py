"""Write the opcodes and the op registry from the op records.

Usage: generate_registry.py RECORDS.json FOLDER, where RECORDS.json is the
output of `llvm-tblgen --dump-json All.td`.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

Record = dict[str, Any]


class Records:
    """The op records in order of id, and the records that they refer to."""

    def __init__(self, path: Path) -> None:
        self.all: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        names = self.all["!instanceof"]["Vyre_Op"]
        self.ops: list[Record] = sorted((self.all[name] for name in names), key=lambda op: op["id"])
        for first, second in pairwise(self.ops):
            if first["id"] == second["id"]:
                sys.exit(f"'{first['opName']}' and '{second['opName']}' share the id {first['id']}")

    def resolve(self, op: Record, field: str) -> list[Record]:
        return [self.all[item["def"]] for item in op.get(field, [])]


def enumerator(op: Record) -> str:
    return str(op["!name"]).removeprefix("Vyre_").removesuffix("Op")


def data_type(name: str) -> str:
    return "DataType::" + (name.capitalize() if name in ("bool", "index") else name.upper())


def braced(items: list[str]) -> str:
    return "{" + ", ".join(items) + "}"


def type_set(names: list[str]) -> str:
    return braced([data_type(name) for name in names])


def slot(record: Record) -> str:
    variable = record["type"] in ("T", "U")
    return braced(
        [
            json.dumps(record["name"]),
            f"TypeVariable::{record['type'] if variable else 'None'}",
            "{}" if variable else data_type(record["type"]),
            "std::nullopt" if record["rank"] < 0 else str(record["rank"]),
            f"BufferAccess::{record['access']}",
        ]
    )


def law(record: Record) -> str:
    return braced(
        [
            f"AlgebraicLaw::{record['kind']}",
            type_set(record["types"]),
            braced([json.dumps(argument) for argument in record["arguments"]]),
        ]
    )


def entry(records: Records, op: Record) -> str:
    fields = {
        "opcode": f"Opcode::{enumerator(op)}",
        "name": json.dumps(op["opName"]),
        "summary": json.dumps(op["summary"]),
        "since": braced(op["since"].split(".")),
        "category": f"Category::{op['category']}",
        "needs": json.dumps(op["needs"]),
        "composition": json.dumps(op["composition"]),
        "needsHost": json.dumps(bool(op["needsHost"])),
        "types": type_set(op["types"]),
        "hasSignature": json.dumps("inputs" in op),
        "hasWidth": json.dumps(bool(op.get("hasWidth"))),
        "inputs": braced([slot(item) for item in records.resolve(op, "inputs")]),
        "outputs": braced([slot(item) for item in records.resolve(op, "outputs")]),
        "laws": braced([law(item) for item in records.resolve(op, "laws")]),
    }
    return braced([f".{name} = {value}" for name, value in fields.items()])


def write_if_changed(path: Path, lines: list[str], end: str = ",\n") -> None:
    """Nearly every source includes the opcodes, so keep the file's date if we can."""
    text = "".join(line + end for line in lines)
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def main() -> None:
    records = Records(Path(sys.argv[1]))
    folder = Path(sys.argv[2])
    write_if_changed(
        folder / "vyre/Opcodes.inc", [f"{enumerator(op)} = {op['id']}" for op in records.ops]
    )
    write_if_changed(folder / "dialects/Registry.inc", [entry(records, op) for op in records.ops])


if __name__ == "__main__":
    main()
