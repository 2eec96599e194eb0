"""The peers whose data PyTorch holds: torch.compile, cuBLAS and CUB."""

import ctypes
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import libraries
import numpy as np
import torch
import torch._inductor.config
import torch_programs
from problem import TYPES, Problem
from protocol import AbsentError, Json, Run, Settings, measure_ms
from torch import Tensor
from torch_programs import Outputs


@cache
def set_up(settings: Settings) -> None:
    warnings.filterwarnings("ignore", message="TensorFloat32|Sparse")
    torch.set_num_threads(settings.threads)
    torch.set_float32_matmul_precision("highest")
    # Kernels are compiled side by side, when timings mean nothing, so the choice
    # among a kernel's variants must be made anew when it runs alone.
    torch._inductor.config.autotune_local_cache = False
    if settings.device == "cuda":
        if not torch.cuda.is_available():
            raise AbsentError("PyTorch finds no CUDA device")
        # The default stream cannot be recorded in a graph.
        torch.cuda.set_stream(torch.cuda.Stream())


def is_usable() -> bool:
    """After a fault, a CUDA context stays broken until its process ends."""
    try:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
    except RuntimeError:
        return False
    return True


def upload(problem: Problem, settings: Settings) -> list[Any]:
    set_up(settings)
    if settings.device == "cuda":
        # vyre needs the room too, and a graph's memory is never reused.
        with suppress(RuntimeError):
            torch.cuda.empty_cache()

    def convert(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        tensor = torch.from_numpy(value).to(settings.device)
        return tensor.view(torch.bfloat16) if tensor.dtype == torch.int16 else tensor

    return [convert(value) for value in problem.inputs]


def and_wait(launch: Callable[[], object]) -> Callable[[], None]:
    wait = torch.cuda.current_stream().synchronize

    def run() -> None:
        launch()
        wait()

    return run


def record(launch: Callable[[], Outputs]) -> tuple[Callable[[], None], Outputs]:
    """Records the launches in a graph, and returns its replay and what that wrote."""
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin()
    try:
        outputs = launch()
    finally:
        graph.capture_end()
    # So that a graph that missed a launch gives a wrong answer.
    for output in outputs:
        output.fill_(float("nan") if output.is_floating_point() else -1)
    replay = and_wait(graph.replay)
    replay()
    return replay, outputs


def run_once(launch: Callable[[], Outputs], problem: Problem, settings: Settings) -> Run:
    outputs = launch()
    run = Run([launch])
    if settings.device == "cuda":
        # Python takes tens of microseconds to call a kernel, and a graph does not.
        run.ways = [and_wait(launch)]
        run.ways[0]()
        try:
            replay, outputs = record(launch)
            run.ways.append(replay)
        except RuntimeError as error:
            run.remark = f"not as a CUDA graph: {str(error).splitlines()[0]}"
            outputs = launch()
    for output, array in zip(outputs, problem.outputs, strict=True):
        target = array[1:-1, 1:-1] if problem.program == "stencil" else array
        torch.from_numpy(target).copy_(output)
    return run


def load_compiled(problem: Problem, settings: Settings) -> Run:
    inputs = upload(problem, settings)
    # Else each shape counts towards the limit on compiling one function again.
    torch.compiler.reset()
    return run_once(torch_programs.bind(problem.program, inputs), problem, settings)


def compile_ahead(task: Json, settings: Settings) -> None:
    """Leaves a task's kernels in PyTorch's cache on disk."""
    set_up(settings)

    def create(operand: Json) -> Any:
        if operand["role"] == "scalar":
            return operand["value"]
        dtype = getattr(torch, TYPES[operand["type"]])
        return torch.zeros(operand["shape"], dtype=dtype, device=settings.device)

    inputs = [create(operand) for operand in task["operands"] if operand["role"] != "out"]
    if task["program"] == "conjugate_gradient":
        # Zeros are no sparse matrix, but the identity is.
        starts, columns, values, b, _ = inputs
        n = b.shape[0]
        starts.copy_(torch.arange(n + 1))
        inputs[1:3] = columns[:n].copy_(starts[:n]), values[:n].fill_(1)
    torch.compiler.reset()
    torch_programs.bind(task["program"], inputs)()


def describe_torch(_: Settings) -> str:
    return f"PyTorch {torch.__version__}"


def load_cublas(problem: Problem, settings: Settings) -> Run:
    a, b = upload(problem, settings)
    if problem.program == "matmul_transposed":
        b = b.T
    options = {"out_dtype": torch.float32} if a.dtype == torch.bfloat16 else {}
    return run_once(lambda: (torch.mm(a, b, **options),), problem, settings)


def describe_cublas(_: Settings) -> str:
    return f"CUDA {torch.version.cuda}, through PyTorch {torch.__version__}, no TF32"


def load_cub(problem: Problem, settings: Settings) -> Run:
    inputs = upload(problem, settings)
    function = libraries.start("CUB").result()[problem.program]
    function.restype = ctypes.c_char_p
    output = torch.empty_like(torch.from_numpy(problem.outputs[0]), device=settings.device)
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    count, size = ctypes.c_int64(problem.sizes[0]), ctypes.c_size_t()

    def call(scratch: Tensor | None) -> Outputs:
        address = ctypes.c_void_p(None if scratch is None else scratch.data_ptr())
        data = [ctypes.c_void_p(tensor.data_ptr()) for tensor in (*inputs, output)]
        if error := function(address, ctypes.byref(size), *data, count, stream):
            raise RuntimeError(error.decode())
        return (output,)

    call(None)
    scratch = torch.empty(max(1, size.value), dtype=torch.uint8, device=settings.device)
    return run_once(lambda: call(scratch), problem, settings)


def describe_cub(_: Settings) -> str:
    version = libraries.start("CUB").result().getVersion()
    return f"{version // 100000}.{version // 100 % 1000}.{version % 100}"


def measure_limits(settings: Settings) -> Json:
    """The best of three patterns of access, and large products in cuBLAS."""
    set_up(settings)

    def find_rate(amount: int, launch: Callable[[], object]) -> float:
        run = and_wait(launch) if settings.device == "cuda" else launch
        return 1000 * amount / measure_ms(run, settings)

    def find_product_rate(dtype: torch.dtype) -> float:
        side = max(64, int(8192 * settings.scale ** (1 / 3)))
        a, b, c = torch.rand(3, side, side, dtype=dtype, device=settings.device) * 2 - 1
        return find_rate(2 * side**3, lambda: torch.mm(a, b, out=c))

    n = max(1024, int(2**29 * settings.scale))
    data = torch.rand(3, n, device=settings.device)
    x, y, z = data
    return {
        "bytes": max(
            find_rate(8 * n, lambda: z.copy_(x)),
            find_rate(12 * n, lambda: torch.add(x, y, out=z)),
            find_rate(12 * n, lambda: data.sum()),
        ),
        "f32": find_product_rate(torch.float32),
        "tensor": find_product_rate(torch.bfloat16),
    }
