"""snippets.py FOLDER: prints the C++ snippets of the manual there as one source file."""

import re
import sys
from pathlib import Path

# These quote sources that are built.
QUOTING = {"adding-an-op.md", "tutorial.md"}

# What the snippets use and do not declare.
PRELUDE = """\
#include <vyre/vyre.h>
using namespace vyre::dsl;
extern vyre::Program program, scale, relu;
extern std::unique_ptr<vyre::Backend> backend;
extern std::unique_ptr<vyre::Executable> squares;
extern std::vector<vyre::Buffer> smallArguments, largeArguments;
extern std::vector<float> values;
extern int64_t n;
extern void *stream, *devicePointer;
extern vyre::BackendFactory openMyBackend;
"""

folder = Path(sys.argv[1])
print(PRELUDE)
count = 0
for page in [folder / "README.md", *sorted((folder / "docs").glob("*.md"))]:
    if page.name in QUOTING:
        continue
    text = page.read_text("utf-8")
    for snippet in re.finditer(r"^```cpp\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        count += 1
        line = text.count("\n", 0, snippet.start(1)) + 1
        code = f'#line {line} "{page.name}"\n{snippet[1]}'
        if not snippet[1].startswith(("#include", "static ")):
            code = f"void snippet{count}(vyre::Executable *sum) {{\n{code}}}"
        print(code)
if count == 0:
    sys.exit("there is no snippet")
