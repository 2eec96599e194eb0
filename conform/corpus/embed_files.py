"""Write any files as C++ initialisers {"path", {"bytes", size}}.

Usage: embed_files.py OUTPUT FOLDER FILE..., where each path is taken within FOLDER.
"""

import sys
from pathlib import Path


def initialiser(name: str, contents: bytes) -> str:
    escaped = "".join(f"\\{byte:o}" for byte in contents)
    return f'{{"{name}", {{"{escaped}", {len(contents)}}}}},\n'


def main() -> None:
    output, folder, *files = (Path(argument) for argument in sys.argv[1:])
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(
        "".join(
            initialiser(path.relative_to(folder).as_posix(), path.read_bytes()) for path in files
        ),
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
