"""Builds the peers that are written in C++, for the machine that is measured."""

import ctypes
import hashlib
import os
import platform
import shutil
import subprocess
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path

from protocol import CACHE, AbsentError

LOOP_FLAGS = ["-O3", "-march=native", "-ffast-math", "-fopenmp"]
if platform.machine() == "x86_64":
    # Without a vector library, a loop that calls `exp` is not vectorised.
    LOOP_FLAGS.append("-fveclib=libmvec")


def find_program(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise AbsentError(f"{names[0]} is not on the PATH")


def get_output(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        lines = (done.stderr + done.stdout).splitlines()
        errors = [line for line in lines if "error" in line]
        raise RuntimeError(f"{Path(command[0]).name}: {' '.join((errors or lines)[:3])}")
    return done.stdout


def build(name: str, machine: str, command: list[str]) -> ctypes.CDLL:
    """Builds a source beside this file, unless the cache has it for this machine."""
    source = Path(__file__).with_name(name)
    key = repr((source.read_text(), machine, command, get_output(command[0], "--version")))
    library = CACHE / f"{source.stem}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.so"
    if not library.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = library.with_suffix(f".{os.getpid()}")
        get_output(command[0], str(source), *command[1:], "-o", str(partial))
        partial.rename(library)
    return ctypes.CDLL(str(library))


def find_clang() -> str:
    return find_program("clang++-22", "clang++")


def build_loops() -> ctypes.CDLL:
    features = {
        line
        for line in Path("/proc/cpuinfo").read_text().splitlines()
        if line.startswith(("flags", "Features", "model", "CPU part"))
    }
    flags = [*LOOP_FLAGS, "-std=c++20", "-shared", "-fPIC", "-lm"]
    return build("Loops.cpp", repr(sorted(features)), [find_clang(), *flags])


def build_cub() -> ctypes.CDLL:
    nvcc = find_program("nvcc", "/usr/local/cuda/bin/nvcc")
    cards = get_output(find_program("nvidia-smi"), "--query-gpu=name", "--format=csv")
    flags = ["-O3", "-std=c++17", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
    return build("Cub.cu", cards, [nvcc, *flags])


@cache
def start(peer: str) -> Future[ctypes.CDLL]:
    """Builds a peer's library in the background, once, even if that fails."""
    return ThreadPoolExecutor(1).submit({"C++": build_loops, "CUB": build_cub}[peer])
