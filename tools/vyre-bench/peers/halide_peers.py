"""Halide pipelines with schedules written for them. Halide's first axis is the dense one."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import halide as hl
from problem import Problem
from protocol import Run, Settings

LANES = hl.get_host_target().natural_vector_size(hl.Float(32))
x, y, inner_x, inner_y, band, lane = (hl.Var() for _ in range(6))


def multiply(a: Any, b: Any, m: int, n: int, k: int, is_transposed: bool) -> Any:
    packed, total, c = hl.Func(), hl.Func(), hl.Func()
    p = hl.RDom([(0, k)])
    packed[x, y] = b[y, x] if is_transposed else b[x, y]
    total[x, y] = hl.f32(0)
    total[x, y] += a[p.x, y] * packed[x, p.x]
    c[x, y] = total[x, y]

    # A tile fills the registers: 32 of them where vectors are widest, and else 16.
    width, height = min(n, LANES * (4 if LANES == 16 else 2)), 6
    c.bound(x, 0, n).bound(y, 0, m)
    c.split(y, band, y, min(m, 516)).tile(x, y, inner_x, inner_y, width, height)
    c.reorder(inner_x, inner_y, y, x, band).fuse(x, band, band).parallel(band)
    c.vectorize(inner_x).unroll(inner_y)
    packed.compute_at(c, band).vectorize(x)
    total.compute_at(c, y).vectorize(x).unroll(y)
    total.update().reorder(x, y, p.x).vectorize(x).unroll(y)
    return c


def softmax(data: Any, m: int, n: int) -> Any:
    top, weight, total, result = (hl.Func() for _ in range(4))
    j = hl.RDom([(0, n)])
    top[y] = hl.f32(float("-inf"))
    top[y] = hl.max(top[y], data[j.x, y])
    weight[x, y] = hl.exp(data[x, y] - top[y])
    total[y] = hl.f32(0)
    total[y] += weight[j.x, y]
    result[x, y] = weight[x, y] / total[y]

    result.bound(x, 0, n).split(y, band, y, min(m, 64)).parallel(band).vectorize(x, LANES)
    weight.compute_at(result, y).store_at(result, band).vectorize(x, LANES)
    for reduction in (top, total):
        outer, inner = hl.RVar(), hl.RVar()
        update = reduction.compute_at(result, y).update()
        lanes = update.split(j.x, outer, inner, LANES).rfactor(inner, lane)
        lanes.compute_at(result, y).vectorize(lane).update().vectorize(lane)
    return result


def stencil(data: Any, m: int, n: int) -> Any:
    result = hl.Func()
    cross = data[x + 1, y + 1] + data[x + 1, y] + data[x + 1, y + 2]
    result[x, y] = (cross + data[x, y + 1] + data[x + 2, y + 1]) * hl.f32(0.2)
    result.split(y, band, y, min(m - 2, 64)).parallel(band).vectorize(x, min(n - 2, LANES))
    return result


PIPELINES: dict[str, Callable[..., Any]] = {
    "matmul": partial(multiply, is_transposed=False),
    "matmul_transposed": partial(multiply, is_transposed=True),
    "softmax": softmax,
    "stencil": stencil,
}


def load_halide(problem: Problem, _: Settings) -> Run:
    inputs = [hl.Buffer(array) for array in problem.inputs]
    array = problem.outputs[0]
    output = hl.Buffer(array[1:-1, 1:-1] if problem.program == "stencil" else array)
    pipeline = hl.Pipeline(PIPELINES[problem.program](*inputs, *problem.sizes))

    # A Halide buffer does not own its elements, so the run holds on to them.
    def run(_: object = (problem, inputs)) -> None:
        pipeline.realize(output)

    run()
    return Run([run])


def describe_halide(_: Settings) -> str:
    return version("halide")
