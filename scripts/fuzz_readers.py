"""Fuzz the readers of files with libFuzzer, each from seeds of its own kind.

Each reader's corpus is kept in the build folder, so a run goes on from the last.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAX_INPUT_BYTES = 16384
# Long inputs are slow, and seldom reach what short ones do not.
LIMITS = [f"-max_len={MAX_INPUT_BYTES}", "-timeout=20", "-malloc_limit_mb=256"]


def read_files(*patterns: str) -> Iterator[bytes]:
    for pattern in patterns:
        yield from (path.read_bytes() for path in sorted(ROOT.glob(pattern)))


def find_texts(*, upstream: bool) -> Iterator[bytes]:
    """The examples, and each part of each test's file."""
    for text in read_files("examples/**/*.mlir", "spec/corpus/*/*.mlir", "tests/**/*.mlir"):
        for part in re.split(rb"(?m)^// ?---.*$", text):
            if (b"func.func" in part) == upstream:
                yield re.sub(rb"(?m)^\s*//.*\n", b"", part)


def make_artefacts(tools: Path) -> Iterator[bytes]:
    for program in ("examples/relu.mlir", "tests/backends/artefacts/Inputs/awkward.mlir"):
        for backend in ("cpu", "spirv", "nvvm"):
            options = ["--emit", "artefact", "--backend", backend, "-o", "-"]
            yield subprocess.check_output([tools / "vyre-compile", ROOT / program, *options])


def make_profiles(tools: Path) -> Iterator[bytes]:
    profile = tools.parent / "profile.json"
    profile.unlink(missing_ok=True)
    for size in (5, 1000):
        options = ["--backend", "auto", "--arg", f"random:{size}", "--measure", str(profile)]
        subprocess.check_output([tools / "vyre-run", ROOT / "examples/sum.mlir", *options])
        yield profile.read_bytes()


def shorten_certificates(_: Path) -> Iterator[bytes]:
    """A certificate has a line for each entry, and most of them are alike."""
    for text in read_files("spec/certificates/*.json"):
        lines = text.splitlines(keepends=True)
        yield b"".join(
            line
            for number, line in enumerate(lines)
            if b'"op"' not in line or number % 100 == 0 or not line.endswith(b",\n")
        )


SEEDS: dict[str, Callable[[Path], Iterator[bytes]]] = {
    "npy": lambda _: read_files("spec/corpus/*/*.npy"),
    "vyb": lambda _: read_files("spec/corpus/*/*.vyb"),
    "text": lambda _: find_texts(upstream=False),
    "upstream": lambda _: find_texts(upstream=True),
    "artefact": make_artefacts,
    "cache": make_artefacts,
    "profile": make_profiles,
    "certificate": shorten_certificates,
    "rules": lambda _: read_files("examples/*.rules"),
}


def fuzz(reader: str, build: Path, seconds: int) -> bool:
    folder = build / "fuzz" / reader
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[reader](build / "bin")):
        if len(seed) <= MAX_INPUT_BYTES:
            (corpus / f"seed-{number}").write_bytes(seed)

    log = folder / "log"
    options = [f"--reader={reader}", f"-max_total_time={seconds}", *LIMITS]
    with log.open("wb") as output:
        status = subprocess.call(
            [build / "bin" / "fuzz-readers", *options, corpus], cwd=folder, stderr=output
        )
    text = log.read_text(encoding="utf-8", errors="replace")
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", text)
    if status == 0 and done:
        print(f"{reader}: {int(done[1]):,} inputs, {int(done[2]):,} edges, no finding", flush=True)
        return True
    print(f"{reader}: FAILED; see {log}, and the input beside it", flush=True)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("readers", nargs="*", help=f"of {', '.join(SEEDS)} (default: all)")
    parser.add_argument("--seconds", type=int, default=600, help="for each reader (default: 600)")
    parser.add_argument("--build", type=Path, default=ROOT / "build-fuzz")
    parser.add_argument("-j", "--jobs", type=int, default=1, help="readers to fuzz at once")
    options = parser.parse_args()
    if unknown := set(options.readers) - set(SEEDS):
        parser.error(f"there is no reader {min(unknown)!r}")
    if options.seconds < 1 or options.jobs < 1:
        parser.error("--seconds and --jobs take 1 or more")
    build = options.build.resolve()
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(lambda r: fuzz(r, build, options.seconds), options.readers or SEEDS))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
