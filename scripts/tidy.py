"""Run clang-tidy on the project's sources, skipping those already found clean.

A clean result is remembered under a hash of all that can change it: the source,
the project headers that it reaches, its flags, the configuration and the tool.
No path of the checkout enters the hash, so checkouts share their results.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-22"
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
SEARCH_FOLDER = re.compile(r"(?:-I|-isystem)(.+)")


@dataclass(frozen=True)
class Source:
    path: Path
    arguments: tuple[str, ...]
    # The source and every header of the project or the build that it may read.
    inputs: frozenset[Path]


@functools.cache
def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def find_includes(path: Path, folders: tuple[Path, ...]) -> list[Path]:
    """Conditions are ignored, which can only add to a source's inputs."""
    candidates = (
        folder / os.fsdecode(name)
        for name in INCLUDE.findall(path.read_bytes())
        for folder in (path.parent, *folders)
    )
    return [candidate.resolve() for candidate in candidates if candidate.is_file()]


def find_search_folders(arguments: list[str], build: Path) -> Iterator[Path]:
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        joined = previous + argument if previous == "-isystem" else argument
        if match := SEARCH_FOLDER.fullmatch(joined):
            folder = Path(match[1]).resolve()
            if folder.is_relative_to(ROOT) or folder.is_relative_to(build):
                yield folder


def read_sources(build: Path) -> Iterator[Source]:
    for entry in json.loads((build / "compile_commands.json").read_bytes()):
        path = Path(entry["file"]).resolve()
        if path.is_relative_to(build):
            continue
        arguments = shlex.split(entry["command"])
        folders = tuple(find_search_folders(arguments, build))
        pending = [path]
        if "-include-pch" in arguments:
            pending.append(ROOT / "cmake" / "Precompiled.h")
        inputs: set[Path] = set()
        while pending:
            if (current := pending.pop()) not in inputs:
                inputs.add(current)
                pending += find_includes(current, folders)
        yield Source(path, tuple(arguments), frozenset(inputs))


def make_key(source: Source, build: Path, tool_version: str) -> str:
    def relative(text: str) -> str:
        return text.replace(str(build), "<build>").replace(str(ROOT), "<root>")

    configs = (
        folder / ".clang-tidy" for folder in source.path.parents if folder.is_relative_to(ROOT)
    )
    files = [*source.inputs, *filter(Path.is_file, configs), Path(__file__).resolve()]
    parts = [
        tool_version,
        [relative(argument) for argument in source.arguments],
        sorted((relative(str(file)), hash_file(file)) for file in files),
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def get_tool_version() -> str:
    text = subprocess.check_output([TIDY, "--version"], text=True)
    # Other lines name the host's processor.
    return "".join(line for line in text.splitlines() if "version" in line)


def check(source: Source, build: Path, stamp: Path) -> bool:
    start = time.monotonic()
    # This check reads all of the precompiled header, which takes three times as long
    # as the rest. It still sees every installed header, through the other sources.
    spared = ["--checks=-readability-identifier-naming"] * ("-include-pch" in source.arguments)
    run = subprocess.run(
        [TIDY, "--quiet", "-p", build, *spared, source.path],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    clean = run.returncode == 0
    report = f"{time.monotonic() - start:5.1f} s  {os.path.relpath(source.path)}\n"
    print(report if clean else report + run.stdout, end="", flush=True)
    if clean:
        stamp.touch()
    return clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        help="sources, headers or folders to check (default: all)",
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    options = parser.parse_args()
    build = options.build.resolve()

    sources = list(read_sources(build))
    chosen: dict[Path, Source] = {}
    for path in [path.resolve() for path in options.paths] or [ROOT]:
        # A header is checked through the sources that include it.
        found = {
            source.path: source
            for source in sources
            if source.path.is_relative_to(path) or path in source.inputs
        }
        if not found:
            parser.error(f"the build compiles nothing of {path}")
        chosen |= found

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = cache / "vyre" / "clang-tidy"
    cache.mkdir(parents=True, exist_ok=True)
    version = get_tool_version()
    stamps = {source: cache / make_key(source, build, version) for source in chosen.values()}
    stale = [source for source, stamp in stamps.items() if not stamp.exists()]
    with ThreadPoolExecutor(options.jobs) as pool:
        clean = list(pool.map(lambda s: check(s, build, stamps[s]), stale))
    print(
        f"clang-tidy: {len(stale)} checked, {len(chosen) - len(stale)} cached, "
        f"{clean.count(False)} with findings"
    )
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
