"""Write the op pages of the specification from the op records, or check them.

There is a page for each file of records, and an index.
"""

import argparse
import re
import sys
from pathlib import Path

from generate_registry import Record, Records

FOLDER = Path(__file__).parent
NOTICE = "<!-- Generated from dialects/records by `./dev build spec-pages`. -->"

SIGNED = {"i8", "i16", "i32", "i64", "index"}
UNSIGNED = {"u8", "u16", "u32", "u64"}
FLOATS = {"f16", "bf16", "f32", "f64"}
# The names that semantics.md gives to sets of types, the larger first.
TYPE_SETS = {
    "every type": {"bool"} | SIGNED | UNSIGNED | FLOATS,
    "integers": SIGNED | UNSIGNED,
    "signed integers": SIGNED,
    "unsigned integers": UNSIGNED,
    "floats": FLOATS,
}
ACCESS = {"Read": "", "Write": "write ", "ReadWrite": "read_write "}


def format_types(types: list[str]) -> str:
    names = []
    for name, members in TYPE_SETS.items():
        if members <= set(types):
            names.append(name)
            types = [each for each in types if each not in members]
    return ", ".join([f"`{each}`" for each in types] + names)


def unindent(text: str) -> str:
    """A description is joined from pieces, of which only some are indented."""
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^ {1,4}", "", text)).strip()


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def format_slot(slot: Record) -> str:
    axes = "" if slot["rank"] < 0 else f"[{', '.join('?' * slot['rank'])}]"
    return f"`{slot['name']}: {ACCESS[slot['access']]}{slot['type']}{axes}`"


def format_syntax(records: Records, op: Record) -> str:
    if "inputs" not in op:
        if not op["syntax"]:
            sys.exit(f"the record of '{op['opName']}' needs a syntax")
        return unindent(op["syntax"])
    outputs = records.resolve(op, "outputs")
    results = ", ".join(f"%{slot['name']}" for slot in outputs)
    operands = ", ".join(f"%{slot['name']}" for slot in records.resolve(op, "inputs"))
    return (
        (f"{results} = " if results else "")
        + f"{op['opName']}{'<width>' if op['hasWidth'] else ''} {operands} : T"
        + (" to U" if any(slot["type"] == "U" for slot in outputs) else "")
    )


def list_facts(records: Records, op: Record) -> list[str]:
    needs = f", which needs {op['needs']}" if op["needs"] else ""
    facts = [f"Id {op['id']}, since {op['since']}, category {op['category']}{needs}"]
    outputs = records.resolve(op, "outputs")
    if op["types"]:
        variables = "`T`, `U`" if any(slot["type"] == "U" for slot in outputs) else "`T`"
        facts.append(f"{variables}: {format_types(op['types'])}")
    for title, slots in (("Operands", records.resolve(op, "inputs")), ("Results", outputs)):
        if slots:
            facts.append(f"{title}: {', '.join(map(format_slot, slots))}")
    if op["composition"]:
        file = f"{op['composition']}.mlir"
        facts.append(
            f"Composition: `@{op['opName']}` in [{file}](../../dialects/compositions/{file})"
        )
    return facts


def format_law(law: Record) -> list[str]:
    arguments = [
        each if each in ("left", "right") else f"`{each}`"
        for each in law["arguments"]
        if each != "both"
    ]
    return [law["kind"], ", ".join(arguments), format_types(law["types"])]


def format_op(records: Records, op: Record) -> list[str]:
    blocks = [
        f"## `{op['opName']}`",
        f"{op['summary']}.",
        f"```\n{format_syntax(records, op)}\n```",
        "\n".join(f"- {fact}" for fact in list_facts(records, op)),
        unindent(op["description"]),
    ]
    if op["constraints"]:
        numbered = (f"{number}. {text}" for number, text in enumerate(op["constraints"], 1))
        blocks += ["Constraints:", "\n".join(numbered)]
    if laws := records.resolve(op, "laws"):
        blocks.append(table(["Law", "With", "On"], [format_law(law) for law in laws]))
    return blocks


def get_family(op: Record) -> str:
    """The stem of the file that holds the record."""
    return Path(op["!locs"][-1].rpartition(":")[0]).stem


def read_introduction(family: str) -> str:
    """The comment that opens the family's file."""
    comment = (FOLDER / f"{family}.td").read_text(encoding="utf-8").partition("\n\n")[0]
    return re.sub(r"(?m)^// ?", "", comment)


def build_pages(records: Records) -> dict[str, str]:
    pages: dict[str, list[str]] = {}
    index = []
    for op in records.ops:
        family = get_family(op)
        file = f"{family.lower()}.md"
        if file not in pages:
            pages[file] = [f"# {family}", NOTICE, read_introduction(family)]
        pages[file] += format_op(records, op)
        link = f"[`{op['opName']}`]({file}#{op['opName']})"
        index.append([str(op["id"]), link, op["since"], op["category"], op["summary"]])
    pages["README.md"] = [
        "# Ops",
        NOTICE,
        "[text.md](../text.md) explains the notation, and [semantics.md](../semantics.md) the "
        "types, the laws and the rules that all ops share.",
        table(["Id", "Op", "Since", "Category", "Summary"], index),
    ]
    return {file: "\n\n".join(blocks) + "\n" for file, blocks in pages.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="the output of llvm-tblgen --dump-json")
    parser.add_argument("folder", type=Path, help="spec/ops")
    parser.add_argument("--check", action="store_true", help="fail if a page is stale")
    options = parser.parse_args()

    pages = build_pages(Records(options.records))
    found = {path.name: path.read_text(encoding="utf-8") for path in options.folder.glob("*.md")}
    stale = sorted(file for file in pages | found if pages.get(file) != found.get(file))
    if options.check and stale:
        sys.exit(f"stale in {options.folder}: {', '.join(stale)}; run ./dev build spec-pages")
    for file in stale:
        if file in pages:
            (options.folder / file).write_text(pages[file], encoding="utf-8")
        elif NOTICE in found[file]:
            (options.folder / file).unlink()


if __name__ == "__main__":
    main()
