"""Each library includes only from those before it, and the first two nothing of LLVM."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ORDER = [
    "ir/core",
    "backends/runtime",
    "llvm",
    "dialects",
    "ir",
    "backends",
    "conform",
    "tools",
    "examples",
    "tests",
]
INCLUDE = re.compile(r'^\s*#?\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
INSTALLED = {
    path.relative_to(folder).as_posix(): path.relative_to(ROOT).as_posix()
    for library in ORDER
    for folder in (ROOT / library).glob("include")
    for path in folder.rglob("*.h")
}


def find_layer(path):
    """None for the standard library, and other libraries from outside."""
    if re.match(r"(llvm|mlir)(-c)?/", path):
        return "llvm"
    if path.endswith("vyre/Opcode.h"):
        # It lies among the core's enums, but lists the dialect's ops.
        return "dialects"
    if path.startswith("vyre/"):
        # The others are generated from the dialect's records.
        path = INSTALLED.get(path, "dialects/")
    return next((layer for layer in ORDER if path.startswith(layer + "/")), None)


def find_breaches(path, text):
    own = find_layer(path)
    for included in INCLUDE.findall(text):
        used = find_layer(included)
        if (
            included.startswith("../")
            or (used and ORDER.index(used) > ORDER.index(own))
            or (path in INSTALLED.values() and used and not included.startswith("vyre/"))
        ):
            yield f"{path} includes {included}"


class Layers(unittest.TestCase):
    def test_the_sources_keep_the_order(self):
        sources = {
            path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
            for folder in ("ir", "backends", "dialects", "conform", "tools")
            for path in (ROOT / folder).rglob("*")
            if path.suffix in (".h", ".cpp", ".td")
        }
        self.assertIn("ir/core/Error.cpp", sources)
        self.assertEqual([b for each in sources.items() for b in find_breaches(*each)], [])

    def test_each_kind_of_breach_is_seen(self):
        for path, included in [
            ("ir/core/A.cpp", "llvm/ADT/StringRef.h"),
            ("ir/core/A.cpp", "ir/Module.h"),
            ("backends/runtime/A.cpp", "vyre/Backend.h"),
            ("dialects/A.cpp", "vyre/Program.h"),
            ("backends/cpu/A.cpp", "../../conform/A.h"),
            ("ir/include/vyre/Program.h", "mlir/IR/Value.h"),
            ("ir/include/vyre/Program.h", "ir/core/Try.h"),
        ]:
            with self.subTest(path=path, included=included):
                self.assertTrue(list(find_breaches(path, f'#include "{included}"')))


if __name__ == "__main__":
    unittest.main()
