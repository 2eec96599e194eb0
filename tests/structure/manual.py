"""Every link and anchor of the pages leads somewhere, and each error code has its row.

manual.py [FOLDER]: a folder holds an installed copy of the pages, to check in place of these.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = Path(sys.argv[1]) if sys.argv[1:] else ROOT


def read_prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def find_anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links() -> Iterator[str]:
    folders = ("docs", "spec", "tests/released")
    pages = [page for name in folders for page in (PAGES / name).rglob("*.md")]
    for page in [PAGES / "README.md", *pages]:
        for link in re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`\n]*`", "", read_prose(page))):
            if "://" in link:
                continue
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in find_anchors(target)):
                yield f"{page.relative_to(PAGES)}: {link} leads nowhere"


def check_errors() -> Iterator[str]:
    header = (ROOT / "ir/core/include/vyre/Error.h").read_text("utf-8")
    codes = {f"E0{code} {name}" for name, code in re.findall(r"(\w+) = (\d{3}),", header)}
    rows = set(re.findall(r"^\| (E\d+ \w+) \|", read_prose(ROOT / "docs/errors.md"), re.MULTILINE))
    for code in sorted(codes ^ rows):
        yield f"{code} is not in both Error.h and docs/errors.md"


sys.exit("\n".join([*check_links(), *check_errors()]) or 0)
