"""Write text files as C++ initialisers: embed_text.py OUTPUT FILE..."""

import sys
from pathlib import Path


def main() -> None:
    output, *inputs = (Path(argument) for argument in sys.argv[1:])
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(
        "".join(
            f'{{"{path.stem}", R"vyre({path.read_text(encoding="utf-8")})vyre"}},\n'
            for path in inputs
        ),
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
