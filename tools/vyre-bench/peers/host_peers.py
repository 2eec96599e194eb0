"""The peers that need only NumPy and a shared library: C++, OpenBLAS and NumPy."""

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import libraries
import numpy as np
from problem import Array, Problem
from protocol import AbsentError, Json, Run, Settings, measure_ms


def to_c(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        # The pointer keeps the array alive.
        return value.ctypes.data_as(ctypes.c_void_p)
    return ctypes.c_float(value) if isinstance(value, float) else ctypes.c_int64(value)


def run_once(run: Callable[[], object]) -> Run:
    run()
    return Run([run])


def bind_loop(name: str, *arguments: Any) -> Callable[[], object]:
    first, *others = name.split("_")
    function = libraries.start("C++").result()[first + "".join(map(str.title, others))]
    return partial(function, *map(to_c, arguments))


def load_loops(problem: Problem, _: Settings) -> Run:
    return run_once(bind_loop(problem.program, *problem.operands, *problem.sizes))


def describe_loops(_: Settings) -> str:
    version = libraries.get_output(libraries.find_clang(), "-dumpversion").strip()
    return f"clang {version}, `{' '.join(libraries.LOOP_FLAGS)}`"


@cache
def open_blas() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libopenblas.so.0")
    except OSError as error:
        raise AbsentError(str(error)) from error


def load_blas(problem: Problem, _: Settings) -> Run:
    row_major, plain, transposed = 101, 111, 112
    a, b, c = map(to_c, problem.operands)
    m, n, k = problem.sizes
    form, b_width = (transposed, k) if problem.program == "matmul_transposed" else (plain, n)
    product = partial(open_blas().cblas_sgemm, row_major, plain, form, m, n, k)
    return run_once(partial(product, to_c(1.0), a, k, b, b_width, to_c(0.0), c, n))


def describe_blas(_: Settings) -> str:
    get_config = open_blas().openblas_get_config
    get_config.restype = ctypes.c_char_p
    return str(get_config().decode())


def count_bytes(data: Array, counts: Array) -> None:
    # `bincount` widens its input, so pieces that stay in the cache are faster.
    piece = 1 << 16
    counts[:] = sum(
        np.bincount(data[start : start + piece], minlength=256)
        for start in range(0, data.size, piece)
    )


NUMPY: dict[str, Callable[..., object]] = {
    "matmul": lambda a, b, c: np.matmul(a, b, out=c),
    "matmul_transposed": lambda a, b, c: np.matmul(a, b.T, out=c),
    "sum": lambda x, total: np.sum(x, out=total),
    "dot": lambda x, y, total: total.fill(np.dot(x, y)),
    "scan": lambda x, y: np.cumsum(x, out=y),
    "histogram": count_bytes,
}


def load_numpy(problem: Problem, _: Settings) -> Run:
    return run_once(partial(NUMPY[problem.program], *problem.operands))


def describe_numpy(_: Settings) -> str:
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    return f"{np.__version__}, with {blas['name']} {blas['version']}"


def measure_limits(settings: Settings) -> Json:
    """The best of three patterns of access, and of a loop of multiply-adds."""
    n = max(1024, int(2**25 * settings.scale))
    # Not NumPy's own memory, which has larger pages than the rows' data has.
    x = np.frombuffer(bytearray(8 * n), np.float32)
    x[:] = np.random.default_rng(1).random(2 * n, np.float32)
    total = np.zeros((), np.float32)
    patterns = [
        (8 * n, bind_loop("sum", x, total, 2 * n)),
        (16 * n, bind_loop("negate", x, 2 * n)),
        (12 * n, bind_loop("map_chain", 1.0, x[:n], x[n:], np.empty_like(x[:n]), n)),
    ]
    operations = np.zeros((), np.float64)
    ms = measure_ms(bind_loop("multiply_add", x, operations, n // 32), settings)
    return {
        "bytes": max(1000 * size / measure_ms(run, settings) for size, run in patterns),
        "f32": 1000 * float(operations) / ms,
    }
