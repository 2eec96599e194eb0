"""Check that each line marked `// error: WORDS` fails to compile, with those words.

Usage: expect_errors.py SOURCE COMPILER [FLAG...]
"""

import re
import subprocess
import sys
from pathlib import Path

source = Path(sys.argv[1])
command = [*sys.argv[2:], "-std=c++20", "-fsyntax-only", "-ftemplate-backtrace-limit=0", source]
is_clang = "clang" in subprocess.check_output([sys.argv[2], "--version"], text=True)
flags = (
    ["-ferror-limit=0", "-fno-caret-diagnostics"] if is_clang else ["-fdiagnostics-plain-output"]
)
output = subprocess.run(command + flags, capture_output=True, text=True, check=False).stderr

# Clang traces an instantiation after its error, and GCC before.
start = r"(?m)^(?=.*: error: )" if is_clang else r"(?m)^(?=.*: In (?:instantiation|function))"
diagnostics = re.split(start, output)
marked = {
    number: line.partition("// error: ")[2]
    for number, line in enumerate(source.read_text().splitlines(), 1)
    if "// error: " in line
}
missed = [
    f"{source}:{number}: no error says: {words}"
    for number, words in marked.items()
    if not any(f"{source.name}:{number}:" in text and words in text for text in diagnostics)
]
if missed or not marked:
    sys.exit("\n".join([output, *missed]))
print(f"{len(marked)} errors, as expected")
