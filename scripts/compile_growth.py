"""Show how the time and memory of a compile grow with the program, in several shapes."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The lines of a module with about so many ops.
Shape = Callable[[int], Iterator[str]]
HEAD = "vyre.func @main(%x: !T[%n], %y: read_write !T[%n]) {"
OPS = ("add", "mul", "sub", "max")


def in_map(body: Iterator[str], steps: int) -> Iterator[str]:
    """A body takes `%v0` to `%v<steps>`."""
    yield f"{HEAD} map (%i) in (%n) {{ %v0 = load %x[%i] : !T"
    yield from body
    yield f"store %v{steps}, %y[%i] : !T }} }}"


def expression(ops: int) -> Iterator[str]:
    body = (f"%v{k + 1} = {OPS[k % 4]} %v{k}, %v{max(k - 3, 0)} : !T" for k in range(ops))
    return in_map(body, ops)


def branches(ops: int) -> Iterator[str]:
    body = (
        f"%c{k} = lt %v{k}, %v{max(k - 3, 0)} : !T\n"
        f"%v{k + 1} = if %c{k} -> !T {{ %a = add %v{k}, %v0 : !T yield %a : !T }}\n"
        f"else {{ %b = mul %v{k}, %v0 : !T yield %b : !T }}"
        for k in range(ops // 6)
    )
    return in_map(body, ops // 6)


def functions(ops: int) -> Iterator[str]:
    for k in range(ops // 5):
        yield f"vyre.func @f{k}(%a: !T, %b: !T) -> !T {{ %c = {OPS[k % 4]} %a, %b : !T"
        yield "%d = mul %c, %a : !T return %d : !T }"
    calls = (f"%v{k + 1} = call @f{k}(%v{k}, %v0) : (!T, !T) -> !T" for k in range(ops // 5))
    yield from in_map(calls, ops // 5)


def loops(ops: int) -> Iterator[str]:
    """Loops that are lifted, and fused through their temporaries."""
    yield f"{HEAD} %c0 = const 0 : index"
    count = ops // 7
    for k in range(count):
        source, result = f"%t{k - 1}" if k else "%x", f"%t{k}" if k < count - 1 else "%y"
        if result != "%y":
            yield f"{result} = alloc [%n] : !T"
        yield f"for %i = %c0 to %n {{ %a = load {source}[%i] : !T %b = load %x[%i] : !T"
        yield f"%c = {OPS[k % 4]} %a, %b : !T store %c, {result}[%i] : !T }}"
    yield "}"


def kernels(ops: int) -> Iterator[str]:
    """Each reads what the last wrote, backwards, so that none is fused."""
    yield f"{HEAD} %t = alloc [%n] : !T %c1 = const 1 : index %last = sub %n, %c1 : index"
    for k in range(ops // 20):
        source, result = ("%y", "%t") if k % 2 == 0 else ("%t", "%y")
        yield f"map (%i) in (%n) {{ %j = sub %last, %i : index %v0 = load {source}[%j] : !T"
        yield f"%k = const {k}.0 : !T %v1 = add %v0, %k : !T"
        yield from (f"%v{j + 1} = {OPS[j % 4]} %v{j}, %v{j // 2} : !T" for j in range(1, 14))
        yield f"store %v14, {result}[%i] : !T }}"
    yield "}"


SHAPES: dict[str, Shape] = {
    shape.__name__: shape for shape in (expression, branches, functions, loops, kernels)
}


def measure(command: list[str]) -> tuple[float, float]:
    """The processor's seconds, and the peak of memory in megabytes."""
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=list(SHAPES))
    parser.add_argument("--backends", nargs="+", default=["cpu", "spirv", "nvvm"])
    parser.add_argument("--ops", nargs="+", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--compiler", default=str(ROOT / "build/bin/vyre-compile"))
    parser.add_argument("--keep", type=Path, help="a folder for the programs")
    options = parser.parse_args()
    print("| Shape | Backend |", *(f"{ops:,} ops |" for ops in options.ops))
    print("| --- | --- |", *("--: |" for _ in options.ops))
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.shapes:
            for backend in options.backends:
                print(f"| {name} | `{backend}` |", end="")
                for ops in options.ops:
                    program = (options.keep or Path(scratch)) / f"{name}-{ops}.mlir"
                    program.write_text("\n".join(["!T = f32", *SHAPES[name](ops)]))
                    output = ["--backend", backend, "-o", f"{scratch}/out.vya"]
                    seconds, megabytes = measure([options.compiler, str(program), *output])
                    print(f" {seconds:.2f} s, {megabytes:.0f} MB |", end="", flush=True)
                print()


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"\n{error}")
