"""Runs every peer for vyre-bench: serve.py SETTINGS

Standard input is a socket, on which each line of JSON gets one in reply:

  prepare  compiles for all the tasks at once, and gives the peers' versions
  limits   measures the device's highest rates
  run      runs one task, and leaves its answer in the shared outputs
  time     times that task; it is asked only if the answer was right

A request that cannot be met is answered with "absent" or "failed", and why.
"""

import ctypes
import hashlib
import importlib
import importlib.metadata
import json
import multiprocessing
import os
import socket
import sys
import traceback
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import libraries
from protocol import CACHE, AbsentError, Json, Run, Settings

# Each peer's module, and its functions that load a problem and give a version.
# A module is imported only when it is needed, since any package may be missing.
PEERS = {
    "C++": ("host_peers", "load_loops", "describe_loops"),
    "OpenBLAS": ("host_peers", "load_blas", "describe_blas"),
    "NumPy": ("host_peers", "load_numpy", "describe_numpy"),
    "Halide": ("halide_peers", "load_halide", "describe_halide"),
    "torch.compile": ("torch_peers", "load_compiled", "describe_torch"),
    "cuBLAS": ("torch_peers", "load_cublas", "describe_cublas"),
    "CUB": ("torch_peers", "load_cub", "describe_cub"),
}
PACKAGES = {"numpy", "torch", "halide"}


def call(module: str, function: str, *arguments: object) -> Any:
    try:
        return getattr(importlib.import_module(module), function)(*arguments)
    except ModuleNotFoundError as error:
        if error.name not in PACKAGES:
            raise
        raise AbsentError(f"Python has no package '{error.name}'") from error


def configure(settings: Settings) -> None:
    """Sets what the libraries read when they are loaded."""
    for name in ("OMP", "OPENBLAS", "MKL", "HL"):
        os.environ[f"{name}_NUM_THREADS"] = str(settings.threads)
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(CACHE / "inductor"))
    # Else a pool of compilers starts in the background, during the timings.
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    if settings.device == "cuda":
        # Else each process spends many seconds probing the host's vector instructions.
        os.environ["TORCHINDUCTOR_VEC_ISA_OK"] = "0"
    os.environ.pop("CUDA_CACHE_DISABLE", None)
    # A peer that returns a new array should get the last one's pages again, and
    # not pay for fresh ones: vyre writes to memory that is already there.
    trim_threshold, mmap_max = -1, -4
    with suppress(AttributeError):
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, -1)
        libc.mallopt(mmap_max, 0)


def find_stamp(task: Json, settings: Settings) -> Path:
    """The file that says that PyTorch's cache holds a task's kernels."""
    source = Path(__file__).with_name("torch_programs.py").read_text()
    version = importlib.metadata.version("torch")
    key = repr((source, version, task["program"], task["sizes"], settings.device, settings.threads))
    folder = Path(os.environ["TORCHINDUCTOR_CACHE_DIR"])
    return folder / f"stamp-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def compile_ahead(task: Json, settings: Settings) -> None:
    call("torch_peers", "compile_ahead", task, settings)
    find_stamp(task, settings).touch()


def report(what: str, error: BaseException) -> None:
    if not isinstance(error, AbsentError):
        print(f"{what}:", "".join(traceback.format_exception(error, limit=-4)), file=sys.stderr)


class Server:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.current: Run | None = None

    def prepare(self, request: Json) -> Json:
        """Whatever fails here fails again when it is run, and is shown then."""
        peers = {task["peer"] for task in request["tasks"]}
        builds = [libraries.start(peer) for peer in peers & {"C++", "CUB"}]
        tasks = []
        with suppress(importlib.metadata.PackageNotFoundError):
            # The last rows take longest.
            tasks = [
                task
                for task in reversed(request["tasks"])
                if task["peer"] == "torch.compile" and not find_stamp(task, self.settings).exists()
            ]

        versions = {}
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(min(self.settings.threads, 16), context) as pool:
            jobs: list[Future[Any]] = [
                pool.submit(compile_ahead, task, self.settings) for task in tasks
            ]
            for peer in sorted(peers, key=lambda peer: peer == "CUB"):
                module, _, describe = PEERS[peer]
                with suppress(Exception):
                    versions[peer] = call(module, describe, self.settings)
            for job in jobs + builds:
                if error := job.exception():
                    report("While compiling the peers", error)
        return {"versions": versions}

    def limits(self, _: Json) -> Json:
        module = "torch_peers" if self.settings.device == "cuda" else "host_peers"
        return dict(call(module, "measure_limits", self.settings))

    def run(self, request: Json) -> Json:
        self.current = None
        module, load, _ = PEERS[request["task"]["peer"]]
        problem = call("problem", "open_problem", request["task"])
        self.current = call(module, load, problem, self.settings)
        return {}

    def time(self, _: Json) -> Json:
        run, self.current = self.current, None
        assert run is not None
        return {"ms": run.measure_ms(self.settings), "remark": run.remark}

    def answer(self, request: Json) -> Json:
        try:
            return dict(getattr(self, request["do"])(request))
        except AbsentError as error:
            return {"absent": str(error)}
        except Exception as error:
            report("A peer failed", error)
            reply: Json = {"failed": " ".join(f"{type(error).__name__}: {error}".split())[:300]}
            if "torch_peers" in sys.modules and not call("torch_peers", "is_usable"):
                reply["ending"] = True
            return reply


def main() -> None:
    settings = Settings(**json.loads(sys.argv[1]))
    configure(settings)
    # No compiler that a peer starts may inherit the socket.
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    server = Server(settings)
    with suppress(ConnectionError):
        for line in channel.makefile("rb"):
            channel.sendall(json.dumps(server.answer(json.loads(line))).encode() + b"\n")


if __name__ == "__main__":
    main()
